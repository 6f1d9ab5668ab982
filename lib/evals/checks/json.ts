// The `json_schema` check. A file named after it would be taken by the build for one that holds our own schemas.

import { text } from '../../../hooks/shapes.ts'
import { messageOf } from '../../core/errors.ts'
import { compileUserSchema } from '../../core/schema/from-users.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { maskedIn, withinTimeLimit } from './search.ts'
import { readTarget } from './target.ts'

const schema = fields(['schema'], { schema: { type: 'object' }, path: text })

/** Agents put JSON in a code block even when told not to. */
function withoutFence(message: string): string {
  const lines = message.trim().split('\n')
  const isFenced = /^```(?:json)?$/i.test(lines[0]?.trim() ?? '') && lines.at(-1) === '```'
  return isFenced ? lines.slice(1, -1).join('\n') : message
}

export const jsonSchema: CheckType<FieldsOf<typeof schema>> = {
  schema,
  verify(check, refuse) {
    try {
      compileUserSchema(check.schema)
    } catch (error) {
      const hint = 'Correct the schema. Without "$schema" it is read as draft 2020-12.'
      throw refuse(`its schema cannot be used: ${messageOf(error)}`, hint)
    }
  },
  subject: ({ path }) => (path === undefined ? 'answer' : 'files'),
  async run({ schema: given, path }, run) {
    const { text, name, cite } = await readTarget(run, path === undefined ? undefined : { path })
    if (text === undefined) return { passed: false, reason: `There is no text file ${name}.` }
    // A mask can break a value's pattern, and can as well bring it within a limit on length.
    if (isMasked(text)) throw maskedIn(name)
    const value = parseOrUndefined(path === undefined ? withoutFence(text) : text)
    if (value === undefined) return { passed: false, reason: `The text of ${name} is not JSON.`, ...cite() }
    const validate = compileUserSchema(given)
    if (withinTimeLimit(() => validate(value)))
      return { passed: true, reason: `The JSON in ${name} fits the schema.`, ...cite() }
    const { instancePath, message, params } = validate.errors?.at(-1) ?? {}
    const key = params?.additionalProperty ? ` ("${params.additionalProperty}")` : ''
    return { passed: false, reason: `In ${name}, ${instancePath || 'the value'} ${message}${key}.`, ...cite() }
  },
}
