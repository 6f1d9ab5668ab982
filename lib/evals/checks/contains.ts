import { flag } from '../../../hooks/shapes.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { type CheckType, type FieldsOf, fields, texts } from './define.ts'
import { literalPattern, maskedIn, search } from './search.ts'
import { readTarget, subjectOfTarget, targetField } from './target.ts'

const schema = fields(['text'], {
  text: texts,
  match: { enum: ['all', 'any', 'none'] },
  ignore_case: flag,
  target: targetField,
})

const listed = (found: { literal: string }[]) => found.map(({ literal }) => `"${literal}"`).join(', ')

export const contains: CheckType<FieldsOf<typeof schema>> = {
  schema,
  subject: subjectOfTarget,
  forbids: ({ match }) => match === 'none',
  async run({ text: wanted, match = 'all', ignore_case, target }, run) {
    const { text, name, cite } = await readTarget(run, target)
    if (text === undefined) return { passed: false, reason: `There is no text file ${name}.` }
    const all = [wanted].flat().map((literal) => ({ literal, ...search(text, literalPattern(literal, ignore_case)) }))
    const found = all.filter(({ count }) => count > 0)
    const missing = all.filter(({ count }) => count === 0)
    const hasEnough = match === 'all' ? missing.length === 0 : found.length > 0
    if (hasEnough)
      return { passed: match !== 'none', reason: `Found in ${name}: ${listed(found)}.`, ...cite(found[0]?.cited) }
    if (isMasked(text)) throw maskedIn(name)
    return { passed: match === 'none', reason: `Not found in ${name}: ${listed(missing)}.`, ...cite() }
  },
}
