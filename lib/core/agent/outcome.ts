import type { AgentResult } from '../../../hooks/agent.ts'
import type { Context, Outcome } from '../context.ts'
import { buildNext, type Need } from '../next.ts'

export const INSTALL_CLAUDE = 'npm install -g @anthropic-ai/claude-code'

/** Grants what skipping permissions would, short of skipping them. */
const EXPLICIT_GRANT = { 'permission-mode': 'acceptEdits', 'allowed-tools': 'Bash' }

/** What the developer must supply after a run that ended this way, if anything. */
export function needOf({
  outcome,
  error,
  resetsAt,
}: Pick<AgentResult, 'outcome' | 'error' | 'resetsAt'>): Need | undefined {
  const detail = error ? ` (${error})` : ''
  switch (outcome) {
    case 'not-installed':
      return {
        need: 'claude',
        reason: `The Claude Code CLI could not be started${detail}.`,
        ask: 'May I install the Claude Code CLI? If it is installed already, set claude.bin in the config to its path.',
        run: INSTALL_CLAUDE,
      }
    case 'not-signed-in':
      return {
        need: 'claude',
        reason: `The Claude Code CLI is not signed in${detail}.`,
        ask: 'Please sign in with `claude auth login`, or set a valid ANTHROPIC_API_KEY, and tell me when you have.',
      }
    case 'not-permitted':
      return {
        need: 'permissions',
        reason: `The Claude Code CLI refuses to skip permissions${detail}.`,
        ask: 'May the agent edit files and run any shell command as this user?',
        flags: EXPLICIT_GRANT,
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
export async function endingOf(result: AgentResult, ctx: Context, lookAt: string): Promise<Omit<Outcome, 'fields'>> {
  if (result.outcome === 'success') return {}
  const need = needOf(result)
  if (need) return { next: await buildNext(ctx, need) }
  const hint = result.outcome === 'timeout' ? `Give a longer --timeout. ${lookAt}` : lookAt
  return { error: { code: `agent.${result.outcome}`, message: result.error ?? 'The agent ended in an error', hint } }
}
