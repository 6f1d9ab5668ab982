// A suite's results in a page of Markdown, short enough for a comment on a pull request.

import type { SuiteResults } from '../../hooks/suite-schema.ts'
import { excerpt, printable } from '../../lib/core/text/text.ts'
import { countFindings } from '../../lib/skills/check/findings-text.ts'
import {
  describeSpending,
  EVAL_COLUMNS,
  evalRows,
  isFailing,
  listNotes,
  listUntested,
} from '../../lib/suites/wording.ts'

/** With these, the page stays under the 65,536 characters that GitHub allows a comment. */
const MAX_ITEMS = 25
const MAX_CHARACTERS = 300

/**
 * Other people's text as a code span. Escapes would not do: GitHub would still turn `@name` into a notification,
 * and an address into a link.
 */
export const quoted = (text: string, length = MAX_CHARACTERS) =>
  `\`${excerpt(printable(text), length).replaceAll('`', "'")}\``

const more = (items: unknown[]) =>
  items.length > MAX_ITEMS ? `\n\nThe report has ${items.length - MAX_ITEMS} more.` : ''

export function markdownList(title: string, items: string[]): string[] {
  const lines = items.slice(0, MAX_ITEMS).map((item) => `- ${item}`)
  return items.length > 0 ? [`**${title}**\n\n${lines.join('\n')}${more(items)}`] : []
}

function table(rows: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
  const body = rows
    .slice(0, MAX_ITEMS)
    .map(([skill = '', agent = '', ...rest]) => line([quoted(skill, 80), quoted(agent, 80), ...rest]))
  const head = [line(EVAL_COLUMNS), line(EVAL_COLUMNS.map(() => '---'))]
  return rows.length > 0 ? [[...head, ...body].join('\n') + more(rows)] : []
}

export function suiteSummary(results: SuiteResults): string {
  const { skills, passed, reason, changed } = results
  const findings = skills.flatMap((skill) => skill.findings.map((finding) => ({ ...finding, place: skill.place })))
  const { warnings } = countFindings(findings)
  const errors = findings.filter(({ severity }) => severity === 'error')
  const facts = [
    reason,
    changed !== null && `Only what changed since ${quoted(changed, 80)} was run.`,
    describeSpending(results),
    warnings > 0 && `Warnings from validation: ${warnings}.`,
  ]
  const sections = [
    `### Skills: ${passed ? 'passed' : 'not passed'}`,
    facts.filter(Boolean).join(' '),
    ...markdownList(
      'Not passed',
      skills.filter(isFailing).map(({ place, detail }) => `${quoted(place, 80)}: ${quoted(detail)}`),
    ),
    ...table(evalRows(skills)),
    ...markdownList(
      'Errors from validation',
      errors.map(({ place, message }) => `${quoted(place, 80)}: ${quoted(message)}`),
    ),
    ...markdownList(
      'No scenarios',
      listUntested(results).map((place) => quoted(place, 80)),
    ),
    ...markdownList(
      'Notes',
      listNotes(results).map((note) => quoted(note)),
    ),
  ]
  return `${sections.join('\n\n')}\n`
}
