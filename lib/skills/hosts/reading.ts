// The parts from which each host's way of reading a SKILL.md is put together. No two hosts read it alike.

import { parseYamlWith, YamlError } from '../../core/text/yaml.ts'
import type { Fault } from '../read/fault.ts'
import type { LoadedSkill } from '../read/load.ts'
import { SCHEMAS } from './yaml-schemas.ts'

/** Why a host does not load a skill. */
export class Refusal extends Error {}

export function refuse(reason: string): never {
  throw new Refusal(reason)
}

export function describeFault({ rule, message, line, hint = '' }: Fault): string {
  if (rule === 'unreadable') return `${message}. ${hint.replace(/\.$/, '')}`
  return line ? `line ${line}: ${message}` : message
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim()

export const withoutBom = (text: string) => text.replace(/^\ufeff/, '')

/** A line of three dashes, perhaps with spaces after them. */
const isFence = (line: string) => /^---[ \t]*$/.test(line)

/** The lines between the first and the next that closes it, and the text after. A lone CR ends no line. */
export function splitFrontmatter(text: string, opens = isFence, closes = opens) {
  const all = text.split(/\r?\n/)
  const end = opens(all[0] ?? '') ? all.findIndex((line, at) => at > 0 && closes(line)) : -1
  return end < 0 ? undefined : { lines: all.slice(1, end), body: all.slice(end + 1).join('\n') }
}

/** The likeliest cause first. */
const HIDES_FRONTMATTER = ['unreadable', 'frontmatter-missing', 'leading-blank', 'utf-16', 'bom']

/** Why a host finds no frontmatter in a file. */
export function whyNoFrontmatter({ faults }: LoadedSkill): string {
  const [fault] = HIDES_FRONTMATTER.flatMap((id) => faults.filter(({ rule }) => rule === id))
  return fault ? describeFault(fault) : 'it has no frontmatter between two lines of --- that end in LF or CRLF'
}

export interface Dialect {
  schema: keyof typeof SCHEMAS
  /** A repeated key is no error. */
  lastKeyWins?: boolean
  /** Its parser is of the libyaml family, which is strict about tabs, escapes and Unicode's line breaks. */
  isLibyaml?: boolean
  /** A quoted value may not go on at the margin. */
  refusesMargin?: boolean
  /** What the host makes of each line for a second try, if the first fails. */
  repair?(lines: string[]): string[]
}

function leavesQuoteOpen(line: string): boolean {
  const [head = '', quote] = /^[\w-]+: +(["'])/.exec(line) ?? []
  const rest = line.slice(head.length).replace(quote === '"' ? /\\./g : /''/g, '')
  return quote !== undefined && !rest.includes(quote)
}

function tryParse(lines: string[], { schema, lastKeyWins }: Dialect): unknown {
  try {
    // The blank line stands for the opening ---, so that an error has its line in the file.
    return parseYamlWith(['', ...lines].join('\n'), { schema: SCHEMAS[schema], json: lastKeyWins })
  } catch (error) {
    if (error instanceof YamlError) return error
    throw error
  }
}

const UNICODE_BREAK = /[\x85\u2028\u2029]/g
const SURROGATE_ESCAPE = /\\(?:u|U0000)[dD][89a-fA-F]/g

function parseAsLibyaml(written: string[], dialect: Dialect): unknown {
  const tabbed = written.findIndex((line) => line.startsWith('\t'))
  if (tabbed >= 0) return new YamlError('a tab is used to indent', tabbed + 2)
  const lines = written.map((line) => line.replace(UNICODE_BREAK, '\n'))
  const value = tryParse(lines, dialect)
  if (value instanceof YamlError) {
    const broken = lines.findIndex((line, at) => line !== written[at])
    if (broken < 0 || tryParse(written, dialect) instanceof YamlError) return value
    return new YamlError('an invisible line break (U+0085, U+2028 or U+2029) ends the line early', broken + 2)
  }
  // A backslash escapes only within double quotes. An unknown escape in its place shows whether it stands there.
  const probe = lines.map((line) => line.replace(SURROGATE_ESCAPE, '\\q'))
  const result = probe.some((line, at) => line !== lines[at]) ? tryParse(probe, dialect) : value
  if (!(result instanceof YamlError)) return value
  return new YamlError('an escape such as \\ud83d is half of a character; write the character itself', result.line)
}

function parseOnce(lines: string[], dialect: Dialect): unknown {
  const { isLibyaml, refusesMargin } = dialect
  if (isLibyaml) return parseAsLibyaml(lines, dialect)
  const wrapped = refusesMargin
    ? lines.findIndex((line, at) => /^\S/.test(lines[at + 1] ?? '') && leavesQuoteOpen(line))
    : -1
  if (wrapped >= 0) return new YamlError('a quoted value goes on without an indent', wrapped + 3)
  return tryParse(lines, dialect)
}

/** The frontmatter's value, or the error that the first try gave. */
export function parseFrontmatter(lines: string[], dialect: Dialect): unknown {
  const first = parseOnce(lines, dialect)
  if (!(first instanceof YamlError) || !dialect.repair) return first
  const second = parseOnce(dialect.repair(lines), dialect)
  return second instanceof YamlError ? first : second
}

/** Our own reader knows the usual mistakes, and says them more plainly than the parser. */
export function describeYamlError({ line, reason }: YamlError, { faults }: LoadedSkill): string {
  const fault = faults.find((one) => one.line === line && ['yaml-invalid', 'duplicate-key'].includes(one.rule))
  return `line ${line}: ${fault?.message.replace('. Strict hosts drop the skill', '') ?? `not valid YAML: ${reason}`}`
}

export function parseOrRefuse(lines: string[], dialect: Dialect, skill: LoadedSkill): unknown {
  const value = parseFrontmatter(lines, dialect)
  return value instanceof YamlError ? refuse(describeYamlError(value, skill)) : value
}

export const isValidYaml = (text: string) => !(parseOnce([text], { schema: 'core' }) instanceof YamlError)

/** The key and the value of a line that starts with a match of `head`, which ends at the colon. */
export function splitEntry(line: string, head: RegExp): { head: string; value: string } | undefined {
  const found = head.exec(line)?.[0]
  return found === undefined ? undefined : { head: found, value: line.slice(found.length).trim() }
}

export const isQuoted = (value: string) => value.length > 1 && /^["']/.test(value) && value.endsWith(value[0] ?? '')

export const unquoted = (value: string) => (isQuoted(value) ? value.slice(1, -1) : value)

/** The length of a text once it is escaped for XML. */
export const xmlLength = (text: string) =>
  text.replace(/&/g, '&amp;').replace(/[<>]/g, '&lt;').replace(/["']/g, '&quot;').length
