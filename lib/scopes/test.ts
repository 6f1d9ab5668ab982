import { basename, dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { AgentRequest, SkillToLoad } from '../../hooks/agent.ts'
import { withAgent } from '../core/agent/choice.ts'
import { NOT_STARTED } from '../core/agent/outcome.ts'
import { type AgentFlags, type AgentSettings, agentSettings, checkPrompt } from '../core/agent/settings.ts'
import type { Context, Outcome } from '../core/context.ts'
import { messageOf, UserError } from '../core/errors.ts'
import { expandPath, isInside, realPath, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { buildNext } from '../core/next.ts'
import { withWatchdog } from '../core/process/watchdog.ts'
import { nearest } from '../core/text/suggest.ts'
import { namesOf, withoutPlugin } from '../skills/names.ts'
import { findSkillFile, readSkillText } from '../skills/skill-file.ts'
import { inspectBranch } from './branch.ts'
import { stampChanges } from './changes.ts'
import { type ConditionFlags, checkAgentsSupport, chooseConditions } from './conditions.ts'
import { buildOutcome, runTurn, statusAfter } from './conversation.ts'
import type { RunFields } from './output-schema.ts'
import { belongsTo, foreignScopeNeed } from './ownership.ts'
import { findUncommittedWarnings } from './repository.ts'
import {
  checkedScopePaths,
  createScopeFolder,
  findOwnScope,
  removeScopeFolder,
  type Scope,
  toWorktree,
  updateScope,
  withScopeLock,
} from './scope.ts'
import type { ScopeRecord } from './scope-schema.ts'
import { findSource, newRecord, prepareWorkspace, type Source } from './setup.ts'
import { removeScope, removeWorkspace } from './teardown.ts'
import { onlyGitProvides, usesGit } from './worktree.ts'

export interface TestInput extends AgentFlags, ConditionFlags {
  scope: string
  dir?: string
  skill?: string
  without?: string[]
  prompt: string
}

async function chooseSkills({ skill, without = [] }: TestInput, ctx: Context): Promise<AgentRequest['skills']> {
  // Tab completion gives a path where a name is meant.
  const hide = without
    .flatMap((list) => list.split(','))
    .map((name) => basename(name.trim().replace(/\/skill\.md$/i, '')))
  if (skill === undefined) return { load: [], hide }
  const given = expandPath(skill, ctx.cwd)
  // Looking a name up loads the readers of skills, which a path has no need of.
  const path = statOf(given)
    ? given
    : await (await import('../skills/catalog/by-name.ts')).pathOrCollectionSkill(skill, ctx)
  const file = findSkillFile(path)
  // Refuses a file that is no text before an earlier run is given up for it.
  readSkillText(file)
  const names = namesOf(file)
  return { load: [{ name: names[0], file }], hide: unique([...hide, ...names]) }
}

/** Refuses to make a scope anew out of what is about to be deleted with it. */
function checkOutsideScope(earlier: Scope, { repo }: Source, { load }: AgentRequest['skills']): void {
  const inside = [repo, ...load.map(({ file }) => file)].find((path) => isInside(realPath(earlier.dir), realPath(path)))
  if (inside === undefined) return
  throw new UserError('scope.inside', `${inside} is inside scope "${earlier.name}", which test would delete first`, {
    hint: `Use another scope name, or work from ${earlier.record.repo}.`,
  })
}

async function warnOfUncommitted({ record }: Scope, skills: SkillToLoad[], ctx: Context): Promise<void> {
  if (!usesGit(record.provider, ctx)) return
  // Once the agent is on its way, not before: `git status` is slow in a large checkout.
  await sleep(20)
  const given = skills.map(({ file }) => dirname(file))
  for (const note of await findUncommittedWarnings(record.repo, given)) ctx.log.warn(note)
}

/** Hiding a skill that is not installed yet is usual, so only a near miss of one that is gets a warning. */
function warnOfMistypedNames({ hide, load, install }: ScopeRecord['settings'], offered: string[], ctx: Context): void {
  if (load.length > 0 || install) return
  for (const name of hide) {
    const alike = offered.map(withoutPlugin).filter((skill) => Math.abs(skill.length - name.length) <= 2)
    const meant = nearest(name, alike)
    if (!meant) continue
    ctx.log.warn(`--without named "${name}", and the agent still had the skill "${meant}". Did you mean that one?`)
  }
}

async function runInScope(
  scope: Scope,
  prompt: string,
  settings: AgentSettings,
  ctx: Context,
): Promise<Outcome<RunFields>> {
  const given = scope.record.settings.load
  try {
    const workspace = prepareWorkspace(scope, { purpose: 'test' }, ctx)
    const skills = Promise.all(
      given.map(async (one) => (await import('./given-skill.ts')).prepareSkill(scope, one, ctx.agent)),
    )
    // Both must have ended before a failure of either is cleaned up.
    await Promise.allSettled([workspace, skills])
    const wasReadied = await workspace
    let hasChanges = wasReadied
    for (const give of await skills) hasChanges = (await give()) || hasChanges
    if (hasChanges) updateScope(scope, { prepared_files: await stampChanges(scope) })
    const warned = warnOfUncommitted(scope, given, ctx).catch((error: unknown) => ctx.log.debug(messageOf(error)))
    const { result, acted } = await runTurn(scope, { purpose: 'test', prompt, ...settings }, ctx)
    await warned
    warnOfMistypedNames(scope.record.settings, result.skills, ctx)
    if (NOT_STARTED.includes(result.outcome) && !acted) await removeWorkspace(scope, ctx)
    return await buildOutcome(scope, result, ctx)
  } catch (error) {
    try {
      await removeWorkspace(scope, ctx)
      // With no worktree there was no run, and so no history to keep.
      if (scope.record.provider === undefined) removeScopeFolder(scope)
      else updateScope(scope, { status: statusAfter(error) })
    } catch (second) {
      ctx.log.warn(`Scope "${scope.name}" could not be cleaned up: ${messageOf(second)}`)
    }
    throw error
  }
}

/** Runs a prompt with a fresh agent in a fresh worktree. */
export async function testSkill(
  input: TestInput,
  given: Context,
): Promise<Outcome<Partial<RunFields & { run_id: string }>>> {
  const ctx = withAgent(given, input.agent)
  const paths = checkedScopePaths(input.scope, ctx)
  checkPrompt(input.prompt)
  // An earlier run is given up only once git is known to accept the new one.
  const needsGit = onlyGitProvides(ctx) || usesGit(findOwnScope(paths)?.record.provider, ctx)
  const skills = await chooseSkills(input, ctx)
  const source = await findSource(expandPath(input.dir ?? '.', ctx.cwd), needsGit)
  const settings = agentSettings(input, ctx.config.claude)
  const conditions = chooseConditions(input, {}, ctx)
  checkAgentsSupport(conditions, ctx.agent, ctx)
  if (input.load !== undefined && input.skill === undefined)
    throw new UserError('usage', '--load says how the agent gets a skill', { hint: 'Name one with --skill.' })
  if (input.detach) return (await import('./detach.ts')).detach(`test-${paths.name}`, {}, ctx)

  return withScopeLock(paths, async () => {
    const earlier = findOwnScope(paths)
    if (earlier) {
      const branch = needsGit ? await inspectBranch(toWorktree(paths, source)) : undefined
      if (branch?.obstacle) throw branch.obstacle
      checkOutsideScope(earlier, source, skills)
      if (!(await belongsTo(earlier, source.repo)))
        return { fields: {}, next: await buildNext(ctx, foreignScopeNeed(earlier, source.repo, ctx)) }
      await removeScope(earlier, ctx)
    }
    const scope = createScopeFolder(paths, { ...newRecord(source, skills, settings, ctx), conditions })
    return withWatchdog(scope.record.process_tag, () => runInScope(scope, input.prompt, settings, ctx))
  })
}
