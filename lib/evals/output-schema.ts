import type { FromSchema } from 'json-schema-to-ts'
import {
  agentsShape,
  armShape,
  conditionsShape,
  type ScenarioResult,
  type Summary,
  scenarioResultShape,
  summaryShape,
} from '../../hooks/results-schema.ts'
import { count, having, listOf, numberOrNull, orNull, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { suiteShape } from '../../hooks/suite-schema.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { suiteCheckShape } from './check-suite/result-schema.ts'

const plan = shape({
  skill: text,
  repo: { ...textOrNull, description: 'null: each run gets an empty repository.' },
  scenarios: listOf(
    shape({ id: text, name: text, source: text, model: textOrNull, criteria: count, commands: listOf(text) }),
  ),
  arms: listOf(shape({ arm: armShape, runs: count })),
  runs: count,
  graders: count,
  max_rounds: {
    ...numberOrNull,
    description: 'With --until-clear; the runs and graders are then the most that it takes.',
  },
  skipped: { ...listOf(text), description: 'The parts of the suite that will not be run or graded.' },
  conditions: conditionsShape,
  agents: agentsShape,
  user_setup: { ...listOf(text), description: "What the runs will have of the user's own set-up." },
})

export const reportPathsShape = {
  type: 'object',
  additionalProperties: text,
  description: "markdown, json, html, junit, benchmark, a suite's summary, and any of a plugin.",
} as const

const head = shape({
  run_id: textOrNull,
  run_dir: textOrNull,
  plan: orNull(plan),
  reports: reportPathsShape,
})

const fields = shape({ ...head.properties, scenarios: listOf(scenarioResultShape), summary: orNull(summaryShape) })

export type PlanFields = FromSchema<typeof plan>
export type EvalFields = FromSchema<typeof head> & { scenarios: ScenarioResult[]; summary: Summary | null }

export const NOTHING_RUN: EvalFields = {
  run_id: null,
  run_dir: null,
  plan: null,
  reports: {},
  scenarios: [],
  summary: null,
}

export const evalOutput = outputSchema(
  'skill-writer',
  'eval',
  having(fields.properties, { suite_check: suiteCheckShape }),
)
export const reportOutput = outputSchema(
  'skill-writer',
  'report',
  having(fields.properties, {
    suite: { ...suiteShape, description: 'For a suite, whose evals have no results at the top.' },
  }),
)
