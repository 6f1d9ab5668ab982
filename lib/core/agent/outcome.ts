import type { AgentOutcome, AgentResult } from '../../../hooks/agent.ts'
import type { Context, Outcome } from '../context.ts'
import { buildNext, type Need } from '../next.ts'
import type { Agent } from './agent.ts'

/** The outcomes of an agent that could not get to work. */
export const NOT_STARTED: AgentOutcome[] = ['not-installed', 'not-signed-in', 'not-permitted']

export const cliNameOf = ({ name }: Pick<Agent, 'name'>) => (name.endsWith(' CLI') ? name : `${name} CLI`)

/** What the developer must supply after a run that ended this way, if anything. */
export function needOf(
  { outcome, error, resetsAt, advice }: Pick<AgentResult, 'outcome' | 'error' | 'resetsAt' | 'advice'>,
  agent: Agent,
): Need | undefined {
  const detail = error ? ` (${error})` : ''
  const cli = cliNameOf(agent)
  switch (outcome) {
    case 'not-installed':
      return {
        need: 'claude',
        reason: `The ${cli} could not be started${detail}.`,
        ask: `May I install the ${cli}? If it is installed already, set ${agent.binKey} in the config to its path.`,
        run: agent.installCommand,
      }
    case 'not-signed-in':
      return {
        need: 'claude',
        reason: `The ${cli} ${advice ? 'cannot use this account' : 'is not signed in'}${detail}.`,
        ask: `Please ${advice ?? agent.signInAdvice ?? `sign in to ${agent.name}`}, and tell me when you have.`,
      }
    case 'not-permitted':
      return {
        need: 'permissions',
        reason: `The ${cli} refuses to skip permissions${detail}.`,
        ask: 'May the agent edit files and run any shell command as this user?',
        flags: agent.grantFlags,
      }
    case 'limit':
      return {
        need: 'limit',
        reason: `A usage limit was reached${detail}${resetsAt ? `; it resets at ${resetsAt}` : ''}.`,
        ask: `Shall I run this again ${resetsAt ? `after ${resetsAt}` : 'once the limit has reset or been raised'}?`,
      }
    default:
      return undefined
  }
}

/** How a command ends after its one agent run: well, with a need, or with an error whose hint is `lookAt`. */
export async function buildEnding(result: AgentResult, ctx: Context, lookAt: string): Promise<Omit<Outcome, 'fields'>> {
  if (result.outcome === 'success') return {}
  const need = needOf(result, ctx.agent)
  if (need) return { next: await buildNext(ctx, need) }
  const hint = result.outcome === 'timeout' ? `Give a longer --timeout. ${lookAt}` : lookAt
  return { error: { code: `agent.${result.outcome}`, message: result.error ?? 'The agent ended in an error', hint } }
}
