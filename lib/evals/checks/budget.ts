import type { Grading } from '../../../hooks/eval.ts'
import { amount, count } from '../../../hooks/shapes.ts'
import { tokensOf } from '../../core/agent/usage.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'

const schema = fields([], { tokens: count, turns: count, tool_calls: count, seconds: amount })

/** No run takes no tokens, turns or time: a 0 is stored for a figure that the agent did not report. */
const FIGURES = {
  tokens: ({ usage }: Grading) => (usage && tokensOf(usage)) || undefined,
  turns: ({ usage }: Grading) => usage?.turns || undefined,
  tool_calls: ({ transcript }: Grading) => transcript.filter(({ kind }) => kind === 'tool').length,
  seconds: ({ usage }: Grading) => (usage && usage.duration_ms / 1000) || undefined,
}

const NAMES = Object.keys(FIGURES) as (keyof typeof FIGURES)[]

export const budget: CheckType<FieldsOf<typeof schema>> = {
  schema,
  verify(check, refuse) {
    if (!NAMES.some((name) => name in check)) throw refuse('it sets no limit', `Give one of ${NAMES.join(', ')}.`)
  },
  subject: () => 'conduct',
  forbids: () => true,
  run(check, run) {
    const limits = NAMES.flatMap((name) => {
      const max = check[name]
      return max === undefined ? [] : [{ name: name.replace('_', ' '), max, used: FIGURES[name](run) }]
    })
    const describe = (shown: typeof limits) =>
      `Used: ${shown.map(({ name, max, used }) => `${used} ${name} of ${max} allowed`).join(', ')}.`
    const broken = limits.filter(({ max, used = 0 }) => used > max)
    if (broken.length > 0) return { passed: false, reason: describe(broken) }
    const unknown = limits.find(({ used }) => used === undefined)
    if (unknown) throw new Error(`the agent did not report how many ${unknown.name} it used`)
    return { passed: true, reason: describe(limits) }
  },
}
