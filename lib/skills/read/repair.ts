// Works out what a frontmatter value that YAML refuses or misreads was meant to be, and the edit that fixes it.

import { mappingOf } from '../../core/mapping.ts'
import { excerpt } from '../../core/text/text.ts'
import { parseYaml, YamlError } from '../../core/text/yaml.ts'
import { type Entry, entriesOf, entryAt, foldedValue } from './entries.ts'
import type { Fault } from './fault.ts'
import { KNOWN_KEYS } from './keys.ts'

function quoted(text: string): string {
  // Line-based hosts strip quotes but read no escapes, so choose the kind that needs none.
  return /["\\]/.test(text) && !/['\p{Cc}]/u.test(text) ? `'${text}'` : JSON.stringify(text)
}

interface IntendedValue {
  text: string
  /** A comment after it, with the space before. */
  comment: string
}

const editToQuote = ({ start, end, head }: Entry, { text, comment }: IntendedValue) => ({
  start,
  end,
  lines: [`${head} ${quoted(text)}${comment}`],
})

/** An entry's value, parsed without the rest of the frontmatter. */
function parseAlone(lines: string[], { head, indent, start, end }: Entry): unknown {
  const first = `${' '.repeat(indent)}${head.slice(indent)}${lines[start]?.slice(head.length)}`
  try {
    return Object.values(mappingOf(parseYaml([first, ...lines.slice(start + 1, end)].join('\n'))))[0]
  } catch (error) {
    if (error instanceof YamlError) return error
    throw error
  }
}

/** "# note" is a comment that somebody meant. In prose, "#finance", "## Notes", "# 12" and "# of rows" are not. */
const COMMENT = { prose: /(?<!\S)#(?:$|\s(?!\s{0,20}(?:\d|of\b)))/, other: /(?<=\s)#/ }

/** A wrapped line that may be a key, a list item or a comment, and not more of the text. */
function isDoubtful(line: string, { indent }: Entry): boolean {
  const text = line.trimStart()
  if (!text.startsWith('#')) return /^(- |[a-z][\w-]*:(\s|$))/.test(text)
  return line.length - text.length <= indent || text.search(COMMENT.prose) === 0
}

/** A comment can only be on a value's last line: a # before more text is a part of that text. */
function splitComment(whole: string, lastLine: string, prose: boolean): IntendedValue {
  const at = lastLine.search(prose ? COMMENT.prose : COMMENT.other)
  // Somebody who writes one # as a word most likely means the next as one too.
  const hasHashInText = prose && /(?<!\S)#/.test(whole.slice(0, whole.length - lastLine.length + at))
  const text = at < 0 || hasHashInText ? whole : whole.slice(0, whole.length - lastLine.length + at).trimEnd()
  return { text, comment: whole.slice(text.length) }
}

function unwrapped(text: string, quote: string): string | undefined {
  const inner = text.slice(1, -1)
  const first = inner.indexOf(quote)
  // `"a" or "b"` starts and ends with a quote, but is not wrapped in them: its first inner quote closes.
  const opens = first < 0 || /\s/.test(inner[first - 1] ?? '') || /^\w'\w/.test(inner.slice(first - 1))
  return text.length > 1 && text.endsWith(quote) && opens ? inner : undefined
}

/** The text that an entry which YAML cannot read was meant to hold, where that is beyond doubt. */
function intendedValue(lines: string[], entry: Entry, prose: boolean): IntendedValue | undefined {
  const more = lines.slice(entry.start + 1, entry.end)
  if (more.length > 0 && (!prose || more.some((line) => isDoubtful(line, entry)))) return undefined
  const whole = foldedValue(lines, entry)
  if (/^[|>][+\-\d]*(\s|$)/.test(entry.value) || (!prose && /^[[{]/.test(whole))) return undefined
  const { text, comment } = splitComment(whole, more.at(-1)?.trim() ?? entry.value, prose)
  const quote = /^["']/.exec(whole)?.[0]
  if (!quote) return { text, comment }
  const isList = ['list', 'tools'].includes(KNOWN_KEYS.get(entry.key)?.kind ?? '')
  if (isList || comment || !whole.includes(quote, 1)) return undefined
  return { text: (prose ? unwrapped(whole, quote) : undefined) ?? whole, comment }
}

function causeOf(text: string, error: YamlError): string {
  if (/^["']/.test(text)) return 'its quotes or backslashes do not pair up'
  if (/^[[{*&!%@`|>]/.test(text)) return `it starts with ${text[0]}`
  return /:(\s|$)/.test(text) ? 'it holds a colon before a space or a line end' : error.reason
}

function repairSyntax(lines: string[], entry: Entry, prose: boolean, error: YamlError): Fault[] {
  const meant = intendedValue(lines, entry, prose)
  if (!meant) return []
  return [
    {
      rule: 'yaml-invalid',
      message: `"${entry.key}" is not valid YAML: ${causeOf(foldedValue(lines, entry), error)}. Strict hosts drop the skill`,
      line: Math.min(entry.start + error.line, entry.end),
      column: error.column,
      hint: 'Put the value in quotes.',
      edit: editToQuote(entry, meant),
    },
  ]
}

/** The place of the # at which YAML ends a plain text, if what follows it looks like more of that text. */
function findCut(lines: string[], entry: Entry): { line: number; column: number; word: string } | undefined {
  let before = ''
  for (let at = entry.start; at < entry.end; at++) {
    const line = lines[at] ?? ''
    const from = at === entry.start ? entry.head.length : 0
    const hash = /(?<!\S)#/.exec(line.slice(from))
    if (!hash) {
      before = line.slice(from).trim() || before
      continue
    }
    const rest = line.slice(from + hash.index)
    const startsLine = at > entry.start && line.trimStart() === rest && hash.index > entry.indent
    const breaksSentence = startsLine && before !== '' && !/[.!?。)]$/.test(before)
    if (rest.search(COMMENT.prose) === 0 && !breaksSentence) return undefined
    return { line: at + 1, column: from + hash.index + 1, word: /^#+\s*\S*/.exec(rest)?.[0] ?? '#' }
  }
  return undefined
}

function yamlKindOf(value: unknown): string {
  if (Array.isArray(value)) return 'list'
  return typeof value === 'object' ? 'mapping' : typeof value
}

/** Prose that is valid YAML, but is not read as the text that was written. */
function repairMeaning(lines: string[], entry: Entry, value: unknown): Fault[] {
  // Quotes, a block, an alias, or text after an anchor or a tag, is YAML used on purpose.
  if ((typeof value === 'string' ? /^["'&!|>]/ : /^["'*]/).test(foldedValue(lines, entry))) return []
  const meant = intendedValue(lines, entry, true)
  const edit = meant?.text ? editToQuote(entry, meant) : undefined
  const hint = 'Put the value in quotes.'
  if (value === null || typeof value === 'string') {
    const cut = entry.key === 'name' ? undefined : findCut(lines, entry)
    if (!cut) return []
    const { line, column, word } = cut
    const message = `YAML cuts "${entry.key}" at ${excerpt(word, 40)}, and takes the rest for a comment`
    const choice = 'Put the value in quotes or, if that line is a comment, start it at the margin.'
    return [{ rule: 'yaml-comment', message, line, column, hint: edit ? hint : choice, edit }]
  }
  if (!edit) return []
  const kind = yamlKindOf(value)
  const rule = entry.key === 'name' || entry.key === 'description' ? 'not-text' : 'field-type'
  return [{ rule, message: `YAML reads "${entry.key}" as a ${kind}, not as text`, line: entry.start + 1, hint, edit }]
}

const isProse = (entry: Entry) => KNOWN_KEYS.get(entry.key)?.kind === 'prose'

/** The faults of valid YAML that is misread. `data` is what it parsed to. */
export function findMisreadings(lines: string[], entries: Entry[], data: Record<string, unknown>): Fault[] {
  const suspect = ({ key, start, end }: Entry) =>
    typeof data[key] !== 'string' || lines.slice(start, end).some((line) => line.includes('#'))
  return entries
    .filter((entry) => isProse(entry) && suspect(entry))
    .flatMap((entry) => repairMeaning(lines, entry, parseAlone(lines, entry)))
}

/** The values that make YAML invalid and that quotes would fix, at any depth. */
export function findUnquoted(lines: string[], from: number, to: number, depth = 0): Fault[] {
  const anchors = new Set(lines.slice(from, to).flatMap((line) => /[:-] +&(\S+)/.exec(line)?.[1] ?? []))
  const usesAlias = ({ start, end }: Entry) =>
    lines
      .slice(start, end)
      .some((line) => [...line.matchAll(/\*([^\s,\]}]+)/g)].some((alias) => anchors.has(alias[1] ?? '')))
  return entriesOf(lines, from, to).flatMap((entry) => {
    const value = parseAlone(lines, entry)
    if (!(value instanceof YamlError) || usesAlias(entry)) return []
    const prose = depth === 0 && isProse(entry)
    if (entry.value !== '' || prose) return repairSyntax(lines, entry, prose, value)
    return depth < 4 ? findUnquoted(lines, entry.start + 1, entry.end, depth + 1) : []
  })
}

/** Known keys whose colon is full-width, or has no plain space after it. */
export function findCrampedKeys(lines: string[], from: number, to: number): Fault[] {
  return lines.slice(from, to).flatMap((line, offset): Fault[] => {
    const [, key = '', value] = /^([\w-]+)(?:：\s{0,80}|:[\u00a0\u3000]{1,80}|:(?=\S))(.*)$/s.exec(line) ?? []
    if (!KNOWN_KEYS.has(key)) return []
    const start = from + offset
    const edit = { start, end: start + 1, lines: [`${key}: ${value}`.trimEnd()] }
    const message = `"${key}" is not followed by a plain colon and a plain space, so YAML sees no key there`
    return [{ rule: 'yaml-invalid', message, line: start + 1, column: key.length + 1, hint: `Write "${key}: ".`, edit }]
  })
}

/** The entries that can be read when the whole cannot. */
export function salvage(lines: string[], entries: Entry[]): Record<string, unknown> {
  const readable = entries.map((entry) => {
    const whole = parseAlone(lines, entry)
    const firstLine = entryAt(lines, entry.start, entry.start + 1) ?? entry
    return [entry.key, whole instanceof YamlError ? parseAlone(lines, firstLine) : whole] as const
  })
  return Object.fromEntries(readable.filter(([, value]) => !(value instanceof YamlError)))
}
