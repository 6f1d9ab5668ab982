// Runs an eval with kept runs in the place of some. Only a new run can show which model a name or a default means
// today, so a reused run is held against the new ones afterwards, and made anew if they differ.

import { cp } from 'node:fs/promises'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { removeTree } from '../../core/files/write.ts'
import { warnOnce } from '../../core/surroundings.ts'
import { runRounds } from '../../evals/dispatch.ts'
import { runsOf } from '../../evals/plan.ts'
import type { Plan, PlannedRun, Scenario, StoredRun } from '../../evals/plan-schema.ts'
import { isGraded } from '../../evals/run/grading.ts'
import { readAnswers, runStore, writeAnswers } from '../../evals/store.ts'
import { inputText } from '../../evals/transcript.ts'
import type { Session } from '../../runs/session.ts'
import { type Choice, chooseRuns, type Reuser } from './choose.ts'
import { keepRun, nameOf } from './kept-runs.ts'
import { hashCriteria, keyOf } from './keys.ts'

/** Any git command but the few that say nothing of the history, which is not in a run's key. */
const READS_HISTORY = /\bgit (?!status\b|add\b|commit\b|init\b|ls-files\b)/

const MODEL_UNKNOWN = 'came from an agent that does not say which model it used, so its model may have moved since'

export interface ReuseOptions extends Omit<Reuser, 'plan'> {
  /** Keep the new runs, but take none. */
  fresh: boolean
  /** Gives the key of the machine that will make the runs, if that is this one. */
  findOwnMachine(session: Session<Plan>): Promise<string | undefined>
  /** Told why a run was not reused after all. */
  note(text: string): void
}

function readRuns({ plan, dir }: Session<Plan>, scenario: Scenario) {
  return runsOf(plan, scenario).flatMap((planned) => {
    const store = runStore(dir, planned.id)
    const run = store.readRun()
    return run ? [{ planned, store, run }] : []
  })
}

const readNewRuns = (session: Session<Plan>, scenario: Scenario) =>
  readRuns(session, scenario).flatMap(({ run }) => (run.status === 'finished' && !run.reused ? run : []))

/** How an earlier run differs from the new ones, if there are any and it does. */
function findDifference(earlier: StoredRun, newRuns: StoredRun[]): string | undefined {
  if (newRuns.length === 0) return undefined
  if (!newRuns.some(({ machine }) => machine === earlier.machine))
    return "the agent's version, the config or the user's own set-up differs"
  const comparable = newRuns.filter(({ own_model }) => own_model === earlier.own_model)
  if (comparable.some(({ model }) => model === earlier.model)) return undefined
  if (comparable.length === 0) return "the skill chooses its own model, so no new run shows the agent's"
  return `the model has moved from ${earlier.model ?? 'an unnamed one'} to ${comparable[0]?.model ?? 'an unnamed one'}`
}

async function adopt({ planned, candidate, isGraded: keepsGrade }: Choice, { plan, dir }: Session<Plan>) {
  const { run_id, id, created_at, run, grade } = candidate
  const store = runStore(dir, planned.id)
  removeTree(store.dir)
  // run.json marks a run as done, so it is written last.
  const isRecord = (file: string) => [`${candidate.dir}/run.json`, `${candidate.dir}/grade.json`].includes(file)
  await cp(candidate.dir, store.dir, { recursive: true, filter: (file) => !isRecord(file) })
  // The phases are those of the skill as it was then.
  if (keepsGrade) store.writeGrade({ ...grade, grading: plan.grading, phases: [], cost_usd: 0, cost_known: true })
  const graded = keepsGrade ? 'with the grade from then' : "and had a new grade by today's criteria"
  const origin = `came from an eval of ${created_at.slice(0, 10)} with the same inputs, ${graded}`
  const notes = [...run.notes, origin, ...(run.model === null ? [MODEL_UNKNOWN] : [])]
  store.writeRun({ ...run, notes, reused: { run_id, id, created_at } })
}

