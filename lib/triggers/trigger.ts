import type { Context, Outcome } from '../core/context.ts'
import { runExperiment } from '../runs/life-cycle.ts'
import { scoreDescription } from './dispatch.ts'
import { defineTriggerExperiment, type TriggerInput, type TriggerMethod } from './experiment.ts'
import { scoreText } from './score.ts'

/** Measures how often an agent loads a skill when it should, and when it should not. */
export async function testTriggers(input: TriggerInput, ctx: Context): Promise<Outcome> {
  const method: TriggerMethod = {
    folder: 'triggers',
    rounds: 0,
    countRuns: ({ queries, runs }) => queries.length * runs,
    async measure(run) {
      const score = await scoreDescription(run.plan.description, run.plan.queries, run, ctx)
      return { fields: score, text: scoreText(score), failed: score.summary.passed < score.summary.total }
    },
  }
  return runExperiment(await defineTriggerExperiment(method, input, ctx), input, ctx)
}
