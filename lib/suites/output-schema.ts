import type { FromSchema } from 'json-schema-to-ts'
import { count, having, listOf, orNull, problemShape, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { suiteShape } from '../../hooks/suite-schema.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { suiteCheckShape } from '../evals/check-suite/result-schema.ts'
import { reportPathsShape } from '../evals/output-schema.ts'

const amounts = shape({
  runs: { ...count, description: 'The agent runs to start. With --until-clear, the most that it takes.' },
  graders: count,
  reused: { ...count, description: 'Earlier runs that stand in for more. Each is made anew if the model has moved.' },
})

const plannedEval = shape({
  skill: text,
  agent: text,
  model: textOrNull,
  scenarios: count,
  ...amounts.properties,
  commands: { ...listOf(text), description: 'Those that its scenarios run.' },
  skipped: listOf(text),
})

const plan = shape({
  ...amounts.properties,
  evals: listOf(plannedEval),
  not_run: listOf(shape({ skill: text, reason: text })),
})

const check = shape({ skill: text, suite_check: orNull(suiteCheckShape), error: orNull(problemShape) })

export type EvalOutline = FromSchema<typeof plannedEval>
export type SuiteOutline = FromSchema<typeof plan>

export const suiteOutput = outputSchema(
  'skill-writer',
  'suite',
  having(
    {
      run_id: textOrNull,
      run_dir: textOrNull,
      plan: orNull(plan),
      reports: reportPathsShape,
      suite: orNull(suiteShape),
    },
    { suite_checks: { ...listOf(check), description: 'With --check-suite.' } },
  ),
)

export const NOTHING_RUN = { run_id: null, run_dir: null, plan: null, reports: {}, suite: null }