/** A `runRounds` for one eval of a suite. */
export function withReuse({ root, inputs, fresh, findOwnMachine, note }: ReuseOptions): typeof runRounds {
  const turnedDown = new Set<string>()

  async function adoptRuns(session: Session<Plan>, isDue: (planned: PlannedRun) => boolean, ctx: Context) {
    const { plan, dir } = session
    const machine = await findOwnMachine(session)
    const stored = plan.scenarios.flatMap((scenario) => readRuns(session, scenario))
    const newRuns = new Map(plan.scenarios.map((scenario) => [scenario, readNewRuns(session, scenario)]))
    const done = new Set(stored.map(({ planned }) => planned.id))
    const wishes = {
      isOpen: (planned: PlannedRun) => isDue(planned) && !done.has(planned.id),
      isAlike: (run: StoredRun, scenario: Scenario) =>
        run.machine === (machine ?? run.machine) && !findDifference(run, newRuns.get(scenario) ?? []),
      taken: new Set([...turnedDown, ...stored.flatMap(({ run }) => (run.reused ? nameOf(run.reused) : []))]),
      answers: readAnswers(dir),
    }
    const choices = chooseRuns({ root, plan, inputs }, wishes, ctx)
    if (choices.some(({ candidate }) => candidate.answers.length > 0)) writeAnswers(dir, wishes.answers)
    for (const choice of choices) await adopt(choice, session)
  }

  /** Takes out the reused runs that do not hold, and says whether there were any. */
  function dropUnfit(session: Session<Plan>): boolean {
    const before = turnedDown.size
    for (const scenario of session.plan.scenarios) {
      const newRuns = readNewRuns(session, scenario)
      for (const { run, store } of readRuns(session, scenario)) {
        if (!run.reused) continue
        const hasNoGrade = store.readGrade()?.error ? "they could not be graded by today's criteria" : undefined
        const why = findDifference(run, newRuns) ?? hasNoGrade
        if (!why) continue
        note(`Earlier runs were not reused after all, since ${why}.`)
        turnedDown.add(nameOf(run.reused))
        removeTree(store.dir)
      }
    }
    return turnedDown.size > before
  }

  /** `earlier` are the runs that were finished before, perhaps under other limits. */
  async function keepNewRuns(session: Session<Plan>, earlier: Set<string>): Promise<void> {
    const { plan, dir } = session
    const { run_id, created_at } = plan
    for (const scenario of plan.scenarios) {
      const hashes = inputs.find((one) => one.scenario === scenario.id)
      const answers = readAnswers(dir).filter((answer) => answer.scenario === scenario.id)
      for (const { planned, run, store } of readRuns(session, scenario)) {
        const { id, arm } = planned
        const isNew = run.status === 'finished' && !run.reused && !earlier.has(id)
        if (!hashes || !isNew || !isGraded(store.readCurrentGrade(plan), scenario)) continue
        const usedHistory = store.readRecord().transcript.some((entry) => READS_HISTORY.test(inputText(entry)))
        const commit = (usedHistory && plan.source?.ref) || null
        const criteria = hashCriteria(scenario, plan)
        const kept = { format_version: 1, run_id, id, created_at, criteria, commit, answers } as const
        await keepRun(root, keyOf(hashes[arm], plan), kept, store.dir)
      }
    }
  }

  return async (session, input, ctx, numbers = { first: 1, last: Infinity }) => {
    if (input.regrade) return runRounds(session, input, ctx, numbers)
    const isFinished = ({ id }: PlannedRun) => runStore(session.dir, id).readRun()?.status === 'finished'
    const earlier = new Set(session.plan.jobs.filter(isFinished).map(({ id }) => id))
    session.settings.recordsMachine = true
    try {
      let due = numbers
      do {
        if (!fresh) await adoptRuns(session, ({ number }) => number <= numbers.last, ctx)
        await runRounds(session, input, ctx, due)
        // What is dropped may be of an earlier round.
        due = { ...numbers, first: 1 }
      } while (dropUnfit(session))
    } finally {
      // Work that stops short is reported too.
      dropUnfit(session)
      await keepNewRuns(session, earlier).catch((error: unknown) =>
        warnOnce(`Runs could not be kept for reuse: ${messageOf(error)}`),
      )
    }
  }
}
