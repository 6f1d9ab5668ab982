import type { FromSchema } from 'json-schema-to-ts'
import { count, listOf, shape, text, textOrNull } from '../../../hooks/shapes.ts'

const passed = { type: ['boolean', 'null'] } as const

const criterion = shape({
  id: text,
  text,
  check: { ...textOrNull, description: "Its check's type. null: a model grades it." },
  finding: {
    enum: ['sound', 'cannot-fail', 'cannot-pass', 'error', 'unproven', 'not-checked'],
    description: 'cannot-fail, cannot-pass and error are faults. unproven: it was not seen both to fail and to pass.',
  },
  detail: text,
  on_empty: { ...passed, description: 'Whether it passed a run that did nothing. null: it gave no verdict.' },
  on_solution: { ...passed, description: 'Whether it passed the solution. null: that is not known.' },
})

const scenario = shape({
  id: text,
  source: text,
  faults: { ...listOf(text), description: 'Set-up that failed, or a solution that did not apply.' },
  criteria: listOf(criterion),
})

export const suiteCheckShape = shape({
  faults: { ...count, description: 'Those of the scenarios and of their criteria. With any, the command exits 1.' },
  scenarios: listOf(scenario),
  skipped: { ...listOf(text), description: 'The parts of the suite that are not run or graded, so not checked.' },
})

export type CheckedCriterion = FromSchema<typeof criterion>
export type CheckedScenario = FromSchema<typeof scenario>
export type SuiteCheck = FromSchema<typeof suiteCheckShape>

export const isFault = ({ finding }: CheckedCriterion) => ['cannot-fail', 'cannot-pass', 'error'].includes(finding)
