// Asks the plugins to make and remove worktrees, and holds each worktree to the plugin that made it.

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Worktree } from '../../hooks/inventory.ts'
import type { Agent } from '../core/agent/agent.ts'
import { type Context, uninterrupted } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { writablePath } from '../core/files/links.ts'
import { statOf } from '../core/files/paths.ts'
import { removeLargeTree } from '../core/files/write.ts'
import { anchorWorktree } from './anchor.ts'
import { kindOf, type Scope } from './scope.ts'
import type { ScopeRecord } from './scope-schema.ts'

/** Who made a worktree, and who else was asked to. */
type Provenance = Pick<ScopeRecord, 'provider' | 'asked'>

/** Whether the plugin of this name is loaded, and makes its worktrees with git. */
export const usesGit = (plugin: string | undefined, { bus }: Context) =>
  plugin !== undefined && bus.plugin(plugin)?.usesGit === true

export const gitCanProvide = (ctx: Context) => ctx.bus.listeners('worktreeCreate').some((name) => usesGit(name, ctx))

/** Whether there can be no worktree without a git repository. */
export const onlyGitProvides = (ctx: Context) =>
  gitCanProvide(ctx) && ctx.bus.listeners('worktreeCreate').every((name) => usesGit(name, ctx))

/** The built-in plugin, which alone is known to make the kind of workspace that it is asked for. */
export const OWN_PROVIDER = 'git-worktree'

/** What the workspace turned out to be: `private`, `worktree`, `empty`, or `plugin:NAME`. */
export const workspaceOf = (record: ScopeRecord) =>
  record.provider === OWN_PROVIDER ? (kindOf(record) ?? 'worktree') : `plugin:${record.provider}`

/** Whether the workspace is known to share nothing with the user's repository. */
export const isSealed = ({ record }: Scope) => ['private', 'empty'].includes(workspaceOf(record))

/** Has the first willing plugin make the worktree. */
export async function createWorktree(worktree: Worktree, ctx: Context): Promise<Provenance> {
  const asked: string[] = []
  const made = await ctx.bus.call('worktreeCreate', worktree, ctx, { ask: (plugin) => void asked.push(plugin) })
  const provider = asked.at(-1)
  if (!made) {
    throw new UserError('worktree.no-provider', 'No plugin answered worktreeCreate', {
      hint: 'Take "git-worktree" out of `disable`, or add a plugin that makes the folder and returns true.',
    })
  }
  if (!statOf(worktree.path)?.isDirectory()) {
    const message = `Plugin "${provider}" answered worktreeCreate, but made no ${worktree.path}`
    const hint = "Make the folder at the payload's path before returning true, or return undefined to pass."
    throw new UserError('plugin.bad-result', message, { hint })
  }
  // A plugin that uses git has done this before it checked anything out.
  if (!usesGit(provider, ctx)) await anchorWorktree(worktree.path)
  return { provider, asked }
}

/** Has the plugin that made the worktree remove it. With no known provider, any plugin may. */
export async function removeWorktree(worktree: Worktree, { provider, asked }: Provenance, ctx: Context): Promise<void> {
  const { bus } = ctx
  if (provider !== undefined && !bus.plugin(provider)) {
    const message = `Scope "${worktree.scope}" was made by plugin "${provider}", which is not loaded`
    const hint = `Give --config a file that loads it, or undo its work and delete the folder around ${worktree.path} by hand.`
    throw new UserError('worktree.no-provider', message, { hint })
  }
  const providerListens = provider !== undefined && bus.listeners('worktreeRemove').includes(provider)
  await bus.call('worktreeRemove', worktree, uninterrupted(ctx), {
    // A provider that was added later knows nothing of this worktree. Plain listeners are still told.
    ask: (plugin) => !providerListens || asked.includes(plugin) || !bus.listeners('worktreeCreate').includes(plugin),
    accept: (plugin) => !providerListens || plugin === provider,
  })
  await removeLargeTree(worktree.path)
}

/** Has git remove what it can prove is left of a scope whose record is gone. */
export async function removeLeftovers(worktree: Worktree, ctx: Context): Promise<boolean> {
  const routing = { ask: (plugin: string) => usesGit(plugin, ctx) }
  return (await ctx.bus.call('worktreeRemove', worktree, uninterrupted(ctx), routing)) === true
}

/** Keeps the agent from using the main checkout's skills and commands, uncommitted files and all. */
export function shieldWorktree(path: string, { inheritedDirs }: Agent): void {
  if (!statOf(join(path, '.git'))?.isFile()) return
  for (const folder of inheritedDirs) {
    try {
      mkdirSync(writablePath(path, folder), { recursive: true })
    } catch {
      // The repository has a file of its own at that path, or a link that leads out.
    }
  }
}
