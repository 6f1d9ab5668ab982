// Reads a conversation from OpenCode's output. A subagent's part of it is fetched afterwards, and a usage limit, which
// OpenCode waits out in silence, is read from its log.

import type { Environment } from '../../../hooks/plugin.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import { SKILL_FILE } from '../../../lib/skills/skill-file.ts'
import type { Reader, Room } from '../common/adapter.ts'
import { type Ending, explainFailure, findCutAnswer, QUOTA } from '../common/endings.ts'
import { type Fields, numberOf, parseLine, recordsOf, textOf } from '../common/fields.ts'
import { followFiles } from '../common/follow.ts'
import { findLeak } from '../common/skill-copies.ts'
import type { Tally } from '../common/tally.ts'

/** A quota for each minute may have lifted by the next try. */
const QUOTA_WAIT_MS = 5000

const REFUSED = /^The user (?:has specified a rule|rejected permission)/

function explainError({ name, data }: Fields): Ending {
  const { message, statusCode } = mappingOf(data)
  const error = textOf(message) || textOf(name)
  return name === 'ProviderAuthError'
    ? { outcome: 'not-signed-in', error }
    : explainFailure(error, numberOf(statusCode))
}

export function createReader(logDir: string, room: Room, env: Environment, tally: Tally): Reader {
  const subagents: { session: string; parent: string }[] = []
  const costs: number[] = []
  let lastReason = ''
  /** Set while it waits to try again after an error that speaks of a quota. */
  let waiting: { since: number; error: string } | undefined

  function onTool({ tool, callID, state }: Fields, from: { parent?: string }): void {
    const { status, input, output, error, metadata } = mappingOf(state)
    const { exit, sessionId, name, dir } = mappingOf(metadata)
    const id = textOf(callID)
    const text = textOf(output ?? error)
    // A call of a tool that it lacks, or has been denied, is shown as one of the tool "invalid".
    const isInvalid = tool === 'invalid'
    const call = isInvalid ? { name: textOf(mappingOf(input).tool), input: {} } : { name: textOf(tool), input }
    const denied = isInvalid || (status === 'error' && REFUSED.test(text))
    if (tool === 'skill' && dir)
      tally.verdict ??= findLeak([{ name: textOf(name), file: `${dir}/${SKILL_FILE}` }], room.hidden, room.offered)
    if (tool === 'task' && sessionId) subagents.push({ session: textOf(sessionId), parent: id })
    tally.emit({ type: 'tool_call', id, ...call, ...from })
    tally.emit({
      type: 'tool_result',
      id,
      text,
      failed: denied || status !== 'completed' || numberOf(exit) !== 0,
      ...(denied && { denied }),
      ...from,
    })
  }

  function onStep({ tokens, cost }: Fields): void {
    const { input, output, reasoning, cache } = mappingOf(tokens)
    const { read, write } = mappingOf(cache)
    tally.addCall({
      inputTokens: numberOf(input),
      outputTokens: numberOf(output) + numberOf(reasoning),
      cacheReadTokens: numberOf(read),
      cacheWriteTokens: numberOf(write),
    })
    costs.push(numberOf(cost))
  }

  function onPart(part: Fields, from: { parent?: string }): void {
    if (part.type === 'text' && part.text)
      tally.emit({ type: 'message', role: 'assistant', text: textOf(part.text), ...from })
    if (part.type === 'tool') onTool(part, from)
    if (part.type === 'step-finish') onStep(part)
  }

  async function fetchSubagents(): Promise<void> {
    const fetched = new Set<string>()
    // The list grows if a subagent has one of its own.
    for (const { session, parent } of subagents) {
      if (fetched.has(session)) continue
      fetched.add(session)
      const { messages } = parseLine((await room.ask(['export', session], env)).stdout)
      if (!messages)
        tally.verdict ??= { outcome: 'error', error: "OpenCode did not give the record of a subagent's work" }
      const replies = recordsOf(messages).filter(({ info }) => mappingOf(info).role === 'assistant')
      for (const part of replies.flatMap(({ parts }) => recordsOf(parts))) onPart(part, { parent })
    }
    subagents.length = 0
  }

  function onLogLine(line: string, isOld: boolean): void {
    if (isOld) return
    if (line.includes(' message=stream ') && line.includes(' mode=primary'))
      tally.model = /\bmodelID=(\S+)/.exec(line)?.[1]
    const error = line.includes(' message="stream error" ') ? (line.split(' error.error=')[1] ?? '') : ''
    if (QUOTA.test(error)) waiting ??= { since: Date.now(), error: excerpt(error.replaceAll('"', ''), 300) }
  }

  const readLog = followFiles(logDir, tally, () => onLogLine)
  return {
    poll() {
      readLog()
      if (waiting && Date.now() - waiting.since > QUOTA_WAIT_MS)
        tally.verdict ??= { outcome: 'limit', error: waiting.error }
    },
    onLine({ type, sessionID, part, error }) {
      waiting = undefined
      if (sessionID) tally.conversationId = textOf(sessionID)
      if (type === 'error') tally.failure = explainError(mappingOf(error))
      if (type === 'step_finish') lastReason = textOf(mappingOf(part).reason)
      onPart(mappingOf(part), {})
      if (type === 'step_finish' && lastReason === 'tool-calls') tally.expectCall()
    },
    async finish({ status }) {
      // It has no last event. A call that the user would have been asked about ends it in the middle, with exit code 0.
      tally.isFinished = lastReason !== '' && lastReason !== 'tool-calls'
      tally.failure ??= findCutAnswer(lastReason)
      lastReason = ''
      if (!room.request.signal.aborted) await fetchSubagents()
      // It gives 0 for a model whose price it does not know, and nothing for a call that was cut short.
      tally.costUsd =
        status === 0 && costs.length > 0 && !costs.includes(0) ? costs.reduce((sum, cost) => sum + cost) : undefined
    },
  }
}
