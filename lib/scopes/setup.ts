import { randomUUID } from 'node:crypto'
import type { AgentRequest, Purpose } from '../../hooks/agent.ts'
import type { PrivateHistory } from '../../hooks/inventory.ts'
import type { Environment } from '../../hooks/plugin.ts'
import type { ProcessOptions } from '../../hooks/process.ts'
import type { AgentSettings } from '../core/agent/settings.ts'
import { totalUsage } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import { newProcessTag } from '../core/process/tree.ts'
import { prepareEnvironment, scopeEnvironment } from './environment.ts'
import { checkFolder, openRepository, requireCommit } from './repository.ts'
import type { ExtraWalls } from './sandbox.ts'
import { historyDirOf, homeOf, type Scope, toWorktree, updateScope } from './scope.ts'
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
    agent: ctx.agent.id,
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

function withVariables(env: Environment, ctx: Context): Context {
  const added = <T extends ProcessOptions>(options: T) => ({ ...options, env: { ...options.env, ...env } })
  return {
    ...ctx,
    exec: (line, options = {}) => ctx.exec(line, added(options)),
    spawn: (options) => ctx.spawn(added(options)),
  }
}

/** A context whose commands belong to the scope: a server that one starts ends with it. */
export function withinScope(scope: Scope, ctx: Context): Context {
  const home = homeOf(scope)
  return withVariables({ ...scopeEnvironment(scope), ...(home && { HOME: home }) }, ctx)
}

/** What a workspace is for, and what it is to be kept from. */
export interface Preparation {
  purpose: Purpose
  history?: PrivateHistory
  /** In a sandbox: more paths to hide, and to let be read. */
  walls?: ExtraWalls
}

/** Makes the scope's worktree and has the plugins ready it. Says whether any plugin did. */
export async function prepareWorkspace(scope: Scope, preparation: Preparation, ctx: Context): Promise<boolean> {
  const { purpose, history = { hiddenPaths: [], hiddenSkills: [], cacheDir: historyDirOf(scope) } } = preparation
  const { settings, process_tag } = scope.record
  const worktree = toWorktree(scope, scope.record)
  const wanted = {
    ...worktree,
    ...(settings.timeout_seconds && { timeoutSeconds: settings.timeout_seconds }),
    ...(worktree.kind === 'private' && { history }),
  }
  await prepareEnvironment(scope)
  // A checkout needs the user's own home and git config.
  updateScope(scope, await createWorktree(wanted, withVariables({ [process_tag]: '1' }, ctx)))
  const scoped = withinScope(scope, ctx)
  if (scope.record.conditions?.sandbox) {
    const { hide = [], allowRead = [] } = preparation.walls ?? {}
    const walls = { hide, allowRead: [history.cacheDir, ...allowRead] }
    await (await import('./sandbox.ts')).encloseScope(scope, walls, scoped)
  }
  if (ctx.bus.listeners('worktreeReady').length === 0) return false
  await ctx.bus.call('worktreeReady', { ...worktree, purpose }, scoped)
  return true
}
