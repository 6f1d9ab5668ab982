// The command's side of an eval: it makes a job of each scenario's unfinished runs, and stores what comes back.

import { readFile, rm } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import type { Context } from '../core/context.ts'
import { statOf } from '../core/files/paths.ts'
import { isMasked } from '../core/secrets/mask.ts'
import { warnOnce } from '../core/surroundings.ts'
import { hashOf, type Listing, listTree, putTree, writeTree } from '../runs/content.ts'
import { listKeptCopy, packSkill } from '../runs/kept-copies.ts'
import { collectResults, runJobs, type Session } from '../runs/session.ts'
import { describeLimits, plannedWorkspace } from '../runs/settings-text.ts'
import { listSharedRefs } from '../runs/source.ts'
import { inputCopyOf } from '../runs/store.ts'
import { type EvalInput, ownScenarios, runsOf } from './plan.ts'
import type { Plan, Scenario, Task } from './plan-schema.ts'
import { UNWATCHED } from './run/changes.ts'
import { isGraded } from './run/grading.ts'
import type { Round, RoundResult, RoundTask } from './run/job.ts'
import { sentRound } from './run/shipping.ts'
import { readAnswers, runStore, writeAnswers } from './store.ts'

/** Tells one set of a scenario's inputs and set-up from another. Recordings are named after it, so it cannot change. */
async function hashInputs(task: Task, inputs: Listing[]): Promise<string> {
  const { persona, setup_script } = task
  const files = inputs.flatMap((input) =>
    input.files
      .filter(({ path, secret }) => secret || !path.split('/').some((name) => UNWATCHED.includes(name)))
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .map(({ file }) => file),
  )
  if (setup_script && statOf(setup_script)?.isFile()) files.push(setup_script)
  const contents: Buffer[] = []
  for (const file of files) contents.push(await readFile(file))
  const written = [task.files, task.setup_commands, task.turns, task.mocks]
  if (written.some(Boolean)) contents.push(Buffer.from(JSON.stringify(written)))
  return hashOf(persona, ...contents).slice(0, 12)
}

/** Of each arm's runs, those with these numbers. */
interface Numbers {
  first: number
  last: number
}

const NOT_TRIED_AGAIN =
  'A run that reached a limit is tried again only with a higher --timeout, --max-turns or --max-run-cost.'
const SECOND_TRY = 'reached a limit at first, and had a second try with other limits'

/**
 * The scenario's runs that still need an agent or a grade. One that ended in an error is tried again, but not one that
 * reached the limits that still apply: a skill that often loops would be tried until only its lucky runs were left.
 */
async function findTasks(
  scenario: Scenario,
  session: Session<Plan>,
  { first, last }: Numbers,
  regrade = false,
): Promise<RoundTask[]> {
  const tasks: RoundTask[] = []
  for (const { id, arm, number } of runsOf(session.plan, scenario)) {
    if (number < first || number > last) continue
    const store = runStore(session.dir, id)
    const { status, ran_out_at } = store.readRun() ?? {}
    // A regrade starts no agent.
    if (status === 'contaminated' || (regrade && status !== 'finished')) continue
    if (ran_out_at === describeLimits(session.settings)) {
      warnOnce(NOT_TRIED_AGAIN)
      continue
    }
    if (status === 'finished' && isGraded(store.readCurrentGrade(session.plan), scenario)) continue
    const isUsable = status === 'finished' || status === 'waiting'
    const stored = isUsable ? await putTree(await listTree(store.dir), session.executor.content) : null
    tasks.push({ label: scenario.id, id, arm, number, stored })
  }
  return tasks
}

/** A scenario with its files by content, in place of their paths. */
async function packScenario({ source, task, ...rest }: Scenario, { dir, executor }: Session<Plan>) {
  const { inputs: given, setup_script, ...portable } = task
  const listings: Listing[] = []
  const inputs: Round['scenario']['inputs'] = []
  for (const { from, to } of given) {
    const listing = await listKeptCopy(dir, inputCopyOf(dir, from))
    listings.push(listing)
    // A case may name its own folder as /data or ../case/data, and neither may lead out of the worktree.
    inputs.push({ to: relative('/', join('/', to)), tree: await putTree(listing, executor.content) })
  }
  return {
    ...rest,
    source: `${basename(dirname(source))}/${basename(source)}`,
    task: portable,
    inputs,
    setupScript: setup_script ? await putTree(await listTree(setup_script), executor.content) : null,
    inputsHash: await hashInputs(task, listings),
  }
}

