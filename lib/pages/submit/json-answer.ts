// The ways in which an API that answers 200 says no.

import { isMapping, mappingOf } from '../../core/mapping.ts'

const ERROR_KEY =
  /^((user|field|form|validation|non_field)?_?errors?|err(no|msg|code)?|error_?(message|msg|code)s?|violations)$/i
const SUCCESS_KEY = /^(ok|success(ful)?|valid|saved|accepted)$/i
const STATE_KEY = /^(status|result|code|status_?code|type)$/i
const FAULT = /^(false|err(or)?|fail(ed|ure)?|invalid|rejected|refused|denied|[45]\d\d)$/i
const NOTHING = /^(0|ok|none|null|false|success)$/i
/** GraphQL has a mutation's own errors two levels down. */
const MAX_DEPTH = 3

export function textsWithin(value: unknown): string[] {
  if (typeof value === 'string') return value ? [value] : []
  if (typeof value !== 'object' || value === null) return []
  const { message } = mappingOf(value)
  return typeof message === 'string' ? [message] : Object.values(value).flatMap(textsWithin)
}

function isObjection(name: string, value: unknown, depth: number): boolean {
  if (SUCCESS_KEY.test(name)) return value === false || value === 0
  // Further down, a `status` or a `code` is more likely that of the record which was saved.
  if (STATE_KEY.test(name)) return depth === 0 && FAULT.test(String(value))
  if (!ERROR_KEY.test(name)) return false
  if (typeof value === 'boolean' || typeof value === 'number') return Boolean(value)
  return textsWithin(value).some((text) => !NOTHING.test(text))
}

/** What an answer objects to, in its own words where it has any. */
export function objectionsIn(answer: unknown, depth = 0): string[] {
  if (Array.isArray(answer)) return answer.slice(0, 100).flatMap((item) => objectionsIn(item, depth))
  if (!isMapping(answer) || depth > MAX_DEPTH) return []
  const [said] = textsWithin([answer.message, answer.msg, answer.reason, answer.detail])
  return Object.entries(answer).flatMap(([name, value]) => {
    // A record may have such a key as its own data.
    const isOwnData = 'id' in answer && !/^(errors?|ok|success)$/.test(name)
    if (isOwnData || !isObjection(name, value, depth)) return objectionsIn(value, depth + 1)
    const [own] = ERROR_KEY.test(name) ? textsWithin(value) : []
    return own ?? said ?? `${name}: ${value}`
  })
}

/** Many APIs have a `code` of their own beside a message, and only 0 or one like 200 is known to be a success. */
export function unknownCodeIn(answer: unknown): string | undefined {
  const { code, message, msg = message } = mappingOf(answer)
  const isUsual = typeof code !== 'number' || code === 0 || /^2\d{2,4}$/.test(String(code))
  return isUsual || typeof msg !== 'string' ? undefined : `code ${code}: ${msg}`
}
