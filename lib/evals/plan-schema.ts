import type { FromSchema } from 'json-schema-to-ts'
import type { Criterion } from '../../hooks/eval.ts'
import { armShape, phaseShape, verdictShape } from '../../hooks/results-schema.ts'
import {
  amount,
  changeShape,
  count,
  flag,
  listOf,
  numberOrNull,
  orNull,
  shape,
  text,
  textOrNull,
  usageShape,
} from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'

export const stored = <const Properties extends Record<string, object>>($id: string, properties: Properties) =>
  ({ $id, ...shape({ format_version: { const: 1 }, ...properties }) }) as const

/** All of a scenario that a runner meets. If any of it changes, an old transcript is not one of this scenario. */
const task = shape({
  prompt: text,
  persona: text,
  model: textOrNull,
  inputs: listOf(shape({ from: text, to: text })),
  setup_script: textOrNull,
  env: { type: 'object', additionalProperties: text },
  system_prompt: textOrNull,
  max_turns: numberOrNull,
  timeout_seconds: numberOrNull,
})

const criterion = {
  type: 'object',
  required: ['id', 'text', 'type', 'weight'],
  properties: { id: text, text, type: text, weight: amount, check: { type: 'object', required: ['type'] } },
} as const

const scenarioHead = { id: text, name: text, type: text, source: text, notes: text, runs: numberOrNull, task }
const job = shape({ id: { type: 'string', pattern: '^[0-9a-f]{12}$' }, scenario: text, arm: armShape, number: count })

const planHead = {
  run_id: text,
  created_at: text,
  skill: shape({ name: text, path: text, names: listOf(text), hash: text }),
  baseline_ref: textOrNull,
  source: orNull(shape({ repo: text, ref: text })),
  shard: orNull(shape({ index: count, count })),
  threshold: amount,
  permission_mode: textOrNull,
  allowed_tools: listOf(text),
  timeout_seconds: amount,
  grading: { ...count, description: 'Goes up with each --regrade; a grade from an earlier one is stale.' },
  rubric_paths: { ...listOf(text), description: 'Where the criteria lie, including those of scenarios left out.' },
  jobs: listOf(job),
}

export const planSchema = stored('eval-plan.json', {
  ...planHead,
  scenarios: listOf(shape({ ...scenarioHead, criteria: listOf(criterion) })),
})

export const runSchema = stored('eval-run.json', {
  status: {
    enum: ['finished', 'waiting', 'error', 'contaminated'],
    description: 'waiting: its last message was not yet put to the simulated user.',
  },
  detail: text,
  text,
  files: listOf(changeShape),
  files_complete: flag,
  references_read: listOf(text),
  tool_calls: count,
  notes: listOf(text),
  model: textOrNull,
  usage: usageShape,
  persona_cost_usd: amount,
})

export const transcriptSchema = stored('eval-transcript.json', {
  entries: listOf({
    type: 'object',
    required: ['number', 'kind', 'text'],
    properties: { number: count, kind: { enum: ['user', 'agent', 'tool'] }, text },
  }),
})

export const gradeSchema = stored('eval-grade.json', {
  grading: count,
  verdicts: listOf(verdictShape),
  commands: {
    type: 'object',
    additionalProperties: text,
    description: 'By criterion, the command check that gave its verdict.',
  },
  error: text,
  notes: listOf(text),
  phases: listOf(phaseShape),
  issues: listOf(text),
  ambiguities: listOf(text),
  cost_usd: amount,
})

export const answersSchema = stored('eval-answers.json', {
  answers: listOf(shape({ scenario: text, key: text, question: text, answer: textOrNull })),
})

export const originalsSchema = stored('eval-originals.json', {
  files: listOf(
    shape({
      copy: { ...text, description: "A file in the eval's folder that was masked or left out, as it holds a secret." },
      original: { ...text, description: 'Where the runs get it from.' },
      hash: { ...textOrNull, description: 'Of the original; null for a credential file, which may change.' },
    }),
  ),
})

export type Originals = FromSchema<typeof originalsSchema>
export type Task = FromSchema<typeof task>
export type Job = FromSchema<typeof job>
export type Scenario = FromSchema<ReturnType<typeof shape<typeof scenarioHead>>> & { criteria: Criterion[] }
export type Plan = FromSchema<ReturnType<typeof shape<typeof planHead>>> & { format_version: 1; scenarios: Scenario[] }
export type StoredRun = FromSchema<typeof runSchema>
export type StoredGrade = FromSchema<typeof gradeSchema>
export type StoredAnswers = FromSchema<typeof answersSchema>

export const originalsFormat = defineFormat(originalsSchema)
export const planFormat = defineFormat(planSchema)
export const answersFormat = defineFormat(answersSchema)
export const runFormat = defineFormat(runSchema)
export const gradeFormat = defineFormat(gradeSchema)
export const transcriptFormat = defineFormat(transcriptSchema)
