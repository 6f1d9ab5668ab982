// What a mock reads of a call's arguments: whether they are as expected, and their values for a template.

import { isMapping, own } from '../../core/mapping.ts'
import { excerpt } from '../../core/text/text.ts'
import { NO_RESPONSE } from './calls.ts'
import type { MockTool } from './schema.ts'

type Input = Record<string, unknown>

const TYPES: Record<string, (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number',
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: isMapping,
}

const PLACEHOLDER = /\{\{ {0,9}(?:input\.([\w.-]{1,200})|file:((?:[^{}]|\{input\.[\w.-]{1,200}\}){1,400})) {0,9}\}\}/g
const FIELD_IN_PATH = /\{input\.([\w.-]{1,200})\}/g

/** The value at a dotted path, in which a number picks from a list. */
const valueAt = (input: Input, path: string) =>
  path
    .split('.')
    .reduce<unknown>((inner, key) => (typeof inner === 'object' && inner ? own(inner as Input, key) : undefined), input)

/** A number, a text or a flag as text. An expected `3` and a given `"3"` are the same. */
const literalOf = (value: unknown) => (typeof value === 'object' || value === undefined ? undefined : String(value))

/** The regular expression that an expectation such as `/^a/i` stands for. Throws if it is not valid. */
export function patternOf(expected: string): RegExp | undefined {
  const [, source, flags] = /^\/(.+)\/([a-z]{0,8})$/s.exec(expected) ?? []
  return source === undefined ? undefined : new RegExp(source, flags)
}

function isAsExpected(value: unknown, expected: string | string[]): boolean {
  const literal = literalOf(value)
  if (Array.isArray(expected)) return literal !== undefined && expected.includes(literal)
  const isOfType = own(TYPES, expected)
  if (isOfType) return isOfType(value)
  return literal !== undefined && (patternOf(expected)?.test(literal) ?? literal === expected)
}

/** The first expectation that a call breaks, in words. */
export function findBreach(input: Input, expect: MockTool['expect'] = {}): string | undefined {
  for (const [path, expected] of Object.entries(expect)) {
    const value = valueAt(input, path)
    if (isAsExpected(value, expected)) continue
    const found = value === undefined ? 'missing' : excerpt(JSON.stringify(value), 200)
    return `${path} is ${found}, and the mock expects ${[expected].flat().join(' or ')}.`
  }
  return undefined
}

/** The paths that a template's `{{file:…}}` name, with a `*` for each part that comes from the call. */
export const fileGlobsIn = (template: string) =>
  [...template.matchAll(PLACEHOLDER)].flatMap(([, , path]) => path?.trim().replace(FIELD_IN_PATH, '*') ?? [])

/** A template with the call's values and the files filled in, or an error if a file is not there. */
export function fillIn(template: string, input: Input, files: Record<string, string>) {
  let missing: string | undefined
  const text = template.replace(PLACEHOLDER, (_, field: string | undefined, written: string) => {
    if (field !== undefined) {
      const value = valueAt(input, field)
      return typeof value === 'string' ? value : (JSON.stringify(value) ?? '')
    }
    const path = written.trim().replace(FIELD_IN_PATH, (_, inner: string) => literalOf(valueAt(input, inner)) ?? '')
    const content = own(files, path.replace(/^\.\//, ''))
    if (content === undefined) missing ??= path
    return content ?? ''
  })
  if (missing === undefined) return { text, isError: false }
  return { text: `{{file:${missing}}}: no such fixture. ${NO_RESPONSE}`, isError: true }
}
