import { text } from '../../../hooks/shapes.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { plural } from '../../core/text/text.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { maskedIn, search, verifyPattern } from './search.ts'
import { readTarget, subjectOfTarget, targetField } from './target.ts'

const schema = fields(['pattern'], {
  pattern: text,
  flags: text,
  match: { type: 'string', pattern: '^(contains|not_contains|count:\\d+)$' },
  target: targetField,
})

export const regex: CheckType<FieldsOf<typeof schema>> = {
  schema,
  short(value) {
    const [, pattern = value, flags = 'm'] = /^\/(.+)\/([gimsu]*)$/s.exec(value) ?? []
    return { pattern, flags }
  },
  verify: ({ pattern, flags }, refuse) => verifyPattern(pattern, flags, refuse),
  subject: subjectOfTarget,
  forbids: ({ match }) => match === 'not_contains' || match === 'count:0',
  async run({ pattern, flags, match = 'contains', target }, run) {
    const { text, name, cite } = await readTarget(run, target)
    if (text === undefined) return { passed: false, reason: `There is no text file ${name}.` }
    // `not_contains` wants 0, and `count:N` wants N. The match that is cited is the first one too many.
    const wanted = Number(match.split(':')[1] ?? 0)
    const { count, cited } = search(text, new RegExp(pattern, flags), wanted)
    // A mask may hide a match, but cannot undo those that were found.
    if (count <= wanted && isMasked(text)) throw maskedIn(name)
    return {
      passed: match === 'contains' ? count > 0 : count === wanted,
      reason: `/${pattern}/ matches ${plural(count, 'time')} in ${name}.`,
      ...cite(cited),
    }
  },
}
