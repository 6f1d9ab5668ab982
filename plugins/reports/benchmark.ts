import type { EvalResults } from '../../hooks/results-schema.ts'
import { tokensOf } from '../../lib/core/agent/usage.ts'
import { comparisonText, evidenceText } from '../../lib/evals/results/wording.ts'
import { mean } from '../../lib/runs/statistics.ts'

const CONFIGURATIONS = { skill: 'with_skill', baseline: 'without_skill', previous: 'old_skill' }
const MEASURES = { pass_rate: 2, time_seconds: 1, tokens: 0 }

type Measure = keyof typeof MEASURES

function describe(values: number[]) {
  const centre = mean(values)
  const squares = values.reduce((sum, value) => sum + (value - centre) ** 2, 0)
  return {
    mean: centre,
    stddev: Math.sqrt(squares / Math.max(1, values.length - 1)),
    min: Math.min(...values),
    max: Math.max(...values),
  }
}

/** The results in skill-creator's format. It has no place for an error, so only graded runs are in it. */
export function benchmarkOf({ skill, created_at, models, scenarios, summary }: EvalResults) {
  const ids = scenarios.map(({ id }, at) =>
    scenarios.every((one) => /^eval-\d+$/.test(one.id)) ? Number(id.slice(5)) : at + 1,
  )
  const runs = scenarios.flatMap(({ name, criteria, runs: all }, at) =>
    all
      .filter(({ status }) => status === 'graded')
      .map(({ arm, label, score, verdicts, usage, tool_calls }) => {
        const passed = verdicts.filter((verdict) => verdict.passed).length
        const counts = { passed, failed: verdicts.length - passed, total: verdicts.length }
        return {
          eval_id: ids[at],
          eval_name: name,
          configuration: CONFIGURATIONS[arm],
          run_number: Number(/\d+/.exec(label)?.[0] ?? 1),
          result: {
            pass_rate: score ?? 0,
            ...counts,
            time_seconds: usage.duration_ms / 1000,
            tokens: tokensOf(usage),
            tool_calls,
            errors: 0,
          },
          expectations: verdicts.map((verdict) => ({
            text: criteria.find(({ id }) => id === verdict.criterion)?.text,
            passed: verdict.passed,
            evidence: evidenceText(verdict),
          })),
          notes: [],
        }
      }),
  )
  const valuesOf = (configuration: string, measure: Measure) =>
    runs.filter((run) => run.configuration === configuration).map(({ result }) => result[measure])
  const byMeasure = <T>(of: (measure: Measure) => T) =>
    Object.fromEntries((Object.keys(MEASURES) as Measure[]).map((measure) => [measure, of(measure)]))
  const present = Object.values(CONFIGURATIONS).filter((configuration) => valuesOf(configuration, 'tokens').length > 0)
  const [ours, other] = present
  const delta = (measure: Measure) => {
    const difference = mean(valuesOf(CONFIGURATIONS.skill, measure)) - mean(valuesOf(other ?? '', measure))
    return `${difference < 0 ? '' : '+'}${difference.toFixed(MEASURES[measure])}`
  }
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
    run_summary: {
      ...Object.fromEntries(
        present.map((configuration) => [
          configuration,
          byMeasure((measure) => describe(valuesOf(configuration, measure))),
        ]),
      ),
      ...(ours === CONFIGURATIONS.skill && other && { delta: byMeasure(delta) }),
    },
    notes: [summary.reason, ...summary.comparisons.map(comparisonText), ...summary.caveats],
  }
}
