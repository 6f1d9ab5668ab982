// The overall result of an eval, from its scenarios' results: rates, the verdict, caveats and advice.

import type { Arm, ArmResult, Rounds, RunResult, ScenarioResult, Summary } from '../../../hooks/results-schema.ts'
import { tokensOf } from '../../core/agent/usage.ts'
import { unique } from '../../core/lists.ts'
import { plural } from '../../core/text/text.ts'
import type { Cost } from '../../runs/cost.ts'
import { mean, passRate } from '../../runs/statistics.ts'
import { ONE_LOOK } from '../statistics/compare.ts'
import { pocockBound } from '../statistics/sequential.ts'
import { listAmbiguities, listIssues, recommend } from './advice.ts'
import { findCaveats } from './caveats.ts'
import { listNotCompared, withhold } from './comparisons.ts'
import { whyNoVerdict } from './fairness.ts'
import { markLosses } from './losses.ts'
import { ARMS, countLoads, countPending, runsIn, scoresOf } from './runs.ts'
import { decideVerdict, describeRegressions, examine } from './verdict.ts'

/** What a summary needs beside the scenarios' results. */
export interface Setting {
  threshold: number
  require?: 'helps'
  rounds?: Rounds
  /** What stopped the eval, if it did not run to its end. */
  unfinished?: string
  skipped: string[]
  /** Such as "1 of 4", if these are the results of one shard. */
  shard?: string
  /** What the graders said of the skill. */
  issues: string[]
  ambiguities: string[]
  cost: Required<Cost>
}

function armResult(scenarios: ScenarioResult[], arm: Arm): ArmResult {
  const runs = runsIn(scenarios, arm)
  const graded = runs.filter(({ status }) => status === 'graded')
  const average = (of: (run: RunResult) => number) => (graded.length > 0 ? mean(graded.map(of)) : null)
  const isCostKnown = graded.every(({ usage }) => usage.cost_known !== false)
  const { rate = null, low = null, high = null } = passRate(scoresOf(scenarios, arm)) ?? {}
  return {
    arm,
    runs: runs.length,
    graded: graded.length,
    pass_rate: rate,
    low,
    high,
    mean_tokens: average(({ usage }) => tokensOf(usage)),
    mean_cost_usd: isCostKnown ? average(({ usage }) => usage.cost_usd) : null,
    mean_seconds: average(({ usage }) => usage.duration_ms / 1000),
  }
}

const asSentence = (clause: string) => `${clause.replace(/^the /, 'The ')}.`

/** The summary, and the scenarios with the diagnoses that take the whole eval to find. */
export function summarise(
  given: ScenarioResult[],
  setting: Setting,
): { scenarios: ScenarioResult[]; summary: Summary } {
  const { threshold, require, rounds, skipped } = setting
  const gate = { threshold, bound: rounds ? pocockBound(rounds.max_rounds) : ONE_LOOK }
  const unfair = whyNoVerdict(given, setting.unfinished)
  const found = examine(given, gate)
  const regressions = countPending(given) > 0 ? [] : found.regressions
  const findings = unfair ? { ...found, comparisons: found.comparisons.map(withhold), regressions } : found
  const { comparisons } = findings
  const { verdict, reason } = unfair ? { verdict: null, reason: unfair } : decideVerdict(given, findings, gate)

  const baseline = comparisons.find(({ against }) => against === 'baseline')
  const met = baseline?.effect === require
  const reasons = [reason]
  if (verdict === 'Ready' && require && !met) reasons.push(`So --require ${require} is not met.`)
  if (skipped.length > 0) reasons.push(`This leaves out ${plural(skipped.length, 'skipped part')} of the suite.`)
  if (setting.shard) reasons.push(`This is only shard ${setting.shard}.`)

  const scenarios = markLosses(given, findings.regressions)
  const summary = {
    verdict,
    reason: reasons.join(' '),
    threshold,
    pass_rate: findings.rate,
    arms: ARMS.map((arm) => armResult(scenarios, arm)).filter(({ runs }) => runs > 0),
    comparisons,
    regressions: describeRegressions(findings).map(asSentence),
    not_compared: listNotCompared(scenarios),
    skipped,
    caveats: findCaveats(scenarios, baseline !== undefined),
    issues: [...listIssues(scenarios), ...unique(setting.issues)],
    ambiguities: [...listAmbiguities(scenarios), ...unique(setting.ambiguities)],
    recommendations: recommend(scenarios, rounds?.stopped === 'too-small' ? [] : comparisons),
    ...setting.cost,
    loads: countLoads(scenarios),
    require: require && { effect: require, met },
    until_clear: rounds,
  }
  return { scenarios, summary }
}
