import matter from 'gray-matter'
import { isMapping } from '../../core/mapping.ts'
import { formatYaml, parseYaml, YamlError } from '../../core/text/yaml.ts'
import { type Entry, entriesOf } from './entries.ts'
import { type Fault, withEditsInPlace } from './fault.ts'
import { findCrampedKeys, findMisreadings, findUnquoted, salvage } from './repair.ts'

const MAX_FRONTMATTER_KILOBYTES = 64

export interface SkillDocument {
  data: Record<string, unknown>
  /** All of the frontmatter was understood, perhaps after repairs. */
  understood: boolean
  /** The file's lines, as written, up to the end of the frontmatter. */
  lines: string[]
  entries: Entry[]
  body: string
  bodyLine: number
  faults: Fault[]
}

function refuseCode(): never {
  throw new Error('frontmatter is never executed')
}

// Passing options also bypasses gray-matter's cache, in which broken YAML succeeds the second time.
const optionsWith = (lastKeyWins: boolean) => ({
  engines: {
    yaml: { parse: (text: string) => (parseYaml(text, lastKeyWins) ?? {}) as object, stringify: formatYaml },
    javascript: refuseCode,
  },
})
const STRICT = optionsWith(false)
const LENIENT = optionsWith(true)

/** The text of a SKILL.md. */
export const formatSkill = (data: object, content: string) => matter.stringify({ content }, data, STRICT)

/** The lines between the two `---`, parsed. An error's line is the file's. */
function parse(lines: string[], open: number, options = STRICT): unknown {
  try {
    return matter(['---', ...lines.slice(open + 1, -1), '---'].join('\n'), options).data
  } catch (error) {
    if (!(error instanceof YamlError)) throw error
    return new YamlError(error.reason, Math.min(open + error.line, lines.length), error.column)
  }
}

function findDuplicates(entries: Entry[]): Fault[] {
  const firstLines = new Map<string, number>()
  return entries.flatMap(({ key, start }) => {
    const first = firstLines.get(key)
    if (first === undefined) firstLines.set(key, start + 1)
    const message = `"${key}" is given twice, first on line ${first}. Strict hosts drop the skill`
    return first === undefined ? [] : [{ rule: 'duplicate-key', message, line: start + 1, hint: 'Keep one of them.' }]
  })
}

function describeFailure(result: unknown, open: number): Fault {
  const rule = 'yaml-invalid'
  if (!(result instanceof YamlError)) {
    return {
      rule,
      message: 'The frontmatter is not a set of keys and values',
      line: open + 2,
      hint: 'Write one "key: value" on each line.',
    }
  }
  const { reason, line, column } = result
  const hint = /alias/.test(reason)
    ? 'Put quotes around a value that starts with *, and write values out in place of many aliases.'
    : 'Indent with spaces, indent the later lines of a long value, close every quote and bracket, and give each key once.'
  return { rule, message: `The frontmatter is not valid YAML: ${reason}`, line, column, hint }
}

/** Reads the frontmatter as it was meant, and says where a YAML parser would disagree. */
function interpret(written: string[], open: number): Pick<SkillDocument, 'data' | 'understood' | 'entries' | 'faults'> {
  const close = written.length - 1
  const faults: Fault[] = []
  let lines = written
  let result = parse(lines, open)
  const fix = (found: Fault[]) => {
    if (found.length === 0) return
    faults.push(...found)
    lines = withEditsInPlace(lines, found)
    result = parse(lines, open, faults.some((fault) => fault.rule === 'duplicate-key') ? LENIENT : STRICT)
  }
  const isRead = () => isMapping(result) && !(result instanceof YamlError)

  if (!isRead()) fix(findCrampedKeys(lines, open + 1, close))
  const entries = entriesOf(lines, open + 1, close)
  if (!isRead()) fix([...findUnquoted(lines, open + 1, close), ...findDuplicates(entries)])
  if (!isRead())
    return {
      data: salvage(lines, entries),
      understood: false,
      entries,
      faults: [...faults, describeFailure(result, open)],
    }
  // The entries are read again, since those above are of the lines before their repairs.
  fix(
    findMisreadings(
      lines,
      faults.length > 0 ? entriesOf(lines, open + 1, close) : entries,
      result as SkillDocument['data'],
    ),
  )
  return { data: result as SkillDocument['data'], understood: true, entries, faults }
}

function delimiterFaults(lines: string[], open: number): Fault[] {
  const faults: Fault[] = [open, lines.length - 1]
    .filter((at) => lines[at] !== '---')
    .map((at) => ({
      rule: 'delimiter',
      message: 'There are spaces after ---, which the claude.ai upload check refuses',
      line: at + 1,
      hint: 'Remove them.',
      edit: { start: at, end: at + 1, lines: ['---'] },
    }))
  if (open === 0) return faults
  const message = 'The file starts with a blank line, so hosts see no frontmatter'
  return [
    { rule: 'leading-blank', message, hint: 'Make --- the first line.', edit: { start: 0, end: open, lines: [] } },
    ...faults,
  ]
}

function without(text: string, message: string, hint: string, rule = 'frontmatter-missing'): SkillDocument {
  return {
    data: {},
    understood: false,
    lines: [],
    entries: [],
    body: text,
    bodyLine: 1,
    faults: [{ rule, message, hint }],
  }
}

/** Splits and reads a SKILL.md that has Unix line ends. */
export function readDocument(text: string): SkillDocument {
  const start = text.search(/\S/)
  const opening = (start === 0 || text[start - 1] === '\n') && /^---(.*)/.exec(text.slice(start, start + 200))
  if (!opening)
    return without(
      text,
      'The file does not start with frontmatter',
      'Start it with ---, a name, a description and --- again.',
    )
  const tag = opening[1]?.trim()
  if (tag)
    return without(
      text,
      `The frontmatter opens with "---${tag}"; only plain YAML is read`,
      'Put --- alone on the first line.',
    )
  const closer = /\n---[ \t\u00a0]*(?=\n|$)/g
  closer.lastIndex = start
  if (!closer.test(text))
    return without(text, 'The frontmatter is never closed', 'End it with a line that holds only ---.')
  if (closer.lastIndex > MAX_FRONTMATTER_KILOBYTES * 1024) {
    return without(
      text,
      `The frontmatter is larger than ${MAX_FRONTMATTER_KILOBYTES} KB`,
      'Move the bulk into the body.',
      'too-large',
    )
  }
  const lines = text.slice(0, closer.lastIndex).split('\n')
  const open = lines.findIndex((line) => line.startsWith('---'))
  const { faults, ...read } = interpret(lines, open)
  return {
    ...read,
    lines,
    body: text.slice(closer.lastIndex + 1),
    bodyLine: lines.length + 1,
    faults: [...delimiterFaults(lines, open), ...faults],
  }
}
