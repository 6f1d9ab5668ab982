import type { ErrorObject } from 'ajv'
import { didYouMean } from '../text/suggest.ts'
import { compile } from './ajv.ts'

export interface Violation {
  /** The keys that lead to the value. */
  path: string[]
  message: string
  hint: string
  /** The schema's keyword that was broken, such as `required`. */
  keyword: string
  /** For `required`, the key. */
  missing?: string
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'an object',
  string: 'text',
}

const pointerParts = (pointer: string) =>
  pointer
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'))

export const valueAt = (value: unknown, path: string[]) =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value)

function explain(error: ErrorObject, schema: object, value: unknown): Omit<Violation, 'keyword'> {
  const path = pointerParts(error.instancePath)
  const subject = path.length > 0 ? `"${path.join('.')}"` : 'the value'
  const { params } = error
  switch (error.keyword) {
    case 'additionalProperties': {
      const properties = valueAt(schema, [...pointerParts(error.schemaPath).slice(0, -1), 'properties']) ?? {}
      const known = Object.keys(properties).filter((key) => key !== '$schema')
      const keys = [...path, params.additionalProperty]
      const hint = didYouMean(params.additionalProperty, known)
      return { path: keys, message: `unknown key "${keys.join('.')}"`, hint }
    }
    case 'required': {
      const missing = params.missingProperty
      return { path, missing, message: `"${[...path, missing].join('.')}" is missing`, hint: 'Add it.' }
    }
    case 'enum': {
      const given = String(valueAt(value, path))
      const hint = didYouMean(given, params.allowedValues.map(String))
      return { path, message: `${subject} cannot be "${given}"`, hint }
    }
    case 'type': {
      const wanted = [params.type].flat().map((type) => TYPE_NAMES[type] ?? type)
      return { path, message: `${subject} must be ${wanted.join(' or ')}`, hint: 'Correct the value, or remove it.' }
    }
    default:
      return { path, message: `${subject} ${error.message}`, hint: 'Correct the value, or remove it.' }
  }
}

/** Every way in which `value` breaks `schema`, in words. The schema must be exported by a `*-schema.ts` file. */
export function violations(schema: { $id: string }, value: unknown): Violation[] {
  const validate = compile(schema)
  if (validate(value)) return []
  const errors = validate.errors?.filter(({ keyword }) => keyword !== 'if') ?? []
  return errors.map((error) => ({ ...explain(error, schema, value), keyword: error.keyword }))
}
