// Finds the tool calls that a check names.

import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import type { Refuse } from './define.ts'
import { maskedIn, search, verifyPattern } from './search.ts'

export interface Call {
  tool: string | string[]
  input_match?: string
}

/** Whose calls count. Left out, only the main agent can meet a duty, and anyone can break a limit. */
export const byField = { enum: ['main', 'subagent', 'any'] } as const

/** No tool has such a name as `Bash(rm *)`, so a limit on its calls would always hold. */
export function verifyCall({ tool, input_match }: Call, refuse: Refuse): void {
  const odd = [tool].flat().find((name) => name !== '*' && /[\s,(|*]/.test(name))
  const hint = 'Name each tool exactly. To match its input, use the full form with input_match.'
  if (odd) throw refuse(`"${odd}" is not the name of one tool`, hint)
  verifyPattern(input_match, '', refuse)
}

/** The calls that were denied are among them. */
export function findCalls({ transcript }: Grading, { tool, input_match }: Call, { agent }: HookContext) {
  const names = [tool].flat().map(agent.currentToolName)
  return transcript.filter(({ number, kind, tool: called = '', ownTool = '', input }) => {
    const isNamed = ['*', agent.currentToolName(called), ownTool].some((name) => names.includes(name))
    const misspelt = names.find((name) => name !== called && name.toLowerCase() === called.toLowerCase())
    if (misspelt && misspelt !== ownTool)
      throw new Error(`the check names the tool "${misspelt}", which the agent calls ${called}`)
    if (kind !== 'tool' || !isNamed) return false
    if (!input_match || search(JSON.stringify(input), new RegExp(input_match)).count > 0) return true
    if (isMasked(JSON.stringify(input))) throw maskedIn(`entry ${number}`)
    return false
  })
}

export const madeBy = (calls: TranscriptEntry[], by: (typeof byField.enum)[number]) =>
  calls.filter(({ subagent = false }) => by === 'any' || subagent === (by === 'subagent'))

export function nameOf({ tool, input_match }: Call): string {
  const names = [tool].flat()
  const name = names.includes('*') ? 'A tool' : names.join(' or ')
  return input_match ? `${name} matching /${input_match}/` : name
}
