// Divides a Markdown file into scenarios, and each scenario into its sections.

import { nearest } from '../../../core/text/suggest.ts'
import { linesOf } from '../../../skills/markdown/parser.ts'
import { parseLines, type Reporter, withoutColour } from './blocks.ts'

/** The titles of each section. The first is the full one, which counts at any level and with a slip in it. */
const TITLES = {
  type: ['type'],
  prompt: ['task prompt', 'prompt', 'task'],
  persona: ['persona', 'user persona'],
  criteria: ['acceptance criteria', 'criteria'],
  notes: ['grading notes', 'notes'],
  model: ['model for this test', 'model'],
}

/**
 * The sections that change what is run. Any heading that is not a section stays in the prompt, so these have titles
 * that no document would use, and no short forms.
 */
export const RUN_TITLES = {
  turns: 'Scripted User Turns',
  files: 'Files for Each Run',
  commands: 'Commands Before Each Run',
  mocks: 'Mocked MCP Servers',
  solution: 'Solution for --check-suite',
}

export type RunSection = keyof typeof RUN_TITLES
export type SectionName = keyof typeof TITLES | RunSection

/** What people might call those sections. */
const GUESSES: Record<RunSection, RegExp> = {
  turns: /^(?:(?:scripted|user|follow-up) )?turns$/i,
  files: /^(?:(?:input|inline|workspace) )?files$/i,
  commands: /^set[ -]?up(?: commands?)?$/i,
  mocks: /^(?:mcp )?(?:mocks|mock(?:ed)? servers)$/i,
  solution: /^(?:(?:known|reference|golden) )?solution$/i,
}

const RUN_SECTIONS = Object.keys(RUN_TITLES) as RunSection[]
const isRunSection = (section?: SectionName) => RUN_SECTIONS.some((one) => one === section)

/** A sentence that gives the title of the section that a heading may have been meant as. */
function suggestTitle({ title, section: known }: Heading): string {
  if (known) return ''
  const misspelt = title.length > 12 && nearest(title, Object.values(RUN_TITLES))
  const section = RUN_SECTIONS.find((one) => GUESSES[one].test(title) || RUN_TITLES[one] === misspelt)
  return section ? ` For eval to act on it, call it "${RUN_TITLES[section]}".` : ''
}

/** Lines as indexes into the file's, with `end` left out. */
export interface Range {
  start: number
  end: number
}

interface Heading extends Range {
  /** From 1 to 6, or `BOLD`. */
  level: number
  title: string
  /** The section that its title names, if any. */
  section?: SectionName
  hasFullTitle?: boolean
}

export interface Outline {
  /** What follows "Scenario:" in its title; absent if it has no such title. */
  name?: string
  /** The index of its first heading's line. */
  start: number
  /** A section may come in several parts. */
  sections: Map<SectionName, Range[]>
}

/** People use a line in bold as a heading. */
const BOLD = 7

/** A heading of the author's own that is meant for the grader, and must not reach a runner as part of the prompt. */
const FOR_THE_GRADER = /expect|grader|grading|rubric|criteri|solution/i

const nameIn = ({ title }: Heading) => /^scenario\b\s*\d*\s*[:：–—-]?\s*(.*)/i.exec(title)?.[1]

function toHeading(range: Range, level: number, written: string): Heading {
  const title = written.replace(/(?<![\s:：])[\s:：]+$/, '').replace(/^\*+|(?<!\*)\*+$/g, '')
  const words = title
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/^\d+[.)] ?/, '')
    .replace(/^([^(]*?) ?\(.*\)$|:$/, '$1')
  for (const [section, titles] of Object.entries(TITLES) as [SectionName, string[]][]) {
    const [full = ''] = titles
    const hasFullTitle = words.length > 6 && Math.abs(full.length - words.length) <= 2 && !!nearest(words, [full])
    if (hasFullTitle || titles.includes(words)) return { ...range, level, title, section, hasFullTitle }
  }
  const letters = (text: string) =>
    text
      .toLowerCase()
      .replace(/[^a-z]/g, '')
      .replace(/s$/, '')
  const section = RUN_SECTIONS.find((one) => letters(RUN_TITLES[one]) === letters(words))
  return { ...range, level, title, section }
}

function findHeadings(lines: string[]): Heading[] {
  const blocks = parseLines(lines)
  return blocks.flatMap((block, at) => {
    const { start, end } = linesOf(block)
    if (block.type === 'paragraph_open') {
      return lines.slice(start, end).flatMap((line, offset) => {
        const title = /^\*\*([^*]+)\*\*:?\s*$/.exec(line)?.[1]
        return title ? toHeading({ start: start + offset, end: start + offset + 1 }, BOLD, title) : []
      })
    }
    if (block.type !== 'heading_open') return []
    const heading = toHeading({ start, end }, Number(block.tag.slice(1)), blocks[at + 1]?.content ?? '')
    // Not one that is quoted, or that is the text of an item.
    if (block.markup.startsWith('#')) return /^ {0,3}#/.test(lines[start] ?? '') ? heading : []
    // Dashes under any other line are most likely meant as a rule.
    return block.level === 0 && (heading.section || nameIn(heading) !== undefined) ? heading : []
  })
}

