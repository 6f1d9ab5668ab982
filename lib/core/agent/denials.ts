// An older CLI, an old recording or a plugin may list its denied calls only at the end, and without their ids.

import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { AgentEvent, AgentResult, ToolCall } from '../../../hooks/agent.ts'
import { mappingOf } from '../mapping.ts'

type Denial = AgentResult['denials'][number]

function isSameCall(call: ToolCall, { tool, input }: Denial, cwd: string): boolean {
  // The list has a file's absolute path, whatever the agent wrote.
  const comparable = (given: unknown) => {
    const fields = mappingOf(given)
    return typeof fields.file_path === 'string' ? { ...fields, file_path: resolve(cwd, fields.file_path) } : fields
  }
  return call.name === tool && isDeepStrictEqual(comparable(call.input), comparable(input))
}

/** Gives each denial to one failed call that is like it. A question that the user passed over was still put. */
export function markDenied(transcript: AgentEvent[], denials: Denial[], cwd: string): AgentEvent[] {
  if (denials.length === 0) return transcript
  const calls = new Map(transcript.flatMap((event) => (event.type === 'tool_call' ? [[event.id, event]] : [])))
  const failures = transcript.flatMap((event) => (event.type === 'tool_result' && event.failed ? [event] : []))
  // Those that are marked already come first, so that a like call which did run is left alone.
  const candidates = new Set([...failures.filter(({ denied }) => denied), ...failures])
  const denied = new Set<AgentEvent>()
  for (const denial of denials) {
    const result = [...candidates].find((failure) => {
      const call = calls.get(failure.id)
      return call && !denied.has(failure) && call.action !== 'question' && isSameCall(call, denial, cwd)
    })
    if (result) denied.add(result)
  }
  return transcript.map((event) => (denied.has(event) ? { ...event, denied: true } : event))
}
