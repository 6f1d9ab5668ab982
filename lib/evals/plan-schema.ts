import type { FromSchema } from 'json-schema-to-ts'
import type { Criterion } from '../../hooks/eval.ts'
import { armShape, phaseShape, requireShape, runFacts, verdictShape } from '../../hooks/results-schema.ts'
import {
  amount,
  changeShape,
  count,
  flag,
  having,
  listOf,
  numberOrNull,
  orNull,
  shape,
  text,
  textOrNull,
  usageShape,
} from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'
import { type BasePlan, basePlan, planOptions, stored } from '../runs/plan-schema.ts'
import { mockServerShape } from './mocks/schema.ts'

const taskFields = {
  prompt: text,
  persona: text,
  model: textOrNull,
  inputs: listOf(shape({ from: text, to: text })),
  setup_script: textOrNull,
  env: { type: 'object', additionalProperties: text },
  system_prompt: textOrNull,
  max_turns: numberOrNull,
  timeout_seconds: numberOrNull,
} as const

/** All of a scenario that a runner meets. If any of it changes, an old transcript is not one of this scenario. */
export const task = having(taskFields, {
  files: { ...listOf(shape({ to: text, content: text })), description: 'Written after the inputs are copied.' },
  setup_commands: { ...listOf(text), description: 'Run in order, after the set-up script.' },
  turns: { ...listOf(text), description: 'What the user says after the prompt, one message for each turn.' },
  mocks: listOf(mockServerShape),
  should_load: { const: false, description: 'The skill is only on offer, and the agent should leave it alone.' },
})

const check = { type: 'object', required: ['type'], properties: { type: text } } as const

export const criterion = {
  type: 'object',
  required: ['id', 'text', 'type', 'weight'],
  properties: { id: text, text, type: text, weight: amount, check },
} as const

export const scenarioHead = { id: text, name: text, type: text, source: text, notes: text, runs: numberOrNull, task }
export const scenarioExtras = {
  empty_start: { ...flag, description: 'Its runs start in an empty folder, with a temporary home.' },
  skipped: { ...listOf(text), description: 'The parts of it that are not run or graded, each with the reason.' },
  solution: {
    ...having({}, { patch: text, command: text, answer: text }),
    description: 'What a good run would do or say, for --check-suite. No agent or grader sees it.',
  },
} as const
export const plannedRun = shape({
  id: { type: 'string', pattern: '^[0-9a-f]{12}$' },
  scenario: text,
  arm: armShape,
  number: count,
})

const planHead = {
  ...basePlan,
  skill: shape({ name: text, path: text, names: listOf(text), hash: text }),
  baseline_ref: textOrNull,
  shard: orNull(shape({ index: count, count })),
  threshold: amount,
  grading: { ...count, description: 'Goes up with each --regrade; a grade from an earlier one is stale.' },
  jobs: listOf(plannedRun),
}

const planExtras = {
  skipped: { ...listOf(text), description: 'The cases and files that were left out whole, each with the reason.' },
  require: requireShape,
  max_rounds: { ...count, description: 'With --until-clear. `jobs` has all the rounds, though most may never run.' },
} as const

export const planSchema = stored(
  'eval-plan.json',
  {
    ...planHead,
    scenarios: listOf(having({ ...scenarioHead, criteria: listOf(criterion) }, scenarioExtras)),
  },
  { ...planOptions, ...planExtras },
)

const run = {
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
} as const

export const runSchema = stored('eval-run.json', run, {
  persona_cost_known: flag,
  ran_out_at: { ...text, description: 'If it reached a limit on time, turns or cost: the limits that it had.' },
  edited_in_skill: { ...listOf(text), description: "The chains and scripts of the skill's copy that it changed." },
  ...runFacts,
})

export const transcriptSchema = stored('eval-transcript.json', {
  entries: listOf({
    type: 'object',
    required: ['number', 'kind', 'text'],
    properties: { number: count, kind: { enum: ['user', 'agent', 'tool'] }, text },
  }),
})

const grade = {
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
} as const

export const gradeSchema = stored('eval-grade.json', grade, { cost_known: flag })

export const spentSchema = stored('eval-spent.json', { cost_usd: amount, cost_known: flag })

export const answerShape = shape({ scenario: text, key: text, question: text, answer: textOrNull })

export const answersSchema = stored('eval-answers.json', { answers: listOf(answerShape) })

export type Task = FromSchema<typeof task>
export type PlannedRun = FromSchema<typeof plannedRun>
export type Scenario = FromSchema<ReturnType<typeof having<typeof scenarioHead, typeof scenarioExtras>>> & {
  criteria: Criterion[]
}
export type Plan = FromSchema<ReturnType<typeof having<typeof planHead, typeof planExtras>>> &
  BasePlan & { scenarios: Scenario[] }
export type StoredRun = FromSchema<typeof runSchema>
export type StoredGrade = FromSchema<typeof gradeSchema>
export type Answer = FromSchema<typeof answerShape>

export const planFormat = defineFormat(planSchema)
export const answersFormat = defineFormat(answersSchema)
export const spentFormat = defineFormat(spentSchema)
export const runFormat = defineFormat(runSchema)
export const gradeFormat = defineFormat(gradeSchema)
export const transcriptFormat = defineFormat(transcriptSchema)
