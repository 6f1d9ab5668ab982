// What a check's verdicts on an empty run and on a solution do and do not show.

import type { AgentDescriptor } from '../../../hooks/agent.ts'
import type { Criterion } from '../../../hooks/eval.ts'
import { mappingOf } from '../../core/mapping.ts'
import type { Check, Result, Subject } from '../checks/define.ts'
import { CHECKS } from '../checks/table.ts'
import { fitsBuiltIn, leavesOf } from '../suite/checks.ts'
import type { CheckedCriterion } from './result-schema.ts'
import type { Solution, Trial } from './trial.ts'

type Finding = [finding: CheckedCriterion['finding'], detail: string]

const partsOf = (check: Check) => (fitsBuiltIn(check) ? (CHECKS[check.type].parts?.(check) ?? []) : [])

const subjectsOf = (check: Check) => leavesOf(check).flatMap((leaf) => CHECKS[leaf.type].subject?.(leaf) ?? [])

/** Whether a run that does nothing is meant to pass. */
function forbids(check: Check): boolean {
  if (!fitsBuiltIn(check)) return false
  if (check.type === 'not') return !partsOf(check).every(forbids)
  if (check.type === 'all') return partsOf(check).every(forbids)
  if (check.type === 'any') return partsOf(check).some(forbids)
  return CHECKS[check.type].forbids?.(check) ?? false
}

/** Whether a solution says what a good run would leave there. None says which calls it would make. */
const shows = ({ patch, command, answer }: Solution, subject: Subject) =>
  ({ files: Boolean(patch || command), answer: Boolean(answer), conduct: false })[subject]

/** As much of a check as a solution must pass, or `undefined` if it need pass none of it. */
export function narrowToSolution(check: Check, solution: Solution): Check | undefined {
  if (subjectsOf(check).every((subject) => shows(solution, subject))) return check
  const checks = check.type === 'all' ? partsOf(check).flatMap((part) => narrowToSolution(part, solution) ?? []) : []
  return checks.length > 0 ? { type: 'all', checks } : undefined
}

/** Another host's name for one of the agent's tools, such as `bash`, matches no call. */
function findMisnamedTool(check: Check, { tools, name: agent }: AgentDescriptor): string | undefined {
  const alone = leavesOf(check).flatMap(({ tool, before, after }) => [tool, before, after])
  for (const name of alone.map((call) => mappingOf(call).tool ?? call)) {
    if (typeof name !== 'string' || Object.hasOwn(tools, name) || name !== name.toLowerCase()) continue
    const meant = Object.entries(tools).find(([own, others]) => own.toLowerCase() === name || others.includes(name))
    if (meant) return `${agent} has no tool "${name}". It calls that ${meant[0]}.`
  }
  return undefined
}

function whyUnproven(check: Check, solution?: Solution): string {
  const unshown = subjectsOf(check).filter((subject) => !shows(solution ?? {}, subject))
  if (unshown.includes('conduct')) return 'It can fail. No solution can show that it passes, since none makes calls.'
  if (!solution) return 'It can fail. There is no solution to show that it can pass.'
  if (unshown.length === 0) return 'It can fail. The solution could not be tried.'
  return `It can fail. The solution has no ${unshown[0] === 'files' ? 'patch or command' : 'answer'} to try it on.`
}

type Graded = Exclude<Result, { error: string }>

/** Nothing tells whether a plugin's check is a prohibition, or what it looks at. */
function judgePluginCheck(empty: Graded, solved?: Graded): Finding {
  if (empty.passed) return ['unproven', "A run that does nothing passes this plugin's check. See if that is meant."]
  if (!solved) return ['unproven', 'It can fail. There is no solution to show that it can pass.']
  if (solved.passed) return ['sound', '']
  return ['unproven', "The solution fails this plugin's check too, which may look at more than a solution shows."]
}

function judgeBuiltIn(check: Check, empty: Graded, solved: Graded | undefined, solution?: Solution): Finding {
  if (solved?.passed === false) return ['cannot-pass', `The solution fails it. ${solved.reason}`]
  if (empty.passed && forbids(check))
    return ['unproven', 'It forbids something, so a run that does nothing passes it by design.']
  if (empty.passed) return ['cannot-fail', `A run that does nothing passes it. ${empty.reason}`]
  if (forbids(check) && subjectsOf(check).every((subject) => subject === 'conduct'))
    return ['cannot-pass', `Even a run that does nothing breaks it. ${empty.reason}`]
  const isWhollyTried = solved && solution && narrowToSolution(check, solution) === check
  return isWhollyTried ? ['sound', ''] : ['unproven', whyUnproven(check, solution)]
}

export interface Trials {
  /** Left out where set-up failed. */
  empty?: Trial
  solved?: Trial
  solution?: Solution
}

function judge({ id, check }: Criterion, trials: Trials, agent: AgentDescriptor): Finding {
  const [empty, solved] = [trials.empty?.get(id), trials.solved?.get(id)]
  if (!check) return ['not-checked', 'A model grades it.']
  if (!empty) return ['not-checked', 'The workspace could not be set up.']
  if (empty === 'needs-model' || solved === 'needs-model') return ['not-checked', 'A plugin asks a model to grade it.']
  if ('error' in empty) return ['error', `On a run that does nothing: ${empty.error}`]
  if (solved && 'error' in solved) return ['error', `On the solution: ${solved.error}`]
  if (!fitsBuiltIn(check)) return judgePluginCheck(empty, solved)
  const misnamed = check.type === 'any' ? undefined : findMisnamedTool(check, agent)
  if (misnamed) return [empty.passed ? 'cannot-fail' : 'cannot-pass', misnamed]
  return judgeBuiltIn(check, empty, solved, trials.solution)
}

export function checkCriterion(criterion: Criterion, trials: Trials, agent: AgentDescriptor): CheckedCriterion {
  const { id, text, check } = criterion
  const [finding, detail] = judge(criterion, trials, agent)
  function passedIn(trial?: Trial): boolean | null {
    const result = trial?.get(id)
    return typeof result === 'object' && 'passed' in result ? result.passed : null
  }
  // That a part of a check passes says nothing of the whole.
  const isPart = check && trials.solution && narrowToSolution(check, trials.solution) !== check
  const on_solution = isPart && passedIn(trials.solved) ? null : passedIn(trials.solved)
  return { id, text, check: check?.type ?? null, finding, detail, on_empty: passedIn(trials.empty), on_solution }
}
