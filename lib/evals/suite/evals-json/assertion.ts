// Reads one assertion. It becomes a check, or goes to the grader whole, or is a fault: it never loses its value.

import { isBuiltInCheck, mainFieldOf, verifyCheck } from '../checks.ts'
import type { DraftCriterion } from '../scenario.ts'
import { spellingOf } from '../spelling.ts'
import { snakeCase } from '../words.ts'
import { readExact } from './exact.ts'
import { ASSERTION_LABELS } from './keys.ts'
import { Fault, type Value } from './value.ts'

type Check = NonNullable<DraftCriterion['check']>

const WORDINGS = ['text', 'description', 'assertion', 'check', 'criterion', 'expectation', 'name']
const FOR_A_MODEL = /llm|model|judge|rubric|semantic|qualitative|subjective|manual|human/
const FORBIDS = /^(?:(?:must|should)_not|negative|forbidden)$/

/** Asks for the opposite of a criterion. One that is worded as a prohibition already stays as it is. */
export function forbid(criterion: DraftCriterion): DraftCriterion {
  const { text, check } = criterion
  const opening = text.split(/\s/, 5).join(' ')
  const isProhibition = /\b(?:not|never|no|avoids?)\b|n['’]t\b/i.test(opening)
  return {
    ...criterion,
    text: isProhibition ? text : `This must not happen: ${text}`,
    ...(check && { check: { type: 'not', check } }),
  }
}

/** A check in our own form, which a plugin may grade if it is not built in. */
function readOwnCheck(source: Value, fields: Value[], type: string): Check {
  const check = { ...Object.fromEntries(fields.map(({ key, plain }) => [key, plain])), type } as Check
  if (isBuiltInCheck(type))
    verifyCheck(check, (fault, hint) => new Fault(source, `in its ${type} check, ${fault}`, hint))
  return check
}

/** Tries our own form, and then other people's spellings. `undefined` if the type is only a label. */
function readCheck(source: Value, fields: Value[], type: string): Check | undefined {
  const spelling = spellingOf(type)
  const isOurs = isBuiltInCheck(type) && fields.some(({ key }) => key === mainFieldOf(type) || !mainFieldOf(type))
  // Our own `regex` would take Python's syntax as it stands.
  const isPlainRegex =
    type === 'regex' && fields.some(({ text }) => /^\(\?[a-z]|\(\?P|\\[AZz]|\[:[a-z]{4,6}:\]/.test(text ?? ''))
  if (isOurs && !isPlainRegex) {
    try {
      const check = readOwnCheck(source, fields, type)
      for (const { key } of fields) source.take([snakeCase(key)])
      return check
    } catch (fault) {
      if (!spelling) throw fault
    }
  }
  return spelling && readExact(source, spelling)
}

function readWeight(entry: Value): number | undefined {
  const written = entry.take(['weight'])
  const weight = Number(written?.text ?? written?.plain)
  if (!written || (Number.isFinite(weight) && weight > 0)) return written && weight
  throw new Fault(written, `its weight is ${JSON.stringify(written.plain)}`, 'Give a number above 0.')
}

const describe = (fields: Value[]) => fields.map(({ key, plain }) => `${key}: ${JSON.stringify(plain)}`).join(', ')

/** An assertion such as `{"contains": "x"}`. A bare `pattern` does not say whether it is wanted or forbidden. */
function readKeyAsType(entry: Value): Check | undefined {
  const keys = entry.fields.map(({ key }) => snakeCase(key)).filter((key) => /contain|clude|regex/.test(key))
  const value = entry.take(keys, ({ key }) => spellingOf(key))
  const spelling = value && spellingOf(value.key)
  return spelling && readExact(entry, spelling, value)
}

function readObject(entry: Value): DraftCriterion {
  const nested = entry.take(['check'], (check) => check.peek('type')?.text)
  const type =
    nested?.takeText(['type']) ??
    entry.takeText(['type', 'kind']) ??
    entry.take(['check'], ({ text }) => text && spellingOf(text))?.text ??
    ''
  const wording = entry.takeText(WORDINGS)
  const fields = nested ? nested.unread() : entry.unread(ASSERTION_LABELS)
  const check = type
    ? (readCheck(nested ?? entry, fields, type) ?? (nested && readOwnCheck(nested, fields, type)))
    : readKeyAsType(entry)
  const rest = entry.unread(ASSERTION_LABELS)

  if (check) {
    if (rest[0]) throw new Fault(rest[0], `eval does not know what "${rest[0].key}" means for a check`, 'Remove it.')
    return { text: wording ?? `${type || 'A check'} (${describe(fields)})`, check }
  }
  const label = snakeCase(type)
  if (rest.length > 0 && type && !FOR_A_MODEL.test(label) && !FORBIDS.test(label)) {
    const hint = 'Use a check that eval has, or say it all in a sentence for the grader.'
    throw new Fault(
      entry,
      `eval has no check "${type}" that takes ${rest.map(({ key }) => `"${key}"`).join(' and ')}`,
      hint,
    )
  }
  const sentence = wording ?? (type ? entry.takeText(['value', 'rubric', 'criteria', 'prompt']) : undefined)
  if (!sentence) throw new Fault(entry, 'it has no text', 'Give a sentence, or an object with "text".')
  const details = describe(entry.unread(ASSERTION_LABELS))
  const criterion = { text: details ? `${sentence} (${details})` : sentence }
  return FORBIDS.test(label) || spellingOf(type)?.match === 'none' ? forbid(criterion) : criterion
}

export function readAssertion(entry: Value): DraftCriterion {
  if (entry.text) return { text: entry.text }
  const weight = readWeight(entry)
  const isNegated = entry.take(['must_not', 'negate'], ({ type }) => type === 'boolean')?.flag
  const criterion = readObject(entry)
  return { ...(isNegated ? forbid(criterion) : criterion), ...(weight && { weight }) }
}
