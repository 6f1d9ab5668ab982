// The command's side of a trigger test: it makes a job of each trial that is due, and stores what comes back.

import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { staysInside } from '../core/files/links.ts'
import { namesIn, statOf } from '../core/files/paths.ts'
import { hasCredentialName } from '../core/secrets/credential-files.ts'
import { testedAgent } from '../runs/agents.ts'
import { listTree, putTree } from '../runs/content.ts'
import { packSkill } from '../runs/kept-copies.ts'
import { runJobs, type Session } from '../runs/session.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { scoreOf } from './score.ts'
import { readTrial, trialIdOf, writeTrial } from './store.ts'
import { type TrialJob, type TrialResult, triggerTrial } from './trial.ts'
import type { Query, Score, Trial, TriggerPlan } from './trigger-schema.ts'

/** One command's work on a trigger test. */
export interface TriggerRun
  extends Pick<Session<TriggerPlan>, 'plan' | 'dir'>,
    Pick<TrialJob, 'skill' | 'rivals' | 'isControl'> {
  session: Session<TriggerPlan>
  /** The trials that this command has made. One that ended in an error is tried again only by the next command. */
  tried: Set<string>
}

/** The project's other skills. A worktree has only what is committed, and one that is not would win all the same. */
async function packRivals({ repo, plan, executor }: Session<TriggerPlan>, ctx: Context): Promise<TrialJob['rivals']> {
  const dir = join(repo, testedAgent(plan, ctx).skillsDir)
  const rivals: TrialJob['rivals'] = []
  for (const name of namesIn(dir)) {
    if (name === plan.name || !statOf(join(dir, name, SKILL_FILE))) continue
    const listing = await listTree(join(dir, name), ['node_modules'])
    // A link could take any of the user's files into the sandbox.
    if (plan.conditions?.sandbox) listing.files = listing.files.filter(({ file }) => staysInside(join(dir, name), file))
    for (const file of listing.files) file.secret = hasCredentialName(file.path)
    rivals.push({ name, tree: await putTree(listing, executor.content) })
  }
  return rivals
}

export async function openTriggerRun(session: Session<TriggerPlan>, ctx: Context): Promise<TriggerRun> {
  const { plan, dir } = session
  const skill = await packSkill(session, plan.name, 'skill')
  const rivals = await packRivals(session, ctx)
  return { session, plan, dir, skill, rivals, isControl: false, tried: new Set() }
}

/** Gives `runs` trials of each query, and makes those that are not stored yet. */
export async function runTrials(
  queries: string[],
  description: string,
  runs: number,
  { session, plan, dir, skill, rivals, isControl, tried }: TriggerRun,
  ctx: Context,
): Promise<Trial[][]> {
  const numbers = Array.from({ length: runs }, (_, at) => at + 1)
  const isDue = (id: string) => !tried.has(id) && (readTrial(dir, id)?.outcome ?? 'error') === 'error'
  const tasks = numbers.flatMap((number) =>
    queries.map((query) => ({ id: trialIdOf(description, query, number), label: query, query, number })),
  )
  const shared = {
    ...session.settings,
    about: { skill: { name: plan.name } },
    skill,
    rivals,
    isControl,
    description: description === plan.description ? null : description,
    model: plan.model,
    turns: plan.turns,
  }
  const jobs = tasks.filter(({ id }) => isDue(id)).map((task) => ({ ...shared, tasks: [task] }))
  function save({ id, trial }: TrialResult): void {
    writeTrial(dir, id, trial)
    tried.add(id)
  }
  await runJobs({ type: triggerTrial, batches: [jobs], save }, session, ctx)
  return queries.map((query) =>
    numbers.flatMap((number) => readTrial(dir, trialIdOf(description, query, number)) ?? []),
  )
}

export async function scoreDescription(
  description: string,
  queries: Query[],
  run: TriggerRun,
  ctx: Context,
): Promise<Score> {
  const texts = queries.map(({ query }) => query)
  const trials = await runTrials(texts, description, run.plan.runs, run, ctx)
  return scoreOf(queries.map((query, at) => ({ query, trials: trials[at] ?? [] })))
}
