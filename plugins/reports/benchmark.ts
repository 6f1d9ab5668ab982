import type { EvalResults, RunResult, ScenarioResult } from '../../hooks/results-schema.ts'
import { tokensOf } from '../../lib/core/agent/usage.ts'
import { comparisonLines, evidenceText, reviewLines } from '../../lib/evals/results/wording.ts'
import { mean } from '../../lib/runs/statistics.ts'

const CONFIGURATIONS = { skill: 'with_skill', baseline: 'without_skill', previous: 'old_skill' }

/** Each measure, with the digits that its difference is given to. */
const MEASURES = { pass_rate: 2, time_seconds: 1, tokens: 0 }

type Measure = keyof typeof MEASURES
type BenchmarkRun = ReturnType<typeof describeRun>

function describeValues(values: number[]) {
  const centre = mean(values)
  const squares = values.reduce((sum, value) => sum + (value - centre) ** 2, 0)
  return {
    mean: centre,
    stddev: Math.sqrt(squares / Math.max(1, values.length - 1)),
    min: Math.min(...values),
    max: Math.max(...values),
  }
}

const byMeasure = <T>(figureOf: (measure: Measure) => T) =>
  Object.fromEntries((Object.keys(MEASURES) as Measure[]).map((measure) => [measure, figureOf(measure)]))

function describeRun(run: RunResult, { name, criteria }: ScenarioResult, id: number | undefined) {
  const { arm, label, score, verdicts, usage, tool_calls } = run
  const passed = verdicts.filter((verdict) => verdict.passed).length
  return {
    eval_id: id,
    eval_name: name,
    configuration: CONFIGURATIONS[arm],
    run_number: Number(/\d+/.exec(label)?.[0] ?? 1),
    result: {
      pass_rate: score ?? 0,
      passed,
      failed: verdicts.length - passed,
      total: verdicts.length,
      time_seconds: usage.duration_ms / 1000,
      tokens: tokensOf(usage),
      tool_calls,
      errors: 0,
    },
    expectations: verdicts.map((verdict) => ({
      text: criteria.find((criterion) => criterion.id === verdict.criterion)?.text,
      passed: verdict.passed,
      evidence: evidenceText(verdict),
    })),
    notes: [],
  }
}

/** The figures of each configuration that has a run, and how far the skill's are from the next one's. */
function summariseRuns(runs: BenchmarkRun[]): Record<string, object> {
  const valuesOf = (configuration: string, measure: Measure) =>
    runs.filter((run) => run.configuration === configuration).map(({ result }) => result[measure])
  const present = Object.values(CONFIGURATIONS).filter((one) => runs.some((run) => run.configuration === one))
  const summary: Record<string, object> = {}
  for (const configuration of present)
    summary[configuration] = byMeasure((measure) => describeValues(valuesOf(configuration, measure)))
  const [first, second] = present
  if (first !== CONFIGURATIONS.skill || !second) return summary
  summary.delta = byMeasure((measure) => {
    const difference = mean(valuesOf(first, measure)) - mean(valuesOf(second, measure))
    return `${difference < 0 ? '' : '+'}${difference.toFixed(MEASURES[measure])}`
  })
  return summary
}

/** The results in skill-creator's format. It has no place for an error, so only graded runs are in it. */
export function benchmarkOf({ skill, created_at, models, scenarios, summary }: EvalResults) {
  // Scenarios from an evals.json keep the numbers that they have there.
  const isNumbered = scenarios.every(({ id }) => /^eval-\d+$/.test(id))
  const ids = scenarios.map(({ id }, at) => (isNumbered ? Number(id.slice('eval-'.length)) : at + 1))
  const runs = scenarios.flatMap((scenario, at) =>
    scenario.runs.filter(({ status }) => status === 'graded').map((run) => describeRun(run, scenario, ids[at])),
  )
  return {
    metadata: {
      skill_name: skill.name,
      skill_path: skill.path,
      executor_model: models.join(', '),
      analyzer_model: '',
      timestamp: created_at,
      evals_run: ids,
      runs_per_configuration: Math.max(0, ...runs.map(({ run_number }) => run_number)),
    },
    runs,
    run_summary: summariseRuns(runs),
    notes: [
      summary.reason,
      ...comparisonLines(summary),
      ...reviewLines(summary),
      ...summary.caveats,
      ...(summary.skipped ?? []),
    ],
  }
}
