// Picks the kept runs that may stand in for an eval's baselines and for its runs of the old version.

import type { Context } from '../../core/context.ts'
import { runsOf } from '../../evals/plan.ts'
import type { Answer, Plan, PlannedRun, Scenario, StoredRun } from '../../evals/plan-schema.ts'
import { commandOf } from '../../evals/run/grading.ts'
import type { Inputs } from '../plan-schema.ts'
import { type Candidate, listCandidates, nameOf } from './kept-runs.ts'
import { hashCriteria, keyOf } from './keys.ts'

/** An eval of a suite, as far as reuse goes. */
export interface Reuser {
  root: string
  plan: Plan
  inputs: Inputs[]
}

export interface Choice {
  planned: PlannedRun
  candidate: Candidate
  /** Its grade is by today's criteria. */
  isGraded: boolean
}

interface Wishes {
  /** Whether the eval still needs this run. */
  isOpen(planned: PlannedRun): boolean
  /** Whether a run was made as those of this scenario are made today, as far as that is known. */
  isAlike(run: StoredRun, scenario: Scenario): boolean
  /** The names of the runs that the eval has, or has turned down. Those that are picked are added. */
  taken: Set<string>
  /** What its simulated user has said. What the picked runs were told is added. */
  answers: Answer[]
}

/** A command check needs the workspace as the agent left it, and a masked file would be graded wrongly. */
const canGradeAgain = ({ run }: Candidate, { criteria }: Scenario) =>
  run.files_complete && !criteria.some((criterion) => commandOf(criterion) !== undefined)

/** Every arm must get one answer to one question. */
const contradicts = (said: Answer[], answers: Answer[]) =>
  said.some(({ key, answer }) => answers.some((known) => known.key === key && known.answer !== answer))

export function chooseRuns({ root, plan, inputs }: Reuser, wishes: Wishes, ctx: Context): Choice[] {
  const { isOpen, isAlike, taken, answers } = wishes
  const choices: Choice[] = []
  for (const scenario of plan.scenarios) {
    const hashes = inputs.find((one) => one.scenario === scenario.id)
    const criteria = hashCriteria(scenario, plan)
    const ownAnswers = () => answers.filter((answer) => answer.scenario === scenario.id)
    const fits = (candidate: Candidate) =>
      candidate.run_id !== plan.run_id &&
      !taken.has(nameOf(candidate)) &&
      (candidate.commit === null || candidate.commit === plan.source?.ref) &&
      (candidate.criteria === criteria || canGradeAgain(candidate, scenario)) &&
      !contradicts(candidate.answers, ownAnswers()) &&
      isAlike(candidate.run, scenario)

    for (const arm of ['previous', 'baseline'] as const) {
      const open = runsOf(plan, scenario).filter((planned) => planned.arm === arm && isOpen(planned))
      if (!hashes || open.length === 0) continue
      for (const candidate of listCandidates(root, keyOf(hashes[arm], plan), ctx)) {
        if (!fits(candidate)) continue
        choices.push({ planned: open.shift() as PlannedRun, candidate, isGraded: candidate.criteria === criteria })
        taken.add(nameOf(candidate))
        const added = candidate.answers.filter(({ key }) => !ownAnswers().some((known) => known.key === key))
        answers.push(...added.map((answer) => ({ ...answer, scenario: scenario.id })))
        if (open.length === 0) break
      }
    }
  }
  return choices
}
