// Works out a suite's results from its stored evals.

import type { Secrets } from '../../hooks/plugin.ts'
import type { SuiteEval, SuiteResults, SuiteSkill } from '../../hooks/suite-schema.ts'
import { describeError, type Problem, UserError } from '../core/errors.ts'
import { groupBy } from '../core/lookups.ts'
import { readRecord } from '../core/store/records.ts'
import { plural } from '../core/text/text.ts'
import { readRequire } from '../evals/plan.ts'
import { type Plan, planFormat } from '../evals/plan-schema.ts'
import { readResults, type StoredEval, storedEval } from '../evals/results/read.ts'
import { countPending } from '../evals/results/runs.ts'
import { passesGate } from '../evals/results/wording.ts'
import { totalCost } from '../runs/cost.ts'
import { sum } from '../runs/statistics.ts'
import { planFileOf } from '../runs/store.ts'
import { countFindings } from '../skills/check/findings-text.ts'
import type { PlannedEval, PlannedSkill, SuitePlan } from './plan-schema.ts'
import { evalDirOf } from './store.ts'
import { describeColumn, isFailing } from './wording.ts'

/** A suite, or the shards of one, and the gates that `report` sets in place of the stored ones. */
export interface SuiteToReport {
  plan: SuitePlan
  /** The folder of results that holds a skill's evals. */
  rootOf(skill: PlannedSkill): string
  gates?: Partial<Pick<Plan, 'threshold' | 'require'>>
  /** Every shard should be here, so a skill that is left to another one is missing. */
  isMerged?: boolean
}

export function readEval(dir: string, gates: SuiteToReport['gates'] = {}): StoredEval {
  const plan = readRecord(planFileOf(dir), planFormat) as Plan | undefined
  if (!plan)
    throw new UserError('eval.missing', `The eval ${dir} is gone`, { hint: 'Restore it, or run the suite anew.' })
  return storedEval({
    dir,
    plan: { ...plan, ...readRequire(gates, plan.jobs), threshold: gates.threshold ?? plan.threshold },
  })
}

/** An eval's result, and how many of its runs are still to go. */
function resultOf(planned: PlannedEval, dir: string | null, suite: SuiteToReport, secrets: Secrets) {
  const { agent, model, run_id } = planned
  const head = { agent, model, run_id, run_dir: dir, runs: 0, reused: 0, summary: null }
  function failWith(problem: Problem) {
    const error = secrets.mask(problem)
    return { status: 'error' as const, detail: `${error.message}. ${error.hint}`, error }
  }
  if (dir === null) return { result: { ...head, ...failWith(planned.error as Problem) }, pending: 0 }
  try {
    const { scenarios, summary } = readResults(readEval(dir, suite.gates), secrets)
    const runs = scenarios.flatMap((scenario) => scenario.runs)
    const pending = countPending(scenarios)
    const verdict = passesGate(summary) ? 'passed' : 'failed'
    const result: SuiteEval = {
      ...head,
      status: pending > 0 ? 'unfinished' : verdict,
      detail: `${summary.verdict ?? 'No verdict'}. ${summary.reason}`,
      runs: runs.length,
      reused: runs.filter(({ reused }) => reused).length,
      error: null,
      summary,
      ...(planned.error && failWith(planned.error)),
    }
    return { result, pending: planned.error ? 0 : pending }
  } catch (error) {
    // With no run_id, since a report could not read it either.
    return { result: { ...head, run_id: null, ...failWith(describeError(error)) }, pending: 0 }
  }
}

const STALE = 'It is not as it was when this suite was planned, so its runs say nothing of it. Start a new suite.'

const NOT_RUN = {
  blocked: 'failed',
  'no-scenarios': 'no-scenarios',
  unchanged: 'unchanged',
  'not-selected': 'left-out',
  'other-shard': 'left-out',
} as const

function judge(skill: PlannedSkill, evals: SuiteEval[], suite: SuiteToReport): Pick<SuiteSkill, 'status' | 'detail'> {
  const { errors, warnings } = countFindings(skill.findings)
  const faults = [
    errors > 0 && plural(errors, 'error'),
    suite.plan.strict && warnings > 0 && plural(warnings, 'warning'),
  ]
  const invalid = faults.some(Boolean) ? `Validation found ${faults.filter(Boolean).join(' and ')}. ` : ''
  const judged = (status: SuiteSkill['status'], detail: string) => ({
    status: invalid ? ('failed' as const) : status,
    detail: invalid + detail,
  })
  if (skill.is_stale || skill.state === 'added') return judged('unfinished', STALE)
  if (skill.state === 'other-shard' && suite.isMerged)
    return judged('unfinished', `${skill.detail} That one is missing.`)
  if (skill.state !== 'planned') return judged(NOT_RUN[skill.state], skill.detail)
  const failed = evals.find(({ status }) => status === 'failed' || status === 'error')
  const telling = failed ?? evals.find(({ status }) => status === 'unfinished')
  if (!telling)
    return judged('passed', evals.length === 1 ? (evals[0]?.detail ?? '') : 'Ready on every agent and model.')
  const where = evals.length > 1 ? `On ${describeColumn(telling)}: ` : ''
  return judged(failed ? 'failed' : 'unfinished', where + telling.detail)
}

const COUNTED: Record<SuiteSkill['status'], string> = {
  failed: 'failed',
  unfinished: 'not finished',
  passed: 'passed',
  'no-scenarios': 'with no scenarios',
  unchanged: 'unchanged',
  'left-out': 'left out',
}

function explain(skills: SuiteSkill[], { plan, isMerged }: SuiteToReport): string {
  const groups = groupBy(skills, ({ status }) => status as string)
  const counts = Object.entries(COUNTED).flatMap(([status, words]) =>
    groups.has(status) ? `${groups.get(status)?.length} ${words}` : [],
  )
  return [
    `${plural(skills.length, 'skill')}: ${counts.join(', ')}.`,
    ...(skills.every(({ evals }) => evals.length === 0) ? ['They were only validated: no scenario was run.'] : []),
    ...(plan.shard && !isMerged ? [`This is only shard ${plan.shard.index} of ${plan.shard.count}.`] : []),
  ].join(' ')
}

export function readSuiteResults(suite: SuiteToReport, secrets: Secrets): { results: SuiteResults; pending: number } {
  const { plan, rootOf } = suite
  let pending = 0
  const skills = plan.skills.map((skill): SuiteSkill => {
    const read = skill.evals.map((planned) =>
      resultOf(planned, planned.run_id && evalDirOf(rootOf(skill), skill, planned.run_id), suite, secrets),
    )
    pending += sum(read.map((one) => one.pending))
    const evals = read.map(({ result }) => result)
    const { name, path, place, touched_by } = skill
    const { status, detail } = judge(skill, evals, suite)
    const findings = skill.findings.map((one) => ({
      ...one,
      ...secrets.mask({ message: one.message, hint: one.hint }),
    }))
    return { name, path, place, status, touched_by, ...secrets.mask({ detail, notes: skill.notes }), findings, evals }
  })
  const evals = skills.flatMap((skill) => skill.evals)
  const results: SuiteResults = {
    format_version: 1,
    run_id: plan.run_id,
    created_at: plan.created_at,
    changed: plan.changed,
    passed: !skills.some(isFailing),
    reason: explain(skills, suite),
    notes: plan.notes,
    runs: sum(evals.map(({ runs }) => runs)),
    reused: sum(evals.map(({ reused }) => reused)),
    ...totalCost(evals.flatMap(({ summary }) => summary ?? [])),
    skills,
  }
  return { results, pending }
}
