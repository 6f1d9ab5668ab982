import { randomUUID } from 'node:crypto'
import type { AgentRequest, Purpose } from '../../hooks/agent.ts'
import type { ProcessOptions } from '../../hooks/process.ts'
import type { AgentSettings } from '../core/agent/settings.ts'
import { totalUsage } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import { newProcessTag } from '../core/process/tree.ts'
import { checkFolder, openRepository, requireCommit } from './repository.ts'
import { type Scope, toWorktree, updateScope } from './scope.ts'
import type { ScopeRecord } from './scope-schema.ts'
import { createWorktree } from './worktree.ts'

export type Source = { repo: string; ref: string }

/** What the worktree is made from. A plugin that replaces git may need no repository. */
export async function findSource(dir: string, needsGit: boolean): Promise<Source> {
  checkFolder(dir)
  try {
    const repository = await openRepository(dir)
    return { repo: repository.root, ref: requireCommit(repository) }
  } catch (error) {
    if (needsGit) throw error
    return { repo: dir, ref: 'HEAD' }
  }
}

export function newRecord(
  source: Source,
  skills: AgentRequest['skills'],
  settings: AgentSettings,
  ctx: Context,
): ScopeRecord {
  return {
    format_version: 1,
    created_at: new Date().toISOString(),
    ...source,
    status: 'running',
    config_file: ctx.configFile,
    asked: [],
    conversation_id: randomUUID(),
    process_tag: newProcessTag(),
    settings: {
      permission_mode: settings.permissionMode,
      allowed_tools: settings.allowedTools,
      timeout_seconds: settings.timeoutSeconds,
      ...skills,
    },
    usage: totalUsage([]),
  }
}

/** A context whose commands belong to the scope: a server that one starts ends with it. */
export function withinScope({ record }: Scope, ctx: Context): Context {
  const tagged = <T extends ProcessOptions>(options: T) => ({
    ...options,
    env: { ...options.env, [record.process_tag]: '1' },
  })
  return {
    ...ctx,
    exec: (line, options = {}) => ctx.exec(line, tagged(options)),
    spawn: (options) => ctx.spawn(tagged(options)),
  }
}

/** Makes the scope's worktree and has the plugins ready it. Says whether any plugin did. */
export async function prepareWorkspace(scope: Scope, purpose: Purpose, ctx: Context): Promise<boolean> {
  const worktree = toWorktree(scope, scope.record)
  const { timeout_seconds: timeoutSeconds } = scope.record.settings
  const scoped = withinScope(scope, ctx)
  updateScope(scope, await createWorktree({ ...worktree, ...(timeoutSeconds && { timeoutSeconds }) }, scoped))
  if (ctx.bus.listeners('worktreeReady').length === 0) return false
  await ctx.bus.call('worktreeReady', { ...worktree, purpose }, scoped)
  return true
}
