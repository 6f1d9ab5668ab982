// Turns another tool's exact assertion into a check.

import { messageOf } from '../../../core/errors.ts'
import { type Pattern, toJavaScript } from '../foreign-patterns.ts'
import type { DraftCriterion } from '../scenario.ts'
import { type Match, type Spelling, spellingOf } from '../spelling.ts'
import { ASSERTION_LABELS } from './keys.ts'
import { Fault, type Value } from './value.ts'

type Check = NonNullable<DraftCriterion['check']>

const VALUES = ['value', 'values', 'phrase', 'phrases', 'substring', 'needle', 'keyword', 'keywords', 'expected']
const PATTERNS = ['pattern', 'patterns', 'regex']
const PATHS = ['path', 'file']

function readTexts(value: Value): string[] {
  return value.items.map((item) => {
    if (item.text !== undefined || item.type === 'number') return String(item.plain)
    throw new Fault(item, `"${item.key}" is not text`, 'Give the text to look for.')
  })
}

/** Most runners of these files are written in Python, and some in JavaScript. */
function readPattern(written: string, givenFlags: string, source: Value): Pattern {
  const [, body = written, trailing = ''] = /^\/(.+)\/([gims]{1,4})$/s.exec(written) ?? []
  try {
    // JavaScript's way to write "any text", which in Python would open a longer class.
    return toJavaScript(body.replace(/(?<!\\)\[\^\](?=[*+])/g, '[\\s\\S]'), 'python', givenFlags + trailing)
  } catch (error) {
    throw new Fault(source, messageOf(error), 'Write a JavaScript regular expression.')
  }
}

/** The file that an assertion looks in; `undefined` for the agent's last message. */
function readPath(source: Value): string | undefined {
  source.take(['target'], ({ text = '' }) => /^(?:output|response|answer|stdout|last_message)$/.test(text))
  return source.takeText(PATHS) ?? source.take(['target'], ({ text = '' }) => /^[^\s.]*\.\S+$/.test(text))?.text
}

function readIgnoreCase(source: Value): boolean | undefined {
  const isSensitive = source.take(['case_sensitive'])?.flag
  return isSensitive === undefined ? source.take(['ignore_case', 'case_insensitive'])?.flag : !isSensitive
}

/** How people start a criterion: "Mentions the date", "The answer is short". */
const CRITERION = /^(?:[A-Z][a-z]+s|The|Output|Response|Answer|Agent|Should|Must|No|Never)\s\S+\s|^[^ -~]/

/** With no value, the wording may be what to look for, or a sentence for the grader under a type that is only a label. */
function takeWordingAsValue(source: Value): Value | undefined {
  const value = source.peek('text') ?? source.peek('check')
  if (!value || value.isEmpty) return undefined
  // There it is the type.
  if (value.key === 'check' && spellingOf(value.text ?? '')) return undefined
  const { text } = value
  if (text === undefined || /^[!-~]+$/.test(text)) return value
  if (CRITERION.test(text)) return undefined
  if (value.key === 'text' && source.peek('description')?.text) return value
  const hint = 'Give text to look for as "value", or remove the type to have it graded by a model.'
  throw new Fault(value, `it is not clear whether "${text}" is text to look for`, hint)
}

function combine(checks: Check[], match: Match): Check {
  const [only] = checks
  return only && checks.length === 1 ? only : { type: match === 'any' ? 'any' : 'all', checks }
}

function readFileExists(source: Value, { match }: Spelling): Check | undefined {
  const paths = source.take([...PATHS, ...VALUES, 'pattern', 'target'], ({ type }) => type !== 'boolean')
  const exists = match === 'none' ? { exists: false } : {}
  return (
    paths &&
    combine(
      readTexts(paths).map((path) => ({ type: 'file_exists', path, ...exists, created: false })),
      match,
    )
  )
}

/**
 * `given` is the value of an assertion whose key is its type, as in `{"contains": "x"}`. The result is `undefined` if
 * there is nothing to look for, so that the type is only a label.
 */
export function readExact(source: Value, spelling: Spelling, given?: Value): Check | undefined {
  if (spelling.kind === 'file') return readFileExists(source, spelling)
  const patterns = source.take(PATTERNS, ({ type }) => type !== 'boolean')
  const value = given ?? patterns ?? source.take(VALUES, ({ type }) => type !== 'boolean') ?? takeWordingAsValue(source)
  if (!value) {
    const blank = [...VALUES, ...PATTERNS].map((key) => source.peek(key)).find((one) => one?.isEmpty)
    if (blank) throw new Fault(blank, `"${blank.key}" is empty`, 'Give the text to look for.')
    return undefined
  }
  const { match } = spelling
  const texts = readTexts(value)
  const ignoresCase = readIgnoreCase(source) ?? spelling.ignoresCase
  const path = readPath(source)
  if (spelling.isInFile && !path) throw new Fault(source, 'it does not say which file to look in', 'Add "path".')
  const flags = (source.takeText(['flags']) ?? '') + (ignoresCase ? 'i' : '')
  const [unknown] = source.unread(ASSERTION_LABELS)
  if (unknown) {
    const subject = `"${unknown.key}": ${JSON.stringify(unknown.plain)}`
    throw new Fault(
      unknown,
      `eval does not know what ${subject} means for a check`,
      'Remove it, or write one of our checks.',
    )
  }

  const isPattern = patterns !== undefined || spelling.kind === 'pattern'
  const casing = flags.includes('i') ? { ignore_case: true } : {}
  if (!isPattern && !path) return { type: 'contains', text: texts.length === 1 ? texts[0] : texts, match, ...casing }
  const place = path ? { type: 'file_contains', path } : { type: 'regex' }
  const checks = texts.map((text) => ({
    ...place,
    ...(isPattern ? readPattern(text, flags, value) : { text, ...casing }),
    ...(match === 'none' && { match: 'not_contains' }),
  }))
  return combine(checks, match)
}

/** The criterion for one entry of a list such as `must_contain`. */
export function literalCheck(entry: Value, match: 'all' | 'none'): DraftCriterion {
  const [text, ...more] = readTexts(entry)
  if (text === undefined || more.length > 0) throw new Fault(entry, 'it is not one text', 'Give the text to look for.')
  const verb = match === 'all' ? 'contains' : 'does not contain'
  return { text: `The answer ${verb} "${text}"`, check: { type: 'contains', text, match } }
}
