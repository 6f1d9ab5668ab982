// Regular expressions from other tools, as JavaScript reads them. What has no sure translation is refused.

import { unique } from '../../core/lists.ts'
import { own } from '../../core/mapping.ts'

export interface Pattern {
  pattern: string
  flags: string
}

/** `foreign` is Go or .NET, which agree in all that they both have. Python differs from them only in \Z. */
export type Dialect = 'javascript' | 'foreign' | 'python'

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
export function tokenize(source: string, dialect: Dialect = 'javascript'): string[][] {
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
    const isLiteral = token === ']' && isFirst && dialect !== 'javascript'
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

function translate({ pattern: source, flags }: Pattern, dialect: Dialect): Pattern {
  const isUnicode = /\\[pP]|\\x\{|[\u{10000}-\u{10ffff}]/u.test(source)
  const translatePart = (part: string) => (part.startsWith('\\') ? translateEscape(part, isUnicode) : part)
  const parts = tokenize(source, dialect).map((token) => {
    const text = token.join('')
    if (token.length > 1 && /.\[:/.test(text)) throw new SyntaxError('JavaScript has no POSIX classes')
    if (token.length > 1 && text.includes('-[')) throw new SyntaxError(`JavaScript has no class like ${text}`)
    if (token.length > 1) return token.map(translatePart).join('')
    if (isUnicode && '{}]'.includes(text)) return `\\${text}`
    if (dialect === 'python' && text === '\\Z') return END
    return own(ANCHORS, text) ?? translatePart(text.replace('(?P<', '(?<'))
  })
  return { pattern: parts.join(''), flags: unique(isUnicode ? `${flags}u` : flags).join('') }
}

/** Whether a token stands for one character of the text. */
export const isCharacter = (token: string) => !/^(?:[()|*+?^$]|\{\d|\\[bBk1-9])/.test(token)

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
export function spellOutFlags({ pattern, flags }: Pattern): string {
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

/** `always` are the flags with which the suite's own tool compiles every pattern. Throws a SyntaxError. */
export function toJavaScript(written: string, dialect: Dialect, always = ''): Pattern {
  const [prefix = '', inline = ''] = /^\(\?([ims]+)\)/.exec(written) ?? []
  const given = { pattern: written.slice(prefix.length), flags: unique(always + inline).join('') }
  const result = withoutModifiers(dialect === 'javascript' ? given : translate(given, dialect))
  new RegExp(result.pattern, result.flags)
  return result
}
