import { basename, extname } from 'node:path'
import { readTestFile } from '../../../runs/test-files.ts'
import { badScenario, type Draft, type ReadOptions } from '../scenario.ts'
import type { Reporter } from './blocks.ts'
import { readCriteria } from './criteria.ts'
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

function toDraft({ name, sections }: Outline, file: string, lines: string[], reporter: Reporter): Draft {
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
  return {
    id: basename(file, extname(file)),
    source: file,
    name,
    type: /[\p{L}][\p{L} -]*/u.exec(textOf('type'))?.[0].trim().toLowerCase().replaceAll(' ', '-'),
    notes: textOf('notes'),
    task: { prompt: textOf('prompt'), persona: textOf('persona'), model: model ?? null },
    criteria: rangesOf('criteria').flatMap(({ start, end }) => readCriteria(lines.slice(start, end), start, reporter)),
  }
}

/** The scenarios in a Markdown file. A support file, which may share their folder, has none. */
export function readMarkdownScenarios(file: string, { warn }: ReadOptions): Draft[] {
  const lines = readTestFile(file).split('\n')
  const warnings: string[] = []
  const reporter: Reporter = {
    warn: (line, message) => warnings.push(`${file}: line ${line + 1}: ${message}`),
    refuse: (line, fault, hint) => badScenario(file, `line ${line + 1}: ${fault}`, hint),
  }
  const drafts = readOutlines(lines, reporter)
    .filter(({ name, sections }) => name !== undefined || (sections.has('prompt') && sections.has('criteria')))
    .map((outline) => toDraft(outline, file, lines, reporter))
  if (drafts.length > 0) for (const warning of warnings) warn(warning)
  return drafts
}
