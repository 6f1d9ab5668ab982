// The `json_schema` check. A file named after it would be taken by the build for one that holds our own schemas.

import { Ajv } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { text } from '../../../hooks/shapes.ts'
import { messageOf } from '../../core/errors.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { maskedIn, withinTimeLimit } from './search.ts'
import { readTarget } from './target.ts'

const schema = fields(['schema'], { schema: { type: 'object' }, path: text })

const DRAFTS = { 'draft-07': Ajv, '2019-09': Ajv2019, '2020-12': Ajv2020 }

/** An unknown keyword is still refused: a schema with `requird` would pass everything. */
const OPTIONS = { strictTypes: false, strictTuples: false, validateFormats: false, logger: false } as const

function compile({ $schema = '2020-12', ...given }: Record<string, unknown>) {
  const Compiler = Object.entries(DRAFTS).find(([draft]) => String($schema).includes(draft))?.[1]
  if (!Compiler) throw new Error(`"${$schema}" is not one of the drafts ${Object.keys(DRAFTS).join(', ')}`)
  // Such a validator gives a promise, which would count as a pass.
  if (given.$async) throw new Error('"$async" is not a part of JSON Schema')
  return new Compiler(OPTIONS).compile(given)
}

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
      compile(check.schema)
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
    const validate = compile(given)
    if (withinTimeLimit(() => validate(value)))
      return { passed: true, reason: `The JSON in ${name} fits the schema.`, ...cite() }
    const { instancePath, message, params } = validate.errors?.at(-1) ?? {}
    const key = params?.additionalProperty ? ` ("${params.additionalProperty}")` : ''
    return { passed: false, reason: `In ${name}, ${instancePath || 'the value'} ${message}${key}.`, ...cite() }
  },
}
