import type { FromSchema } from 'json-schema-to-ts'
import { type Summary, summaryShape } from './results-schema.ts'
import { amount, count, findingShape, flag, listOf, orNull, problemShape, shape, text, textOrNull } from './shapes.ts'

const evalHead = shape({
  agent: text,
  model: {
    ...textOrNull,
    description: "The value of --model. null: each scenario's own, or else the agent's default.",
  },
  status: {
    enum: ['passed', 'failed', 'unfinished', 'error'],
    description: 'passed: `eval` would exit 0. error: it could not be planned, or an error stopped it.',
  },
  detail: { ...text, description: 'Why it has that status, in sentences.' },
  run_id: { ...textOrNull, description: 'null if it could not be planned.' },
  run_dir: textOrNull,
  runs: count,
  reused: { ...count, description: 'How many of its runs an earlier eval made.' },
  error: orNull(problemShape),
})

const skillHead = shape({
  name: text,
  path: text,
  place: { ...text, description: "Its folder, from the repository's root if it lies in one. No two skills share it." },
  status: {
    enum: ['passed', 'failed', 'unfinished', 'no-scenarios', 'unchanged', 'left-out'],
    description:
      'failed: validation or an eval failed. The last three were validated, and not run. left-out: by --only or --shard.',
  },
  detail: { ...text, description: 'Why it has that status, in sentences.' },
  touched_by: { ...listOf(text), description: 'With --changed: the changed files that touch it, at most 20.' },
  notes: { ...listOf(text), description: 'What a reader must know, such as that it has no old version.' },
  findings: listOf(findingShape),
})

const suiteEval = shape({ ...evalHead.properties, summary: orNull(summaryShape) })
const suiteSkill = shape({ ...skillHead.properties, evals: listOf(suiteEval) })

const head = shape({
  run_id: text,
  created_at: text,
  changed: { ...textOrNull, description: 'The value of --changed.' },
  passed: { ...flag, description: 'Every gate holds.' },
  reason: text,
  notes: listOf(text),
  runs: count,
  reused: count,
  cost_usd: { ...amount, description: 'Of every call that this suite made, and so without the reused runs.' },
  cost_known: flag,
})

export const suiteShape = shape({ ...head.properties, skills: listOf(suiteSkill) })

export const suiteResultsSchema = {
  $id: 'suite-report.json',
  ...shape({ format_version: { const: 1 }, ...suiteShape.properties }),
} as const

/** One skill on one agent and model: an ordinary eval. */
export type SuiteEval = FromSchema<typeof evalHead> & { summary: Summary | null }
export type SuiteSkill = FromSchema<typeof skillHead> & { evals: SuiteEval[] }

/** What a suite's JSON report holds. */
export type SuiteResults = FromSchema<typeof head> & { format_version: 1; skills: SuiteSkill[] }
