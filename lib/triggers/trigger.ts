import type { Context, Outcome } from '../core/context.ts'
import { type Experiment, runExperiment, type TriggerInput } from './bench.ts'
import { scoreText } from './score.ts'
import { measure } from './trials.ts'

/** Measures how often an agent loads a skill when it should, and when it should not. */
export function testTriggers(input: TriggerInput, ctx: Context): Promise<Outcome> {
  const experiment: Experiment = {
    folder: 'triggers',
    rounds: 0,
    runsFor: ({ queries, runs }) => queries.length * runs,
    async conduct(bench) {
      const score = await measure(bench.plan.queries, bench.plan.description, bench, ctx)
      return { fields: score, text: scoreText(score), failed: score.summary.passed < score.summary.total }
    },
  }
  return runExperiment(experiment, input, ctx)
}