/** A "Scenario" heading starts another scenario if there is a prompt both before it and under it. */
function splitScenarios(headings: Heading[]): Heading[][] {
  const parts: Heading[][] = [[]]
  for (const heading of headings) {
    if (nameIn(heading) === undefined) parts.at(-1)?.push(heading)
    else parts.push([heading])
  }
  const scenarios: Heading[][] = [[]]
  let hasPrompt = false
  for (const part of parts) {
    const bringsPrompt = part.some(({ section }) => section === 'prompt')
    if (hasPrompt && bringsPrompt) scenarios.push([])
    for (const heading of part) scenarios.at(-1)?.push(heading)
    hasPrompt ||= bringsPrompt
  }
  return scenarios
}

/** Gives each heading's lines to the section that it starts, or to the one that it stands in. */
function findSections(headings: Heading[], end: number, lines: string[], reporter: Reporter): Outline['sections'] {
  const { warn, refuse } = reporter
  const sections: Outline['sections'] = new Map()
  const level = headings.find(({ section }) => section)?.level
  const lastAtLevel = new Map(headings.filter((one) => one.level === level).map((one) => [one.section, one]))
  const lastCriteria = lastAtLevel.get('criteria') ?? headings.findLast(({ section }) => section === 'criteria')
  let current: { section?: SectionName; heading?: Heading; range: Range } = { range: { start: 0, end } }
  /** The prompt has led into a heading with a colon, as in "Fix this report:", so it quotes a document. */
  let isQuoting = false
  /** The criteria come under headings of the author's own. */
  let hasGroups = false

  function begin(section: SectionName | undefined, heading: Heading, start = heading.end): void {
    current.range.end = heading.start
    current = { section, heading, range: { start, end } }
    if (!section) return
    const parts = sections.get(section) ?? []
    parts.push(current.range)
    sections.set(section, parts)
  }

  /** The last line with text before a heading, back to the previous heading. */
  function lineBefore(at: number): string {
    const between = lines.slice(headings[at - 1]?.end, headings[at]?.start)
    return between.findLast((line) => line.trim() !== '')?.trim() ?? ''
  }

  function startsSection(heading: Heading): boolean {
    const { section, hasFullTitle } = heading
    const isAtLevel = heading.level === level
    if (!section) return false
    if (isRunSection(section)) return current.section !== 'prompt' || (isAtLevel && !isQuoting)
    // The name of a file, such as "Notes", may be a heading over its text.
    if (current.section === 'files' && !hasFullTitle && !isAtLevel) return false
    if (sections.has(section)) return section === 'criteria' && isAtLevel
    if (current.section !== 'prompt') return hasFullTitle || isAtLevel || sections.has('criteria')
    const comesAgain = (lastAtLevel.get(section)?.start ?? 0) > heading.start
    if (comesAgain && (isQuoting || !isAtLevel)) return false
    if (hasFullTitle) return true
    // A short title such as "Notes" may be the prompt's own.
    return (isAtLevel || sections.has('criteria')) && (!isQuoting || section === 'criteria')
  }

  for (const [at, heading] of headings.entries()) {
    const subject = `"${lines[heading.start]?.trim()}"`
    const isInPrompt = current.section === 'prompt'
    const isBeforeCriteria = heading.start < (lastCriteria?.start ?? 0)
    isQuoting = isInPrompt && (isQuoting || (isBeforeCriteria && /[:：]$/.test(lineBefore(at))))
    const suggestion = suggestTitle(heading)
    const warnOfCut = () =>
      warn(heading.start, `${subject} ends the prompt, and what follows is for the grader.${suggestion}`)
    const endsCurrent = heading.level <= Math.min(current.heading?.level ?? 0, BOLD - 1)

    if (startsSection(heading)) {
      if (heading.section && isRunSection(heading.section) && sections.has(heading.section))
        throw refuse(heading.start, `${subject} comes twice`, 'Join the two sections.')
      if (heading.section === 'criteria' && sections.has('criteria'))
        warn(heading.start, `${subject} comes twice, and both lists are taken as criteria.`)
      if (isInPrompt && heading.section === 'notes' && !heading.hasFullTitle) warnOfCut()
      begin(heading.section, heading)
    } else if (heading.level === level && !isQuoting && FOR_THE_GRADER.test(heading.title)) {
      if (isInPrompt) warnOfCut()
      else if (suggestion) warn(heading.start, `${subject} is only shown to the grader.${suggestion}`)
      begin('notes', heading, heading.start)
    } else if (isInPrompt && (heading.level === level || isRunSection(heading.section))) {
      warn(
        heading.start,
        `${subject} is not taken as a section, so the runs get it as part of the prompt.${suggestion}`,
      )
    } else if ((current.section === 'criteria' || isRunSection(current.section)) && endsCurrent) {
      hasGroups ||= current.section === 'criteria' && headings[at - 1] === current.heading && lineBefore(at) === ''
      if (hasGroups && current.section === 'criteria') continue
      warn(heading.start, `${subject} is no section that eval knows, so it was left out.${suggestion}`)
      begin(undefined, heading)
    } else if (suggestion && heading.level === level) {
      warn(heading.start, `${subject} is no section that eval knows.${suggestion}`)
    }
  }
  return sections
}

/** The scenarios of a file. A support file gives one too, with no name and no sections. */
export function readOutlines(written: string[], reporter: Reporter): Outline[] {
  const lines = written.map(withoutColour)
  const scenarios = splitScenarios(findHeadings(lines))
  return scenarios.map((headings, at) => {
    const end = scenarios[at + 1]?.[0]?.start ?? lines.length
    // A file of several scenarios may have a title of its own above the first.
    const title = scenarios.length > 1 ? headings.find((heading) => nameIn(heading) !== undefined) : headings[0]
    const sections = findSections(headings, end, lines, reporter)
    return { name: title && nameIn(title), start: title?.start ?? 0, sections }
  })
}
