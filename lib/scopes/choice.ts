import type { AgentEvent } from '../../hooks/agent.ts'
import { excerpt } from '../core/text/text.ts'
import { withoutPlugin } from '../skills/names.ts'

/**
 * Follows a conversation in which the agent may choose the skill of these names. A skill that is not `isListedAtStart`
 * may be unknown to the host when it is asked for, and that is no fault.
 */
export function watchChoice(names: string[], isListedAtStart = false) {
  const calls = new Set<string>()
  const choice: { loaded: boolean; fault?: string } = { loaded: false }

  function onEvent(event: AgentEvent): void {
    if (event.type === 'tool_call' && names.includes(withoutPlugin(event.skill ?? ''))) calls.add(event.id)
    if (event.type !== 'tool_result' || !calls.has(event.id) || choice.loaded) return
    if (!event.failed) Object.assign(choice, { loaded: true, fault: undefined })
    else if (isListedAtStart || !event.text.includes('Unknown skill'))
      choice.fault ??= `The skill did not load. ${excerpt(event.text, 300)}`
  }

  return { choice, onEvent }
}
