import type { Criterion } from '../../../hooks/eval.ts'
import type { Arm, CriterionResult, RunResult, ScenarioResult, VerdictResult } from '../../../hooks/results-schema.ts'
import { totalUsage } from '../../core/agent/usage.ts'
import type { PlannedRun, Scenario, StoredGrade, StoredRun } from '../plan-schema.ts'
import { MAX_SAVED_FILES } from '../run/changes.ts'
import { isGraded } from '../run/grading.ts'
import { isAboutLoading } from './loading-criteria.ts'
import { ARMS, countUnproven, passesOf } from './runs.ts'

export interface RunState {
  planned: PlannedRun
  run?: StoredRun
  /** Absent if it is from before a regrade. */
  grade?: Omit<StoredGrade, 'verdicts'> & { verdicts: VerdictResult[] }
}

const LABELS: Record<Arm, string> = { skill: 'Runner', previous: 'Previous', baseline: 'Baseline' }

function statusOf({ run, grade }: RunState, scenario: Scenario): Pick<RunResult, 'status' | 'detail'> {
  if (!run || run.status === 'waiting') return { status: 'pending', detail: 'It has not finished yet' }
  if (run.status !== 'finished') return { status: run.status, detail: run.detail }
  if (isGraded(grade, scenario)) return { status: 'graded', detail: '' }
  return grade?.error
    ? { status: 'error', detail: grade.error }
    : { status: 'pending', detail: 'It has not been graded yet' }
}

function scoreOf({ verdicts }: StoredGrade, criteria: Criterion[]): number {
  const weigh = (some: Criterion[]) => some.reduce((sum, { weight }) => sum + weight, 0)
  const passed = criteria.filter(({ id }) => verdicts.find(({ criterion }) => criterion === id)?.passed)
  return weigh(passed) / weigh(criteria)
}

function runResult(state: RunState, scenario: Scenario, alone: boolean): RunResult {
  const { planned, run, grade } = state
  const { status, detail } = statusOf(state, scenario)
  const graded = status === 'graded' ? grade : undefined
  return {
    id: planned.id,
    arm: planned.arm,
    label: alone && planned.arm !== 'skill' ? LABELS[planned.arm] : `${LABELS[planned.arm]} ${planned.number}`,
    status,
    detail,
    score: graded ? scoreOf(graded, scenario.criteria) : null,
    verdicts: graded?.verdicts.toSorted((a, b) => Number(a.criterion) - Number(b.criterion)) ?? [],
    phases: graded?.phases ?? [],
    references_read: run?.references_read ?? [],
    files: run?.files.slice(0, MAX_SAVED_FILES) ?? [],
    tool_calls: run?.tool_calls ?? 0,
    notes: [...(run?.notes ?? []), ...(graded?.notes ?? [])],
    model: run?.model ?? null,
    usage: run?.usage ?? totalUsage([]),
    workspace: run?.workspace,
    loading: run?.loading,
    own_model: run?.own_model,
    user_setup: run?.user_setup,
    skills_known: run?.skills_known,
    machine: run?.machine,
    worker: run?.worker,
    sandbox: run?.sandbox,
    reused: run?.reused,
  }
}

export function diagnose(withSkill: boolean[], without: boolean[]): CriterionResult['diagnosis'] {
  if (withSkill.length === 0 || without.length === 0) return 'unknown'
  if (!without.includes(true)) return withSkill.includes(true) ? 'adds-value' : 'unrealistic'
  if (!withSkill.includes(true)) return 'may-harm'
  return [...withSkill, ...without].includes(false) ? 'mixed' : 'too-easy'
}

export function scenarioResult(scenario: Scenario, states: RunState[]): ScenarioResult {
  const runs = ARMS.flatMap((arm) => {
    const own = states.filter(({ planned }) => planned.arm === arm)
    return own.map((state) => runResult(state, scenario, own.length === 1))
  })
  const isUnproven = countUnproven([{ runs }]) > 0
  const criteria = scenario.criteria.map((criterion) => {
    const { id, text, type, weight } = criterion
    const withSkill = passesOf(runs, 'skill', id)
    const about_loading = isAboutLoading(criterion)
    const diagnosis = diagnose(withSkill, about_loading || isUnproven ? [] : passesOf(runs, 'baseline', id))
    return {
      id,
      text,
      type,
      weight,
      diagnosis,
      diverged: new Set(withSkill).size > 1,
      ...(about_loading && { about_loading }),
    }
  })
  const { id, name, type, task } = scenario
  return {
    id,
    name,
    type,
    prompt: task.prompt,
    criteria,
    runs,
    ...(task.should_load === false && { should_load: false }),
  }
}
