/** One `key: value` of the frontmatter, at any depth, found by its lines alone so that broken YAML has them too. */
export interface Entry {
  key: string
  /** The column of the key, from 0. */
  indent: number
  /** Its lines, as indexes into the file's; `end` is one past the last that is not blank or a comment. */
  start: number
  end: number
  /** The first line up to and including the colon. */
  head: string
  /** The rest of the first line, trimmed. */
  value: string
}

const KEY_LINE = /^( *(?:- +)*)(?:"([^"]*)"|'([^']*)'|([^\s#'"[{&*!|>%@`-][^:]*))(?:(?<=["']) *)?:(?=[ \t]|$)/

const indentOf = (line: string) => line.search(/[^ \t]/)

/** The entry that starts on line `start`, if one does. */
export function entryAt(lines: string[], start: number, limit: number): Entry | undefined {
  const line = lines[start] ?? ''
  const match = KEY_LINE.exec(line)
  if (!match) return undefined
  const indent = match[1]?.length ?? 0
  const value = line.slice(match[0].length).trim()
  let end = start + 1
  for (let at = end; at < limit; at++) {
    const next = lines[at] ?? ''
    const depth = indentOf(next)
    if (depth < 0 || (next[depth] === '#' && depth <= indent)) continue
    // A list may stand at the depth of its own key.
    const listItem = depth === indent && /^(#|$)/.test(value) && /^-( |$)/.test(next.slice(depth))
    if (depth <= indent && !listItem) break
    end = at + 1
  }
  return { key: (match[2] ?? match[3] ?? match[4] ?? '').trim(), indent, start, end, head: match[0], value }
}

/** The outermost entries between two lines. */
export function entriesOf(lines: string[], from: number, to: number): Entry[] {
  const entries: Entry[] = []
  for (let at = from; at < to; ) {
    const entry = entryAt(lines, at, to)
    if (entry) entries.push(entry)
    at = entry?.end ?? at + 1
  }
  return entries
}

/** An entry's value as one line of text, as YAML folds a plain one. */
export function foldedValue(lines: string[], { value, start, end }: Entry): string {
  const parts = [value, ...lines.slice(start + 1, end).map((line) => line.trim())]
  return parts
    .join('\n')
    .trim()
    .replace(/\n+/g, (breaks) => breaks.slice(1) || ' ')
}