/** An answer that held a secret was stored masked, and must be asked for again. */
const readUsableAnswers = (dir: string) => readAnswers(dir).filter(({ answer }) => !isMasked(answer ?? ''))

/** Gives the function that stores a result. Storing one twice does no harm. */
function createSaver({ plan, dir, executor: { content } }: Session<Plan>) {
  const ids = new Set(plan.jobs.map(({ id }) => id))
  const secondTries = new Set<string>()
  return async (result: RoundResult): Promise<void> => {
    if (result.type === 'answer') {
      const { scenario, key } = result.answer
      const others = readAnswers(dir).filter((answer) => answer.scenario !== scenario || answer.key !== key)
      return writeAnswers(dir, [...others, result.answer])
    }
    const { id } = result
    if (!ids.has(id)) throw new Error(`A result came for ${id}, which is no run of this eval`)
    const store = runStore(dir, id)
    if (result.type === 'run') {
      const { run } = result
      return store.writeRun(secondTries.has(id) ? { ...run, notes: [...run.notes, SECOND_TRY] } : run)
    }
    if (result.type === 'grade') return store.writeGrade(result.grade)
    if (store.readRun()?.ran_out_at) secondTries.add(id)
    await rm(store.dir, { recursive: true, force: true })
    await writeTree(result.tree, store.dir, content)
    for (const { hash } of result.tree.files) await content.release(hash)
  }
}

/** Stores the runs that workers on other machines finished after an earlier command was cut off. */
export const collectRounds = (session: Session<Plan>) =>
  collectResults({ type: sentRound, save: createSaver(session) }, session)

/** Does what is left of an eval's runs, or of those with some numbers. */
export async function runRounds(
  session: Session<Plan>,
  input: EvalInput,
  ctx: Context,
  numbers: Numbers = { first: 1, last: Infinity },
): Promise<void> {
  const { plan, dir, repo, settings } = session
  const { name, names } = plan.skill
  const skill = await packSkill(session, name, 'skill')
  const baseline = { ...skill, tree: null }
  const previous = plan.baseline_ref === null ? baseline : await packSkill(session, name, 'previous')
  const skills = { skill, previous, baseline }
  const refs = plannedWorkspace(plan, ctx) === 'private' ? [] : await listSharedRefs({ repo, ref: settings.commit })
  const answers = readUsableAnswers(dir)

  const rounds: Round[] = []
  for (const scenario of ownScenarios(plan)) {
    const tasks = await findTasks(scenario, session, numbers, input.regrade)
    if (tasks.length === 0) continue
    rounds.push({
      ...settings,
      ...(input.queue !== undefined && { recordsMachine: true }),
      about: { skill: { name }, scenario: { id: scenario.id, name: scenario.name } },
      skill: { name, names, isPartial: plan.partial_skill === true, byArm: skills },
      scenario: await packScenario(scenario, session),
      answers: answers.filter((answer) => answer.scenario === scenario.id),
      refs,
      grading: plan.grading,
      tasks,
    })
  }

  async function refresh(round: Round): Promise<Round> {
    const { id } = round.scenario
    const scenario = plan.scenarios.find((one) => one.id === id)
    const open = scenario ? await findTasks(scenario, session, numbers, input.regrade) : []
    return {
      ...round,
      answers: readUsableAnswers(dir).filter((answer) => answer.scenario === id),
      tasks: open.filter((task) => round.tasks.some((left) => left.id === task.id)),
    }
  }

  // A scenario's runs all start at once, unless a number says how many to keep going across scenarios.
  // With --until-clear each scenario has too few at a time for that, and a queue has many workers to keep busy.
  const batches = input.concurrency || input.queue || plan.max_rounds ? [rounds] : rounds.map((round) => [round])
  await runJobs({ type: sentRound, batches, save: createSaver(session), refresh }, session, ctx)
}
