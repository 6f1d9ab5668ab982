import { basename, extname } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { nearest } from '../../core/text/suggest.ts'
import { parseYaml } from '../../core/text/yaml.ts'
import { isBuiltInCheck, shortCheck } from './checks.ts'
import { badScenario, type Draft, type DraftCriterion } from './scenario.ts'

const HEADINGS = new Map(
  Object.entries({
    type: ['type'],
    prompt: ['task prompt', 'prompt', 'task'],
    persona: ['persona', 'user persona'],
    criteria: ['acceptance criteria', 'criteria'],
    notes: ['grading notes', 'notes'],
    model: ['model for this test', 'model'],
  }).flatMap(([section, titles]) => titles.map((title) => [title, section])),
)
const FULL_TITLES = ['task prompt', 'acceptance criteria', 'grading notes', 'model for this test', 'persona']

const ITEM = /^(\s*)(?:\d+[.)]\s*|[-*+•–]\s+)(?:\[[ xX]\]\s+)?(.*)$/s
const CHECK_LINE =
  /^(?:\s+[-*+]\s+|\s*)`?([Cc]heck(?=:\s+`?\{)|regex|tool_used|tool_order|file_exists|command)`?:\s+(.+)$/s

/** A heading of the author's own that is meant for the grader, and must not reach a runner as part of the prompt. */
const FOR_THE_GRADER = /expect|grader|grading|rubric|criteri|solution/i

/** A heading's level and text. A line in bold counts, since people use one as a heading. */
function headingOf(line: string): { level: number; title: string } | undefined {
  const [, marks, title = /^\*\*([^*]+)\*\*:?\s*$/.exec(line)?.[1]] = /^ {0,3}(#{1,6})\s*(\S.*)$/.exec(line) ?? []
  return title === undefined
    ? undefined
    : {
        level: marks?.length ?? 7,
        title: title.replace(/(?<![\s#:：])[\s#:：]+$/, '').replace(/^\*+|(?<!\*)\*+$/g, ''),
      }
}

/** The section that a heading starts. Any other heading is part of the text, as one in a prompt is. */
function sectionOf(line: string, level: number | undefined, taken: Map<string, string[]>): string | undefined {
  const heading = headingOf(line)
  if (!heading) return undefined
  const title = heading.title
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/^\d+[.)] ?/, '')
    .replace(/^([^(]*?) ?\(.*\)$|:$/, '$1')
  const full =
    title.length > 6 &&
    FULL_TITLES.find((other) => Math.abs(other.length - title.length) <= 2 && nearest(title, [other]))
  // A short title such as "Notes" might be the prompt's own, unless it stands at the level of the other sections.
  const atLevel = level === undefined || heading.level === level || taken.has('criteria')
  const section = HEADINGS.get(full || (atLevel ? title : ''))
  return section && !taken.has(section) ? section : undefined
}

function splitSections(lines: string[], warn: (message: string) => void): Map<string, string[]> {
  const sections = new Map<string, string[]>()
  let current: string[] = []
  let level: number | undefined
  let fence = ''
  for (const line of lines) {
    const mark = /^\s*(`{3,}|~{3,}(?!~))[^`]*$/.exec(line)?.[1]
    if (mark && (fence === '' || mark.startsWith(fence))) fence = fence === '' ? mark : ''
    const section = fence === '' ? sectionOf(line, level, sections) : undefined
    const own = fence === '' && section === undefined && level !== undefined && headingOf(line)?.level === level
    if (own && FOR_THE_GRADER.test(line)) {
      current = sections.get('more notes') ?? []
      sections.set('more notes', current)
    } else if (own && current === sections.get('prompt'))
      warn(`"${line}" is no section that eval knows, so the runs get it as part of the prompt.`)
    if (section === undefined) current.push(line)
    else {
      current = []
      level ??= headingOf(line)?.level
      sections.set(section, current)
    }
  }
  return sections
}

function readCheck(kind: string, written: string, file: string): DraftCriterion['check'] {
  const value = written.trim().replace(/^`([^`]*)`$/, '$1')
  if (isBuiltInCheck(kind)) return shortCheck(kind, value)
  const hint = 'Write it on one line, as in: check: { type: file_exists, path: out.md }'
  try {
    const check = mappingOf(parseYaml(value))
    if (typeof check.type === 'string') return { ...check, type: check.type }
  } catch (error) {
    throw badScenario(file, `the check ${value} is ${messageOf(error)}`, hint)
  }
  throw badScenario(file, `the check ${value} has no type`, hint)
}

function readCriteria(lines: string[], file: string): DraftCriterion[] {
  const criteria: DraftCriterion[] = []
  const written = lines
    .join('\n')
    .replace(/<!--.*?(-->|$)/gs, (comment, closer) => (closer ? '' : comment))
    .split('\n')
  const indent = written.reduce((least, line) => Math.min(least, ITEM.exec(line)?.[1]?.length ?? Infinity), Infinity)
  let open: DraftCriterion | undefined
  let afterBlank = false
  for (const line of written) {
    const [, kind, value] = CHECK_LINE.exec(line) ?? []
    const [, spaces = '', item = indent === Infinity && /\S/.test(line) ? line.trim() : undefined] =
      ITEM.exec(line) ?? []
    if (headingOf(line) || /^\s*([-*_]\s*){3,}$/.test(line)) open = undefined
    else if (open && kind && value && !(ITEM.test(line) && spaces.length <= indent)) {
      if (open.check)
        throw badScenario(
          file,
          `criterion ${criteria.length} has two checks`,
          'Give each check a criterion of its own.',
        )
      open.check = readCheck(kind.toLowerCase(), value, file)
    } else if (item && spaces.length <= indent + 1) {
      const [, type = '', text = item] = /^[*_]*\[([^\]]{1,30})\](?!\()[*_:]*\s*(.+)$/s.exec(item) ?? []
      open = { text: text.trim(), type: type.replace(/^./, (letter) => letter.toUpperCase()) }
      criteria.push(open)
    } else if (open && /\S/.test(line) && (!afterBlank || /^\s/.test(line))) open.text += ` ${line.trim()}`
    else if (/\S/.test(line)) open = undefined
    afterBlank = line.trim() === ''
  }
  return criteria
}

function readModel(text: string): string | null {
  const named = /\b(?:claude-[\w.[\]-]*[\w\]]|opus|sonnet|haiku|inherit|default|any)\b/i.exec(text)?.[0].toLowerCase()
  const model = named ?? /\w[\w.:/-]*\w/.exec(text)?.[0]
  return model && !['inherit', 'default', 'any'].includes(model) ? model : null
}

/** A Markdown scenario; `undefined` for any other Markdown file, since support files share its folder. */
export function readMarkdownScenario(file: string, text: string, warn: (message: string) => void): Draft | undefined {
  const lines = text.split('\n')
  const first = lines.map(headingOf).find(Boolean)
  const name = /^scenario\b\s*\d*\s*[:：–—-]?\s*(.*)/i.exec(first?.title ?? '')?.[1]
  const sections = splitSections(lines, (message) => warn(`${file}: ${message}`))
  if (name === undefined && !(sections.has('prompt') && sections.has('criteria'))) return undefined
  const section = (key: string) =>
    (sections.get(key) ?? [])
      .join('\n')
      .trim()
      .replace(/\n\n-{3,}$/, '')
      .trim()
  return {
    id: basename(file, extname(file)),
    source: file,
    name,
    type: /[\p{L}][\p{L} -]*/u.exec(section('type'))?.[0].trim().toLowerCase().replaceAll(' ', '-'),
    notes: `${section('notes')}\n\n${section('more notes')}`.trim(),
    task: { prompt: section('prompt'), persona: section('persona'), model: readModel(section('model')) },
    criteria: readCriteria(sections.get('criteria') ?? [], file),
  }
}
