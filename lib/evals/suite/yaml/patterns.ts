// Regular expressions from other tools, as JavaScript reads them. What has no sure translation is refused.

import { messageOf } from '../../../core/errors.ts'
import { unique } from '../../../core/lists.ts'
import { own } from '../../../core/mapping.ts'
import { type Field, Unusable } from './field.ts'

export interface Pattern {
  pattern: string
  flags: string
}

/** `foreign` is Go or .NET. What the two have in common beyond JavaScript means the same in both. */
export type Dialect = 'javascript' | 'foreign'

const ESCAPE = /\\(?:[pPxu]\{[\w=]{1,40}\}|[pP][A-Z]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|k<\w{1,40}>|[\s\S])/uy
const GROUP_START = /\(\?(?:P?<\w{1,40}>|<?[=!]|[a-zA-Z-]{0,9}[:)])/y
const REPEAT = /\{\d{1,9}(?:,\d{0,9})?\}/y

function tokenAt(source: string, start: number, kinds: RegExp[]): string {
  for (const kind of kinds) {
    kind.lastIndex = start
    const [token] = kind.exec(source) ?? []
    if (token) return token
  }
  return String.fromCodePoint(source.codePointAt(start) ?? 0)
}

/** Escapes, starts of groups, repeats and characters. A class is one list of its own parts, brackets included. */
function tokenize(source: string, dialect: Dialect = 'javascript'): string[][] {
  const tokens: string[][] = []
  let openClass: string[] | undefined
  for (let at = 0; at < source.length; ) {
    const token = tokenAt(source, at, openClass ? [ESCAPE] : [ESCAPE, GROUP_START, REPEAT])
    at += token.length
    if (!openClass) {
      tokens.push([token])
      if (token === '[') openClass = tokens.at(-1)
      continue
    }
    const isFirst = openClass.length === 1 || (openClass.length === 2 && openClass[1] === '^')
    const isLiteral = token === ']' && isFirst && dialect === 'foreign'
    openClass.push(isLiteral ? '\\]' : token)
    if (token === ']' && !isLiteral) openClass = undefined
  }
  return tokens
}

const END = '(?![\\s\\S])'
const ANCHORS: Record<string, string> = { '\\A': '(?<![\\s\\S])', '\\z': END, '\\Z': `(?=\\n?${END})` }

/** JavaScript would take any other letter after a backslash for the letter itself. */
const SHARED_ESCAPE = /^\\(?:[dDwWsSbBfnrtv]$|[xu][\da-fA-F]|k<|[^a-zA-Z])/

function translateEscape(token: string, isUnicode: boolean): string {
  const [, kind, name = ''] = /^\\([pP])\{?(\w+)\}?$/.exec(token) ?? []
  if (kind) return `\\${kind}{${name.length > 2 ? 'Script=' : ''}${name}}`
  if (token.startsWith('\\x{')) return token.replace('x', 'u')
  if (!SHARED_ESCAPE.test(token)) throw new SyntaxError(`JavaScript has no ${token}`)
  // With the u flag, a needless backslash is an error.
  const isNeedless = isUnicode && /^\\[^\w^$\\.*+?()[\]{}|/]$|^\\_$/u.test(token)
  return isNeedless ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token
}

function translate(source: string, flags: string): Pattern {
  const isUnicode = /\\[pP]|\\x\{|[\u{10000}-\u{10ffff}]/u.test(source)
  const translatePart = (part: string) => (part.startsWith('\\') ? translateEscape(part, isUnicode) : part)
  const parts = tokenize(source, 'foreign').map((token) => {
    const text = token.join('')
    if (token.length > 1 && /.\[:|-\[/.test(text)) throw new SyntaxError(`JavaScript has no class like ${text}`)
    if (token.length > 1) return token.map(translatePart).join('')
    if (isUnicode && '{}]'.includes(text)) return `\\${text}`
    return own(ANCHORS, text) ?? translatePart(text.replace('(?P<', '(?<'))
  })
  return { pattern: parts.join(''), flags: isUnicode ? `${flags}u` : flags }
}

const unusablePattern = (field: Field, error: unknown) =>
  new Unusable(field, `its regular expression cannot be used (${messageOf(error)})`, 'Write it in plain JavaScript.')

/** `always` are the flags with which the suite's own tool compiles every pattern. */
export function readPattern(field: Field, dialect: Dialect, always = ''): Pattern {
  const written = field.requiredText()
  const [prefix = '', inline = ''] = /^\(\?([ims]+)\)/.exec(written) ?? []
  const given = { pattern: written.slice(prefix.length), flags: unique(always + inline).join('') }
  try {
    const translated = dialect === 'foreign' ? translate(given.pattern, given.flags) : given
    const result = withoutModifiers(translated)
    new RegExp(result.pattern, result.flags)
    return result
  } catch (error) {
    throw unusablePattern(field, error)
  }
}

export const escapePattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** Whether a token stands for one character of the text. */
const isCharacter = (token: string) => !/^(?:[()|*+?^$]|\{\d|\\[bBk1-9])/.test(token)

const isBackReference = (token: string) => /^\\[k1-9]/.test(token)

const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ']

function inEitherCase(token: string): string {
  const cases = unique([token, token.toLowerCase(), token.toUpperCase()]).filter(({ length }) => length === 1)
  if (token.length === 1) return cases.length > 1 ? `[${cases.join('')}]` : token
  const [exact, loose] = [new RegExp(token), new RegExp(token, 'i')]
  const differing = LETTERS.filter((letter) => exact.test(letter) !== loose.test(letter)).join('')
  if (differing === '') return token
  return token.startsWith('[^') ? `(?:(?![${differing}])${token})` : `(?:${token}|[${differing}])`
}

const SPELLED_OUT: Record<string, Record<string, string>> = {
  s: { '.': '[\\s\\S]' },
  m: { '^': '(?<![^\\n])', $: '(?![^\\n])' },
}

function spellOut(token: string, flags: string): string {
  const special = [...flags].map((flag) => own(SPELLED_OUT[flag], token)).find(Boolean)
  return special ?? (flags.includes('i') && isCharacter(token) ? inEitherCase(token) : token)
}

/** Such as (?i:, (?s) and (?-i). */
const MODIFIER = /^\(\?(?!:)([ims]{0,3})(?:-([ims]{1,3}))?([:)])$/

/** A pattern that needs none of the flags i, m and s, whether they were on the whole of it or on a part. */
function spellOutFlags({ pattern, flags }: Pattern): string {
  const tokens = tokenize(pattern).map((token) => token.join(''))
  if (flags.includes('u')) throw new SyntaxError('a Unicode class needs a flag that cannot be given here')
  if (tokens.some(isBackReference)) throw new SyntaxError('a back reference cannot be used here')
  /** The flags of each group that is open. */
  const scopes = [flags]
  const parts = tokens.map((token) => {
    const current = scopes.at(-1) ?? ''
    const [, on = '', off = '', end] = MODIFIER.exec(token) ?? []
    const changed = [...(current + on)].filter((flag) => !off.includes(flag)).join('')
    if (end === ')' || token === ')') scopes.pop()
    if (token.startsWith('(')) scopes.push(changed)
    if (end) return end === ':' ? '(?:' : ''
    return spellOut(token, current)
  })
  return parts.join('')
}

/** Only newer versions of Node take flags for a part of a pattern, and a plan must mean the same everywhere. */
function withoutModifiers(given: Pattern): Pattern {
  const hasModifier = tokenize(given.pattern).some(([token = '']) => MODIFIER.test(token))
  return hasModifier ? { pattern: spellOutFlags(given), flags: '' } : given
}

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
