// The regular expressions of YAML suites, and the forms that our checks need them in.

import { messageOf } from '../../../core/errors.ts'
import { own } from '../../../core/mapping.ts'
import { type Dialect, isCharacter, type Pattern, spellOutFlags, toJavaScript, tokenize } from '../foreign-patterns.ts'
import { type Field, Unusable } from './field.ts'

const unusablePattern = (field: Field, error: unknown) =>
  new Unusable(field, `its regular expression cannot be used (${messageOf(error)})`, 'Write it in plain JavaScript.')

export function readPattern(field: Field, dialect: Dialect, always = ''): Pattern {
  const written = field.requiredText()
  try {
    return toJavaScript(written, dialect, always)
  } catch (error) {
    throw unusablePattern(field, error)
  }
}

export const escapePattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** The same pattern for a place that takes no flags, and that may join it to others. */
export function withoutFlags(field: Field, given: Pattern): string {
  try {
    return spellOutFlags(given)
  } catch (error) {
    throw unusablePattern(field, error)
  }
}

const ESCAPED_IN_JSON = ['"', '\\', '\n', '\r', '\t']
const AFTER_WORD = '(?<=\\w)(?<!(?<!\\\\)(?:\\\\\\\\)*\\\\[nrt])'
const BOUNDARY = `(?:${AFTER_WORD}(?!\\w)|(?!${AFTER_WORD})(?=\\w))`

/** A token that matches in a JSON string what it matched in the string's value. */
function inJsonString(token: string, start: string): string {
  const anchor = own({ '^': `(?<=${start})`, $: '(?=")', '\\b': BOUNDARY, '\\B': `(?!${BOUNDARY})` }, token)
  if (anchor || !isCharacter(token)) return anchor ?? token
  const matched = ESCAPED_IN_JSON.filter((character) => new RegExp(token).test(character))
  if (matched.length === 0) return token
  const escaped = matched.map((character) => escapePattern(JSON.stringify(character).slice(1, -1)))
  return `(?:(?!["\\\\])${token}|${escaped.join('|')})`
}

/** A pattern for a tool's whole input, as JSON, from one for the text of an argument with any of these names. */
export function argumentPattern(names: string[], field: Field, given: Pattern): string {
  const start = `"(?:${names.map(escapePattern).join('|')})":"`
  const tokens = tokenize(withoutFlags(field, given)).map((token) => token.join(''))
  // The n of an escaped line break must not pass for the character before a match.
  if (tokens.some((token) => token === '(?<=' || token === '(?<!'))
    throw new Unusable(field, "its regular expression looks behind, which cannot be done in a tool's argument")
  return `${start}(?:[^"\\\\]|\\\\.)*?(?:${tokens.map((token) => inJsonString(token, start)).join('')})`
}

/** One pattern for a text in which all of `wanted` are found, and none of `unwanted`. */
export function joinPatterns(wanted: string[], unwanted: string[] = []): string | undefined {
  if (unwanted.length === 0 && wanted.length <= 1) return wanted[0]
  const ahead = (sign: string) => (pattern: string) => `(?${sign}[\\s\\S]*?(?:${pattern}))`
  return `^${[...wanted.map(ahead('=')), ...unwanted.map(ahead('!'))].join('')}`
}
