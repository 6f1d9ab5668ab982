import type { FromSchema } from 'json-schema-to-ts'
import { count, findingShape, flag, listOf, orNull, problemShape, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'
import { answerShape } from '../evals/plan-schema.ts'
import { stored } from '../runs/plan-schema.ts'

/** It names a folder, so a stored one must not lead anywhere else. */
const folderName = { type: 'string', pattern: '^[^./][^/]*$' } as const

const inputs = shape({ scenario: text, skill: text, previous: text, baseline: text })

const plannedEval = shape({
  agent: text,
  model: textOrNull,
  run_id: { ...orNull(folderName), description: 'null if it could not be planned.' },
  error: orNull(problemShape),
  inputs: { ...listOf(inputs), description: 'For each scenario and arm, the hash of the files that a run gets.' },
})

const skillHead = shape({
  name: text,
  path: text,
  place: text,
  folder: { ...text, description: 'Of its results, beside that of the suites.' },
  state: { enum: ['planned', 'blocked', 'no-scenarios', 'unchanged', 'not-selected', 'other-shard', 'added'] },
  hashes: { ...shape({ files: text, scenarios: text }), description: 'When it was planned. Empty for what it lacked.' },
  is_stale: { ...flag, description: 'It was found changed when the suite was last resumed or regraded.' },
  detail: text,
  touched_by: listOf(text),
  notes: listOf(text),
  findings: listOf(findingShape),
})

const planHead = stored('internal/suite-head.json', {
  run_id: text,
  created_at: text,
  project: { ...text, description: 'The root of the project that it was started in.' },
  commit: textOrNull,
  paths: listOf(text),
  scenarios: { ...textOrNull, description: 'The value of --scenarios.' },
  columns: listOf(shape({ agent: text, model: textOrNull })),
  only: listOf(text),
  changed: textOrNull,
  baseline_ref: textOrNull,
  shard: orNull(shape({ index: count, count })),
  settings: { ...text, description: 'A hash of the flags that say how each eval is run and judged.' },
  strict: flag,
  fresh: flag,
  notes: listOf(text),
})

export const suitePlanSchema = stored('suite-plan.json', {
  ...planHead.properties,
  skills: listOf(shape({ ...skillHead.properties, evals: listOf(plannedEval) })),
})

export const keptRunSchema = stored('suite-kept-run.json', {
  run_id: { ...text, description: 'The eval that made the run.' },
  id: text,
  created_at: text,
  criteria: { ...text, description: 'A hash of what it was graded by.' },
  commit: { ...textOrNull, description: "Set if the run may have read the repository's history." },
  answers: { ...listOf(answerShape), description: 'What the simulated user had said in that scenario.' },
})

export type Inputs = FromSchema<typeof inputs>
export type PlannedEval = FromSchema<typeof plannedEval>
export type PlannedSkill = FromSchema<typeof skillHead> & { evals: PlannedEval[] }
export type SuitePlan = FromSchema<typeof planHead> & { skills: PlannedSkill[] }
export type KeptRun = FromSchema<typeof keptRunSchema>

export const suitePlanFormat = defineFormat<typeof suitePlanSchema, SuitePlan>(suitePlanSchema)
export const keptRunFormat = defineFormat(keptRunSchema)
