// Where a job's agent works: a repository or a folder of its own, which lasts for one task.

import { basename, join } from 'node:path'
import type { AgentOptions, AgentRequest, AgentResult, Purpose } from '../../hooks/agent.ts'
import type { Context } from '../core/context.ts'
import { secretsOf } from '../core/secrets/secrets.ts'
import { agentOptionsOf, scopeEnvironment } from '../scopes/environment.ts'
import { pluginDirOf, type Scope, updateScope } from '../scopes/scope.ts'
import { type Source, withinScope } from '../scopes/setup.ts'
import { hideFiles, pathsAt } from '../scopes/skill-places.ts'
import { withTemporaryScope } from '../scopes/temporary.ts'
import { OWN_PROVIDER, shieldWorktree } from '../scopes/worktree.ts'
import type { HomePlugin } from '../skills/skill-files.ts'
import { type Tree, writeTree } from './content.ts'
import type { JobSettings, Machine } from './executor.ts'
import { linkPackages, packagesOn } from './packages.ts'
import { withSource } from './source.ts'

/** One version of the skill as a run gets it. */
export interface GivenSkill {
  name: string
  /** `null` for a baseline. */
  tree: Tree | null
  /** The plugin that ships it, without the skill. */
  plugin: (HomePlugin & { tree: Tree }) | null
}

interface Workspace extends JobSettings {
  purpose: Purpose
  skill: GivenSkill
  /** Starts with no files and no repository. */
  empty?: boolean
}

/** Where a run has its own copy of the skill: away from the criteria, at a path that is alike in every arm. */
export const skillDirOf = (scope: Scope, { name, plugin }: GivenSkill) =>
  join(pluginDirOf(scope), plugin?.skill_path ?? join('skills', name))

/** The `plugin` of a request. A skill that is no plugin's gets one of its own only if it `isInvoked`. */
export function pluginFor(
  scope: Scope,
  { name, tree, plugin }: GivenSkill,
  isInvoked: boolean,
): AgentRequest['skills']['plugin'] {
  const isNeeded = plugin ? plugin.tree.files.length > 0 || tree !== null : isInvoked
  return isNeeded ? { name: plugin ? basename(plugin.root) : name, dir: pluginDirOf(scope) } : undefined
}

async function stageSkill(scope: Scope, { skill, skillNames }: Workspace, machine: Machine): Promise<void> {
  const dir = skillDirOf(scope, skill)
  if (skill.plugin) await writeTree(skill.plugin.tree, pluginDirOf(scope), machine.content)
  if (skill.plugin?.tree.files.length) linkPackages('plugin', pluginDirOf(scope), machine)
  if (skill.tree) {
    await writeTree(skill.tree, dir, machine.content)
    linkPackages('skill', dir, machine)
  }
  updateScope(scope, { pinned: { names: skillNames, dir } })
}

/**
 * Runs `work` in a new workspace that lacks the job's hidden files and the skill, whose own copy lies beside it.
 * What its context starts ends with the workspace.
 */
export function withWorkspace<T>(
  workspace: Workspace,
  machine: Machine,
  ctx: Context,
  work: (scope: Scope, ctx: Context) => Promise<T>,
): Promise<T> {
  const { commit, timeoutSeconds, purpose, conditions, empty } = workspace
  const hiddenPaths = [...workspace.hiddenPaths, ...pathsAt(workspace.skillPlaces)]
  const history = { hiddenPaths, hiddenSkills: workspace.skillNames, cacheDir: machine.cacheDir }
  const walls = { hide: machine.privatePaths, allowRead: packagesOn(machine) }
  const inScope = (source: Source) =>
    withTemporaryScope({ source, purpose, timeoutSeconds, conditions, empty, history, walls }, ctx, async (scope) => {
      await hideFiles(scope, hiddenPaths)
      await stageSkill(scope, workspace, machine)
      return work(scope, withinScope(scope, ctx))
    })
  // A plugin that knows nothing of empty starts checks out what it is given, so it is given an empty repository.
  const needsStandIn = empty && ctx.bus.listeners('worktreeCreate').some((plugin) => plugin !== OWN_PROVIDER)
  return withSource(needsStandIn ? null : { repo: machine.repo, ref: commit }, inScope)
}

/** Runs the agent under test in a workspace, with the job's grant. Afterwards the workspace's secrets are known. */
export async function runInWorkspace(
  options: AgentOptions,
  { permissionMode, allowedTools }: JobSettings,
  scope: Scope,
  ctx: Context,
): Promise<AgentResult> {
  const { worktree, record } = scope
  const secrets = secretsOf(ctx)
  secrets.learn({ env: options.env })
  // Before the run as well as after it, since the agent may move or delete a credential file.
  await secrets.learnFolder(record.repo)
  await secrets.learnFolder(worktree)
  shieldWorktree(worktree, ctx.agent)
  try {
    return await ctx.runAgent({
      ...options,
      ...agentOptionsOf(scope),
      ephemeral: true,
      permissionMode: permissionMode ?? undefined,
      allowedTools,
      env: { ...options.env, ...scopeEnvironment(scope) },
    })
  } finally {
    await secrets.learnFolder(worktree)
  }
}
