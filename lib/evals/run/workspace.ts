import { rm, writeFile } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { shellWord } from '../../core/process/quote.ts'
import { excerpt } from '../../core/text/text.ts'
import { type Tree, writeTree } from '../../runs/content.ts'
import { type GivenSkill, skillDirOf, withWorkspace } from '../../runs/workspace.ts'
import type { Scope } from '../../scopes/scope.ts'
import { overlaySkill, placeSkill } from '../../scopes/skill-places.ts'
import { loadSkill } from '../../skills/read/load.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { readSkillFiles } from '../../skills/skill-files.ts'
import { folderNamesOf } from '../mocks/calls.ts'
import type { MockServer } from '../mocks/schema.ts'
import { type ActiveRun, purposeOf, setupScriptKey } from './job.ts'

/** Puts the arm's version wherever the repository has the skill. */
async function completeSkill({ round, arm }: ActiveRun, scope: Scope): Promise<void> {
  const skill = round.skill.byArm[arm]
  if (!skill.tree || scope.record.empty) return
  const dir = skillDirOf(scope, skill)
  for (const place of round.skillPlaces) {
    if (place === '')
      await overlaySkill(scope, place, readSkillFiles(loadSkill(join(dir, SKILL_FILE)), []), round.skill.isPartial)
    else await placeSkill(scope, place, dir)
  }
}

async function copyInputs({ round, worker }: ActiveRun, scope: Scope, ctx: Context): Promise<void> {
  // By way of a copy, since `copyInto` keeps a committed link from taking an input out of the worktree.
  const staged = join(scope.dir, 'input')
  for (const { to, tree } of round.scenario.inputs) {
    await writeTree(tree, staged, worker.content)
    await ctx.copyInto(scope.worktree, to, staged)
    await rm(staged, { recursive: true, force: true })
  }
  for (const { to, content } of round.scenario.task.files ?? []) {
    await writeFile(staged, content)
    await ctx.copyInto(scope.worktree, relative('/', join('/', to)), staged)
    await rm(staged)
  }
}

async function runSetupCommands({ round }: ActiveRun, scope: Scope, ctx: Context): Promise<void> {
  const { id, task } = round.scenario
  for (const line of task.setup_commands ?? []) {
    const { exitCode, stdout, stderr } = await ctx.exec(line, { purpose: 'setup', cwd: scope.worktree, env: task.env })
    if (exitCode === 0) continue
    const message = `The set-up command \`${line}\` of "${id}" exited with code ${exitCode}: ${excerpt(stderr || stdout, 500)}`
    throw new UserError('scenario.setup-failed', message, { hint: 'Fix the command, or install what it needs.' })
  }
}

async function runSetupScript({ round, worker }: ActiveRun, scope: Scope, ctx: Context): Promise<void> {
  const { id, setupScript, task } = round.scenario
  if (!setupScript) return
  // In its own place where that is possible, since it may use the files beside it.
  const inPlace = worker.localPaths[setupScriptKey(id)]
  const script = inPlace ?? join(scope.dir, 'setup.sh')
  if (!inPlace) await writeTree(setupScript, script, worker.content)
  const { exitCode, stderr } = await ctx.exec(`bash ${shellWord(script)}`, {
    purpose: 'setup',
    cwd: scope.worktree,
    env: task.env,
    allowRead: [inPlace ? dirname(script) : script],
  })
  if (exitCode === 0) return
  const message = `The set-up script of "${id}" exited with code ${exitCode}: ${excerpt(stderr, 500)}`
  throw new UserError('scenario.setup-failed', message, { hint: `Fix ${inPlace ?? 'that script'}.` })
}

/** The mocks of a whole suite lie outside any case, so they are not hidden with it. */
function withoutMockFiles(skill: GivenSkill, mocks: MockServer[] = []): GivenSkill {
  const folders = mocks.flatMap(({ name }) => folderNamesOf(name))
  const places = folders.flatMap((name) => [`/mocks/${name}/`, `/mocks/.replay/${name}/`])
  const strip = (tree: Tree): Tree => ({
    ...tree,
    files: tree.files.filter(({ path }) => !places.some((place) => `/${path}`.includes(place))),
  })
  const { tree, plugin } = skill
  return { ...skill, tree: tree && strip(tree), plugin: plugin && { ...plugin, tree: strip(plugin.tree) } }
}

/** Runs `work` in a worktree that is ready for the scenario, in the same way for every arm. */
export function withScenarioWorkspace(
  active: ActiveRun,
  ctx: Context,
  work: (scope: Scope, ctx: Context) => Promise<void>,
): Promise<void> {
  const { round, worker, arm } = active
  const timeoutSeconds = round.scenario.task.timeout_seconds ?? round.timeoutSeconds
  const workspace = {
    ...round,
    timeoutSeconds,
    purpose: purposeOf(arm),
    skill: withoutMockFiles(round.skill.byArm[arm], round.scenario.task.mocks),
    empty: round.scenario.empty_start,
  }
  return withWorkspace(workspace, worker, ctx, async (scope, scoped) => {
    await completeSkill(active, scope)
    await copyInputs(active, scope, scoped)
    await runSetupScript(active, scope, scoped)
    await runSetupCommands(active, scope, scoped)
    return work(scope, scoped)
  })
}
