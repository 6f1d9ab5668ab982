import { rm, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { shellWord } from '../../core/process/quote.ts'
import { excerpt } from '../../core/text/text.ts'
import { writeTree } from '../../runs/content.ts'
import { withWorkspace } from '../../runs/workspace.ts'
import type { Scope } from '../../scopes/scope.ts'
import { type ActiveRun, NODE_MODULES, purposeOf, setupScriptKey } from './job.ts'

async function copyInputs({ round, worker }: ActiveRun, scope: Scope, ctx: Context): Promise<void> {
  // By way of a copy, since `copyInto` keeps a committed link from taking an input out of the worktree.
  const staged = join(scope.dir, 'input')
  for (const { to, tree } of round.scenario.inputs) {
    await writeTree(tree, staged, worker.content)
    await ctx.copyInto(scope.worktree, to, staged)
    await rm(staged, { recursive: true, force: true })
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
    allowRead: [dirname(script)],
  })
  if (exitCode === 0) return
  const message = `The set-up script of "${id}" exited with code ${exitCode}: ${excerpt(stderr, 500)}`
  throw new UserError('scenario.setup-failed', message, { hint: `Fix ${inPlace ?? 'that script'}.` })
}

/** Runs `work` in a worktree that is ready for the scenario, in the same way for every arm. */
export function withScenarioWorkspace(
  active: ActiveRun,
  ctx: Context,
  work: (scope: Scope, ctx: Context) => Promise<void>,
): Promise<void> {
  const { round, worker, arm } = active
  const timeoutSeconds = round.scenario.task.timeout_seconds ?? round.timeoutSeconds
  return withWorkspace({ ...round, timeoutSeconds, purpose: purposeOf(arm) }, worker, ctx, async (scope, scoped) => {
    await copyInputs(active, scope, scoped)
    await runSetupScript(active, scope, scoped)
    return work(scope, scoped)
  })
}

/** Gives a run its own copy of its arm's skill, away from the criteria, at a path that is alike in every arm. */
export async function stageSkill({ round, worker, arm }: ActiveRun, scope: Scope): Promise<string | undefined> {
  const tree = round.skill.byArm[arm]
  if (!tree) return undefined
  const dir = join(scope.dir, 'skills', round.skill.name)
  await writeTree(tree, dir, worker.content)
  const modules = worker.localPaths[NODE_MODULES]
  if (modules) await symlink(modules, join(dir, 'node_modules'))
  return dir
}
