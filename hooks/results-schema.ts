import type { FromSchema } from 'json-schema-to-ts'
import { LOAD_MODES, WORKSPACES } from './config-schema.ts'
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
} from './shapes.ts'

export const armShape = { enum: ['skill', 'previous', 'baseline'] } as const

const verdictFields = {
  criterion: text,
  passed: flag,
  basis: {
    enum: ['check', 'quote', 'absence', 'judgement', 'unverified'],
    description:
      "check: code decided. quote: code found the grader's quote. absence: a pass that no quote backs. judgement: the grader failed it. unverified: a pass whose evidence was not found, so a fail.",
  },
  reason: text,
  quote: text,
  entry: { ...orNull(count), description: 'The number of the cited transcript entry.' },
  file: textOrNull,
} as const

const quoteStart = { ...count, description: 'Where the quote starts in the cited entry or file, in characters.' }

export const verdictShape = having(verdictFields, { at: quoteStart })

const verdictReview = shape({
  graded_passed: {
    ...flag,
    description: "The grader's own verdict. `basis`, `reason` and `quote` are about that one.",
  },
  reviewers: listOf(shape({ name: text, note: text })),
})

const verdictResult = having(verdictFields, {
  at: quoteStart,
  review: { ...verdictReview, description: 'People have reviewed it, and `passed` is their verdict.' },
})

export const phaseShape = shape({
  name: text,
  followed: { type: ['boolean', 'null'], description: 'null: it did not apply.' },
})

/** How runs are kept apart, given the skill, and limited. */
export const conditionsShape = shape({
  workspace: { enum: WORKSPACES },
  load: { enum: LOAD_MODES },
  sandbox: flag,
  clean_room: flag,
  max_turns: orNull(count),
  max_run_cost_usd: orNull(amount),
})

/** The ids of the agent under test, and of those that grade it and play its user. */
export const agentsShape = shape({ tested: text, grader: text, persona: text })

/** The eval that made a run which a later one reused, and the run's id there. */
const reusedShape = shape({ run_id: text, id: text, created_at: text })

/** What a run was found to have. One that an earlier release stored has none of these. */
export const runFacts = {
  workspace: { ...text, description: 'private, worktree, empty, or plugin:NAME for one that a plugin made.' },
  loading: {
    enum: ['native', 'attached', 'chosen', 'not-chosen', 'failed'],
    description: 'How the skill reached the agent, or that it did not. A baseline has none.',
  },
  skills_known: { ...flag, description: 'false: the agent gave no list that proves an installed copy was hidden.' },
  own_model: { ...flag, description: "The skill's frontmatter chose the model." },
  user_setup: { ...listOf(text), description: "What it had of the user's own instructions, hooks and servers." },
  machine: {
    ...text,
    description: "In a suite or with --queue: a hash of the agents' versions, the config and the set-up.",
  },
  worker: { ...text, description: 'With --queue: the name of the worker that made it.' },
  sandbox: { ...flag, description: 'With --queue: whether it was confined, which a worker may demand by itself.' },
  reused: {
    ...reusedShape,
    description: 'It was not made for this eval, but for an earlier one with the same inputs.',
  },
} as const

const runFields = {
  id: text,
  arm: armShape,
  label: text,
  status: { enum: ['graded', 'error', 'contaminated', 'pending'] },
  detail: { ...text, description: 'Why it was not graded.' },
  score: numberOrNull,
  verdicts: listOf(verdictResult),
  phases: listOf(phaseShape),
  references_read: listOf(text),
  files: { ...listOf(changeShape), description: 'The first 500, shallow paths first.' },
  tool_calls: count,
  notes: { ...listOf(text), description: 'What may have affected its score.' },
  model: textOrNull,
  usage: usageShape,
} as const

const run = having(runFields, runFacts)

const criterionFields = {
  id: text,
  text,
  type: text,
  diagnosis: { enum: ['adds-value', 'too-easy', 'unrealistic', 'may-harm', 'mixed', 'unknown'] },
  diverged: { ...flag, description: 'The runs with the skill disagree.' },
} as const

const criterion = having(criterionFields, {
  weight: amount,
  about_loading: { ...flag, description: 'It asks that the skill be loaded, so it is not compared with the baseline.' },
  regression: {
    enum: ['clear', 'possible'],
    description: 'It fell against the previous version. possible: the runs are too few to rule out chance.',
  },
})

export const scenarioResultShape = having(
  { id: text, name: text, type: text, prompt: text, criteria: listOf(criterion), runs: listOf(run) },
  { should_load: { const: false, description: 'The agent should leave the skill alone in this scenario.' } },
)

