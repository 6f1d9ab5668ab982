import type { AgentEvent } from '../../../hooks/agent.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, recordsOf, textOf } from '../common/fields.ts'

function contentText(content: unknown): string {
  if (typeof content === 'string') return content
  return recordsOf(content)
    .map((block) => (block.type === 'text' ? textOf(block.text) : `[${textOf(block.type)}]`))
    .join('\n')
}

/** The tool call whose subagent the line is from. A forked skill's subagent has no caller: it is the main agent. */
export function parentOf(line: Fields): string | undefined {
  const parent = textOf(line.parent_tool_use_id)
  return parent === '' || parent.startsWith('forked-command') ? undefined : parent
}

/** Our own answer to a question that the user passes over. The question was put, so it is no denial. */
export const NO_ANSWER = 'The user did not answer.'

/** Whether the CLI refused a call: for want of permission, by a rule or a hook, or for a wrong name or input. */
function wasRefused(line: Fields, id: string): boolean {
  const notes = recordsOf(line.tool_result_meta)
  const { permission_decision, call_ended, input_invalid } = notes.find((note) => note.id === id) ?? {}
  const isRejected = mappingOf(permission_decision).decision === 'reject'
  return isRejected || call_ended === 'target_unavailable' || input_invalid === true
}

/** Our own events for one line of the stream. */
export function eventsOf(line: Fields): AgentEvent[] {
  // An API error is dressed as a message, but the agent did not say it.
  if ((line.type !== 'assistant' && line.type !== 'user') || line.error) return []
  const parent = parentOf(line)
  const from = parent ? { parent } : {}
  return recordsOf(mappingOf(line.message).content).flatMap((block): AgentEvent[] => {
    if (block.type === 'text' && line.type === 'assistant') {
      return [{ type: 'message', role: 'assistant', text: textOf(block.text), ...from }]
    }
    if (block.type === 'tool_use') {
      return [{ type: 'tool_call', id: textOf(block.id), name: textOf(block.name), input: block.input, ...from }]
    }
    if (block.type !== 'tool_result') return []
    const failed = block.is_error === true
    const id = textOf(block.tool_use_id)
    const text = contentText(block.content)
    const denied = failed && text !== NO_ANSWER && wasRefused(line, id)
    return [{ type: 'tool_result', id, text, failed, ...(denied && { denied }), ...from }]
  })
}
