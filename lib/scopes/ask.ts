import { DEFAULT_AGENT, withAgent } from '../core/agent/choice.ts'
import { type AgentFlags, agentSettings, checkPrompt } from '../core/agent/settings.ts'
import { type Context, commandLine, type Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { statOf } from '../core/files/paths.ts'
import { endProcessTree } from '../core/process/tree.ts'
import { withWatchdog } from '../core/process/watchdog.ts'
import { anchorWorktree } from './anchor.ts'
import { checkAgentsSupport } from './conditions.ts'
import { buildOutcome, runTurn, statusAfter } from './conversation.ts'
import type { RunFields } from './output-schema.ts'
import { checkedScopePaths, historyDirOf, requireScope, updateScope, withScopeLock } from './scope.ts'
import { withinScope } from './setup.ts'
import { workspaceOf } from './worktree.ts'

export interface AskInput extends AgentFlags {
  scope: string
  question: string
}

/** Continues a scope's conversation, under the config and the settings that `test` had. */
export async function askAgent(input: AskInput, here: Context): Promise<Outcome<RunFields>> {
  const paths = checkedScopePaths(input.scope, here)
  checkPrompt(input.question)
  requireScope(paths, here)
  return withScopeLock(paths, async () => {
    const scope = requireScope(paths, here)
    const { settings, status, usage, config_file, process_tag } = scope.record
    if (!statOf(scope.worktree)?.isDirectory()) {
      const message = `Scope "${scope.name}" has no worktree, so its conversation cannot go on`
      const hint = `Run it anew with: ${commandLine(here, 'test', '--scope', scope.name)} "…"`
      throw new UserError('scope.no-worktree', message, { hint })
    }
    const ctx = withAgent(await here.underConfig(config_file, scope.record.repo), scope.record.agent ?? DEFAULT_AGENT)
    const isSkipped = here.configFlag === false
    if (config_file !== undefined && (isSkipped || !statOf(config_file))) {
      const fate = isSkipped ? 'was not run' : 'is gone'
      ctx.log.warn(
        `${config_file}, which test used, ${fate}. This turn runs under ${ctx.configFile ?? 'the defaults'}.`,
      )
    }
    // We hold the lock, so that run was killed; its agent may still be at work.
    if (status === 'running') await endProcessTree(process_tag)
    const { conditions } = scope.record
    if (conditions) checkAgentsSupport(conditions, ctx.agent, ctx)
    if (conditions?.sandbox) {
      const walls = { hide: [], allowRead: [historyDirOf(scope)] }
      await (await import('./sandbox.ts')).encloseScope(scope, walls, withinScope(scope, ctx))
    } else if (workspaceOf(scope.record) !== 'private') await anchorWorktree(scope.worktree)
    const earlier = {
      permissionMode: settings.permission_mode,
      allowedTools: settings.allowed_tools,
      timeoutSeconds: settings.timeout_seconds,
    }
    const turn = { purpose: 'ask', prompt: input.question, resume: { costUsd: usage.cost_usd } }
    updateScope(scope, { status: 'running' })
    try {
      const { result } = await withWatchdog(process_tag, () =>
        runTurn(scope, { ...turn, ...agentSettings(input, earlier) }, ctx),
      )
      return { ...(await buildOutcome(scope, result, ctx)), ranUnder: ctx }
    } catch (error) {
      updateScope(scope, { status: statusAfter(error) })
      throw error
    }
  })
}
