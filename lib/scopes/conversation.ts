import type { AgentOptions, AgentResult } from '../../hooks/agent.ts'
import { buildEnding } from '../core/agent/outcome.ts'
import { describeCall } from '../core/agent/run.ts'
import type { AgentSettings } from '../core/agent/settings.ts'
import { totalUsage, toUsage } from '../core/agent/usage.ts'
import { type Context, commandLine, type Outcome } from '../core/context.ts'
import { Interrupt, messageOf } from '../core/errors.ts'
import { watchChoice } from './choice.ts'
import { agentOptionsOf, scopeEnvironment } from './environment.ts'
import type { RunFields } from './output-schema.ts'
import { pathFields, type Scope, updateScope } from './scope.ts'
import { openTranscript } from './transcript.ts'
import { shieldWorktree } from './worktree.ts'

export const statusAfter = (error: unknown) => (error instanceof Interrupt ? 'interrupted' : 'crashed')

/** Runs one turn of a scope's conversation, and records it. `acted` tells whether the agent said or did anything. */
export async function runTurn(
  scope: Scope,
  turn: Pick<AgentOptions, 'purpose' | 'prompt' | 'resume'> & AgentSettings,
  ctx: Context,
): Promise<{ result: AgentResult; acted: boolean }> {
  const { record } = scope
  const { load, hide, install, plugin } = record.settings
  const write = openTranscript(scope.transcript)
  const watcher = watchChoice(install ? (record.pinned?.names ?? []) : [])
  let acted = false
  // On every turn, since `git clean` removes empty folders.
  shieldWorktree(scope.worktree, ctx.agent)
  ctx.log.progress(`${scope.name}: waiting for the agent`)
  try {
    const result = await ctx.runAgent({
      ...turn,
      ...agentOptionsOf(scope),
      skills: structuredClone({ load, hide, ...(install && { install }), ...(plugin && { plugin }) }),
      conversationId: record.conversation_id,
      env: scopeEnvironment(scope),
      logFile: scope.history,
      keepTranscript: false,
      onEvent(event) {
        watcher.onEvent(event)
        write(event)
        acted ||= event.type !== 'message' || event.role !== 'user'
        if (event.type === 'tool_call') ctx.log.progress(`${scope.name}: ${describeCall(event.name, event.input)}`)
      },
    })
    const { loaded, fault } = watcher.choice
    if (fault && result.outcome === 'success') Object.assign(result, { outcome: 'error', error: fault })
    if (install && !turn.resume && !loaded && result.outcome === 'success')
      ctx.log.warn('The agent did not load the skill.')
    for (const note of result.notes ?? []) ctx.log.warn(`The run ${note}.`)
    const { outcome, conversationId, error = '' } = result
    if (outcome !== 'success') write({ type: 'failure', outcome, text: error })
    const usage = totalUsage([record.usage, toUsage(result.usage)])
    updateScope(scope, { status: outcome, conversation_id: conversationId, usage })
    return { result, acted }
  } catch (error) {
    write({ type: 'failure', outcome: statusAfter(error), text: messageOf(error) })
    throw error
  }
}

export async function buildOutcome(scope: Scope, result: AgentResult, ctx: Context): Promise<Outcome<RunFields>> {
  const fields = {
    ...pathFields(scope),
    agent: ctx.agent.id,
    outcome: result.outcome,
    text: result.text,
    usage: toUsage(result.usage),
    conversation_id: result.conversationId,
    model: result.model ?? null,
    resets_at: result.resetsAt ?? null,
    denials: result.denials.map(({ tool, input }) => ({ tool, input })),
    fallbacks: result.fallbacks.map(({ from, to }) => ({ from, to })),
    replayed: result.replayed === true,
  }
  const hint = `See the run with: ${commandLine(ctx, 'history', '--scope', scope.name)}`
  return { fields, ...(await buildEnding(result, ctx, hint)) }
}
