import matter from 'gray-matter'
import { isMapping } from '../../core/mapping.ts'
import { excerpt, positionAt } from '../../core/text/text.ts'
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

/**
 * gray-matter only splits the text, since the YAML may need repairs before it parses. Passing options also bypasses
 * its cache, which would keep every text.
 */
const OPTIONS = { engines: { yaml: { parse: () => ({}), stringify: formatYaml }, javascript: refuseCode } }

/** The text of a SKILL.md. */
export const formatSkill = (data: object, content: string) => matter.stringify({ content }, data, OPTIONS)

/** The lines between the two `---`, parsed. An error is returned, with its line in the file. */
function parseLines(lines: string[], open: number, lastKeyWins = false): unknown {
  try {
    return parseYaml(['', ...lines.slice(open + 1, -1)].join('\n'), lastKeyWins) ?? {}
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
    const message = 'The frontmatter is not a set of keys and values'
    return { rule, message, line: open + 2, hint: 'Write one "key: value" on each line.' }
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
  let result = parseLines(lines, open)
  const fix = (found: Fault[]) => {
    if (found.length === 0) return
    faults.push(...found)
    lines = withEditsInPlace(lines, found)
    const hasDuplicate = faults.some(({ rule }) => rule === 'duplicate-key')
    result = parseLines(lines, open, hasDuplicate)
  }
  const isRead = () => isMapping(result) && !(result instanceof YamlError)

  if (!isRead()) fix(findCrampedKeys(lines, open + 1, close))
  const entries = entriesOf(lines, open + 1, close)
  if (!isRead()) fix([...findUnquoted(lines, open + 1, close), ...findDuplicates(entries)])
  if (!isRead()) {
    faults.push(describeFailure(result, open))
    return { data: salvage(lines, entries), understood: false, entries, faults }
  }
  // The entries are read again, since those above are of the lines before their repairs.
  const repaired = faults.length > 0 ? entriesOf(lines, open + 1, close) : entries
  fix(findMisreadings(lines, repaired, result as SkillDocument['data']))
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

/** A line break that white space follows. gray-matter takes quadratic time over a run of them. */
const BREAK_BEFORE_SPACE = /[\n\u2028\u2029](?=\s)/g

/** gray-matter copies all that it is given, so it first gets only as much as most frontmatter needs. */
const USUAL_LENGTH = 1500

/** The offset at which gray-matter ends the frontmatter: before any line that starts with ---, or else at the end. */
function findFrontmatterEnd(head: string, length = USUAL_LENGTH): number {
  // Spaces in their place move no offset. The first line stays apart, since more on it would name a language.
  const rest = head.indexOf('\n') + 1 || head.length
  const flattened = head.slice(0, rest) + head.slice(rest, length).replace(BREAK_BEFORE_SPACE, ' ')
  const end = '---'.length + matter(flattened, OPTIONS).matter.length
  return end === flattened.length && end < head.length ? findFrontmatterEnd(head, head.length) : end
}

/** Splits and reads a SKILL.md that has Unix line ends. */
export function readDocument(text: string): SkillDocument {
  function refuse(message: string, hint: string, details?: Partial<Fault>): SkillDocument {
    const faults = [{ rule: 'frontmatter-missing', message, hint, ...details }]
    return { data: {}, understood: false, lines: [], entries: [], body: text, bodyLine: 1, faults }
  }

  // gray-matter sees no frontmatter after a blank line, which we report and read past.
  const start = text.lastIndexOf('\n', text.search(/\S/)) + 1
  const head = text.slice(start, start + MAX_FRONTMATTER_KILOBYTES * 1024)
  if (!matter.test(head))
    return refuse('The file does not start with frontmatter', 'Start it with ---, a name, a description and --- again.')
  const tag = excerpt(head.split('\n', 1)[0]?.slice(3).trim() ?? '', 200)
  if (tag)
    return refuse(`The frontmatter opens with "---${tag}"; only plain YAML is read`, 'Put --- alone on the first line.')

  const closer = start + findFrontmatterEnd(head)
  const closingLine = /^\n---[^\n]*/.exec(text.slice(closer))?.[0]
  const hint = 'End it with a line that holds only ---.'
  if (closingLine === undefined) {
    if (!text.includes('\n---', closer - 3)) return refuse('The frontmatter is never closed', hint)
    const message = `The frontmatter is larger than ${MAX_FRONTMATTER_KILOBYTES} KB`
    return refuse(message, 'Move the bulk into the body.', { rule: 'too-large' })
  }
  if (!/^\n---[ \t\u00a0]*$/.test(closingLine)) {
    const message = `The frontmatter stops at "${excerpt(closingLine, 40)}", since that line starts with ---`
    return refuse(message, hint, { line: positionAt(text, closer + 1).line })
  }

  const end = closer + closingLine.length
  const lines = text.slice(0, end).split('\n')
  const open = lines.findIndex((line) => line.startsWith('---'))
  const { faults, ...read } = interpret(lines, open)
  const body = text.slice(end + 1)
  return { ...read, lines, body, bodyLine: lines.length + 1, faults: [...delimiterFaults(lines, open), ...faults] }
}