const arm = shape({
  arm: armShape,
  runs: count,
  graded: count,
  pass_rate: numberOrNull,
  low: numberOrNull,
  high: numberOrNull,
  mean_tokens: numberOrNull,
  mean_cost_usd: { ...numberOrNull, description: 'null with no graded run, or if the cost of one is unknown.' },
  mean_seconds: numberOrNull,
})

const comparisonFields = {
  against: armShape,
  difference: { type: 'number' },
  low: { type: 'number' },
  high: { type: 'number' },
  effect: { enum: ['helps', 'harms', 'none', 'unclear'] },
  runs_needed: { ...orNull(count), description: 'When unclear: the runs for each arm and scenario that would tell.' },
} as const

const comparison = having(comparisonFields, {
  scenarios: { ...count, description: 'How many scenarios had a graded run in both arms.' },
  withheld: {
    ...flag,
    description: 'The graded runs are no fair sample, so the effect is unclear whatever they show.',
  },
})

export const requireShape = { enum: ['helps'] } as const

const rounds = shape({
  rounds: { ...count, description: 'How many were run, with the one that is under way.' },
  max_rounds: count,
  stopped: {
    enum: ['clear', 'too-small', 'cap', 'errors', 'unproven', null],
    description: 'Why it stopped; null if it is not finished.',
  },
})

const overallVerdict = { enum: ['Ready', 'Needs Fixes', 'Broken', null] } as const

const agreement = shape({ reviewed: count, agreed: count })

const reviewSummary = shape({
  reviewers: listOf(text),
  grader: { ...agreement, description: "How many of the model grader's verdicts were reviewed, and how many stood." },
  checks: { ...agreement, description: 'The same for the verdicts that code decided.' },
  graded_verdict: { ...overallVerdict, description: "The eval's verdict without the reviews." },
})

const summaryFields = {
  verdict: overallVerdict,
  reason: text,
  threshold: amount,
  pass_rate: numberOrNull,
  arms: listOf(arm),
  comparisons: listOf(comparison),
  caveats: listOf(text),
  issues: listOf(text),
  ambiguities: listOf(text),
  recommendations: listOf(text),
  cost_usd: { ...amount, description: 'Of every call, with attempts that failed and earlier gradings.' },
}

export const summaryShape = having(summaryFields, {
  cost_known: { ...flag, description: 'false: some calls did not say what they cost, so cost_usd is too low.' },
  conditions: conditionsShape,
  agents: agentsShape,
  method: { ...listOf(text), description: 'How the runs were kept apart and given the skill, and what they had.' },
  loads: { ...shape({ loaded: count, runs: count }), description: 'With --load auto: how often the agent chose it.' },
  regressions: { ...listOf(text), description: 'Each clear loss against the previous version.' },
  not_compared: { ...listOf(text), description: 'The scenarios and criteria that a comparison lacks, and why.' },
  skipped: { ...listOf(text), description: 'The parts of the suite that were not run or graded.' },
  require: { ...shape({ effect: requireShape, met: flag }), description: 'With --require.' },
  until_clear: { ...rounds, description: 'With --until-clear.' },
  review: { ...reviewSummary, description: 'If people have reviewed any of its verdicts.' },
  hashes: {
    ...shape({ skill: text, scenarios: text }),
    description: 'They tell whether either changed between evals.',
  },
})

const head = shape({
  format_version: { const: 1 },
  run_id: text,
  created_at: text,
  skill: shape({ name: text, path: text }),
  baseline_ref: textOrNull,
  models: listOf(text),
})

export const resultsSchema = {
  $id: 'eval-report.json',
  ...shape({ ...head.properties, scenarios: listOf(scenarioResultShape), summary: summaryShape }),
} as const

export type Arm = FromSchema<typeof armShape>
export type Agents = FromSchema<typeof agentsShape>
export type Conditions = FromSchema<typeof conditionsShape>
export type Verdict = FromSchema<typeof verdictShape>
export type VerdictResult = FromSchema<typeof verdictResult>
export type Phase = FromSchema<typeof phaseShape>
export type RunResult = FromSchema<typeof run>
export type CriterionResult = FromSchema<typeof criterion>
export type ScenarioResult = FromSchema<typeof scenarioResultShape>
export type ArmResult = FromSchema<typeof arm>
export type Comparison = FromSchema<typeof comparison>
export type Rounds = FromSchema<typeof rounds>
export type Summary = FromSchema<typeof summaryShape>

/** What the JSON report holds. */
export type EvalResults = FromSchema<typeof head> & { scenarios: ScenarioResult[]; summary: Summary }
