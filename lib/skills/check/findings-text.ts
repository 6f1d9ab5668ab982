import { relative } from 'node:path'
import { isInside } from '../../core/files/paths.ts'
import { environment } from '../../core/surroundings.ts'
import { plural, printable } from '../../core/text/text.ts'
import type { ReportedFinding } from '../output-schema.ts'

export const shortPath = (path: string, base: string) => (isInside(base, path) ? relative(base, path) || '.' : path)

/** In the form that editors and terminals turn into links. */
export function findingText(
  { file, line, column, severity, message, rule, hint }: ReportedFinding,
  cwd: string,
): string {
  const place = `${shortPath(file, cwd)}:${line}${column ? `:${column}` : ''}`
  // One line each, so that no text from a skill can pass for a CI command.
  const oneLine = (text: string) => printable(text).replaceAll('\n', ' ')
  return oneLine(`${place}: ${severity}: ${message} [${rule}]`) + (hint ? `\n  hint: ${oneLine(hint)}` : '')
}

const escaped = (text: string, special: RegExp) => text.replace(special, (character) => encodeURIComponent(character))

/** Text as the message of a GitHub Actions workflow command. */
export const escapeMessage = (text: string) => escaped(text, /[%\r\n]/g)

/** A GitHub Actions workflow command. */
export function findingAnnotation(
  { file, line, column, severity, message, rule, hint }: ReportedFinding,
  base: string,
): string {
  const properties = Object.entries({ file: shortPath(file, base), line, col: column, title: rule })
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`)
  return `::${severity} ${properties.join(',')}::${escapeMessage(hint ? `${message}. ${hint}` : message)}`
}

export function countFindings(findings: ReportedFinding[]): { errors: number; warnings: number } {
  const errors = findings.filter((finding) => finding.severity === 'error').length
  return { errors, warnings: findings.length - errors }
}

/** The findings in the chosen format, and a last line that counts them for `subject`. One that `isShown` already is only counted. */
export function findingsText(
  findings: ReportedFinding[],
  subject: string,
  cwd: string,
  format = 'text',
  isShown = (_: ReportedFinding) => false,
): string {
  const base = environment().GITHUB_WORKSPACE || cwd
  const { errors, warnings } = countFindings(findings)
  return [
    ...findings
      .filter((finding) => !isShown(finding))
      .map((finding) => (format === 'github' ? findingAnnotation(finding, base) : findingText(finding, cwd))),
    `${subject}: ${plural(errors, 'error')}, ${plural(warnings, 'warning')}.`,
  ].join('\n')
}
