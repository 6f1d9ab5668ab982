import { basename, extname } from 'node:path'
import { readTestFile } from '../../../runs/test-files.ts'
import { badScenario, type Draft, type ReadOptions } from '../scenario.ts'
import { findUnclosedFence, type Reporter } from './blocks.ts'
import { readCriteria } from './criteria.ts'
import { readRunSections } from './run-sections.ts'
import { type Outline, readOutlines, type SectionName } from './sections.ts'

/** The ways of saying that a scenario has no model of its own. */
const NO_MODEL = /^(?:inherit|default|any|same|none|n\/a|na|unspecified)$/i

/** The model that a section names: `null` for none, and `undefined` if its words cannot be understood. */
function readModel(text: string): string | null | undefined {
  const words = text.match(/\w(?:[\w.:/@[\]-]{0,300}[\w\]])?/g) ?? []
  for (const word of words) {
    if (/^claude-/i.test(word)) return word.toLowerCase()
    if (word.includes('claude-')) return word
    const alias = /^(?:opus|sonnet|haiku)\b(?:\[1m\])?/i.exec(word)?.[0]
    if (alias) return alias.toLowerCase()
    if (/^(?:inherit|default|any)$/i.test(word)) return null
  }
  const [first] = words
  if (first === undefined || NO_MODEL.test(first)) return null
  const looksLikeId = /[\d.:/-]/.test(first)
  return looksLikeId || words.length === 1 ? first : undefined
}

/** An unclosed code block hides every heading after it, which is the usual reason for a section to be missing. */
function refuseMissing(what: string, hint: string, outline: Outline, lines: string[], { refuse }: Reporter): Error {
  const open = findUnclosedFence(lines)
  if (open === undefined) return refuse(outline.start, `the scenario has no ${what}`, hint)
  return refuse(open, `this code block is never closed, so the scenario has no ${what}`, 'Close it with the same mark.')
}

function toDraft(outline: Outline, file: string, lines: string[], reporter: Reporter): Draft {
  const { name, sections } = outline
  const rangesOf = (section: SectionName) => sections.get(section) ?? []
  const textOf = (section: SectionName) =>
    rangesOf(section)
      .map(({ start, end }) => lines.slice(start, end).join('\n').trim())
      // A rule between two sections belongs to neither.
      .map((text) => text.replace(/\n\n-{3,}$/, '').trim())
      .join('\n\n')
      .trim()
  const model = readModel(textOf('model'))
  const headingLine = (rangesOf('model')[0]?.start ?? 1) - 1
  if (model === undefined)
    reporter.warn(headingLine, 'this section names no model, so the scenario has none of its own.')
  const prompt = textOf('prompt')
  if (!prompt)
    throw refuseMissing(
      'task prompt',
      'Write what the user would type under "## Task Prompt".',
      outline,
      lines,
      reporter,
    )
  const criteria = rangesOf('criteria').flatMap(({ start, end }) =>
    readCriteria(lines.slice(start, end), start, reporter),
  )
  if (criteria.length === 0) {
    const hint = 'List what must be true of a good run under "## Acceptance Criteria".'
    throw refuseMissing('criteria', hint, outline, lines, reporter)
  }
  const { solution, ...runFields } = readRunSections(sections, lines, reporter)
  return {
    id: basename(file, extname(file)),
    source: file,
    name,
    type: /[\p{L}][\p{L} -]*/u.exec(textOf('type'))?.[0].trim().toLowerCase().replaceAll(' ', '-'),
    notes: textOf('notes'),
    task: { prompt, persona: textOf('persona'), model: model ?? null, ...runFields },
    criteria,
    solution,
  }
}

/** The scenarios in a Markdown file. A support file, which may share their folder, has none. */
export function readMarkdownScenarios(file: string, { warn, skip }: ReadOptions): Draft[] {
  const lines = readTestFile(file).split('\n')
  if (lines.every((line) => line.trim() === '')) skip(file, 'it is empty')
  const warnings: string[] = []
  const reporter: Reporter = {
    warn: (line, message) => warnings.push(`${file}: line ${line + 1}: ${message}`),
    refuse: (line, fault, hint) => badScenario(file, `line ${line + 1}: ${fault}`, hint),
  }
  const drafts = readOutlines(lines, reporter).flatMap((outline) => {
    const { name, sections } = outline
    if (name !== undefined || (sections.has('prompt') && sections.has('criteria')))
      return toDraft(outline, file, lines, reporter)
    // An input file may well have a "Task" or "Acceptance Criteria", but hardly a "Task Prompt".
    const heading = (sections.get('prompt')?.[0]?.start ?? 0) - 1
    if (/task prompt/i.test(lines[heading] ?? ''))
      skip(file, `it has a task prompt at line ${heading + 1}, but no "Acceptance Criteria"`)
    return []
  })
  if (drafts.length > 0) for (const warning of warnings) warn(warning)
  return drafts
}
