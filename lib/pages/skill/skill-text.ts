import type { Page } from '../../../hooks/page-schema.ts'
import { UserError } from '../../core/errors.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { excerpt, printable } from '../../core/text/text.ts'
import { formatSkill, readDocument } from '../../skills/read/frontmatter.ts'
import { bullets, code, patternCode, plain, safeJson, section, table } from './markdown.ts'
import { asCall, sampleValues } from './samples.ts'
import { acceptsText, clickText, dependencyText, describeManual, titleOf } from './wording.ts'

const START = '<!-- skillgendev:user:start -->'
const END = '<!-- skillgendev:user:end -->'
const MARK = (name: string) => new RegExp(`<!--\\s*skillgendev:user:${name}\\s*-->`, 'g')

export const isMarked = (text: string) => MARK('(start|end)').test(text)

/** A SKILL.md with no marks is all its user's. Its frontmatter gives way to ours, so it is kept as a code block. */
function asSection(text: string): string {
  const { lines, body } = readDocument(markVerified(text, false))
  const head = lines.filter((line) => !/^(---\s*)?$/.test(line)).join('\n')
  const fence = (head.match(/`{3,}/g) ?? []).reduce((longest, run) => (run >= longest ? `${run}\`` : longest), '```')
  const parts = [
    body.replace(/^\n+/, '').trimEnd(),
    head && `Its earlier frontmatter:\n\n${fence}yaml\n${head}\n${fence}`,
  ]
  return `\n${parts.flatMap((part) => (part ? `${part}\n` : [])).join('\n')}`
}

/** A SKILL.md as what we wrote and what its user did. */
export function splitSkill(text: string, file: string): { ours: string; theirs: string } {
  const [start, end] = [[...text.matchAll(MARK('start'))].at(0), [...text.matchAll(MARK('end'))].at(-1)]
  if (!start && !end) return { ours: text, theirs: asSection(text) }
  const from = (start?.index ?? Infinity) + (start?.[0].length ?? 0)
  if (end && from <= end.index)
    return { ours: text.slice(0, from) + text.slice(end.index), theirs: text.slice(from, end.index) }
  throw new UserError(
    'skill.markers',
    `${file} has only one of the marks around your section, so regenerating could lose it`,
    { hint: `Put ${START} before it and ${END} after it.` },
  )
}

const VERIFIED = '\n\nVerified: every field was filled with a sample value and read back in a browser.'

/** A SKILL.md with or without the line under its heading that says so. */
export function markVerified(text: string, isVerified: boolean): string {
  const bare = text.replace(VERIFIED, '')
  return isVerified ? bare.replace(/^# .*/m, (heading) => heading + VERIFIED) : bare
}

/** The values of an example: the required fields, or else the first few. */
export function exampleValues({ fields }: Page) {
  const usable = fields.filter(({ type }) => type !== 'password')
  const required = usable.filter((field) => field.required)
  return sampleValues(required.length > 0 ? required : usable.slice(0, 3))
}

function descriptionOf(page: Page): string {
  const named = page.fields.slice(0, 5).map(({ label, key }) => excerpt(label || key, 24))
  const name = excerpt(titleOf(page), 60)
  const place = page.title ? ` at ${page.route}` : ''
  const fields = named.length > 0 ? ` (${named.join(', ')})` : ''
  const text = `Fills in the form "${name}"${place}${fields}. Use when asked to fill in, change or submit that form.`
  // Some hosts refuse angle brackets, and one ends the frontmatter at any three hyphens.
  return excerpt(printable(text), 600).replace(/[<>`]/g, '').replace(/-{3,}/g, '-')
}

const REQUIRED_WORDS = { true: 'yes', false: 'no', null: 'not known' }

function fieldTable({ fields }: Page): string {
  const isDescribed = fields.some(({ description, notes }) => description || notes.length > 0)
  const rows = fields.map((field) => [
    code(field.key),
    plain(excerpt(field.label, 120)),
    field.type ?? 'not known',
    REQUIRED_WORDS[`${field.required}`],
    acceptsText(field),
    ...(isDescribed ? [plain([excerpt(field.description, 300), ...field.notes].join(' '))] : []),
  ])
  return table(['Key', 'Label', 'Type', 'Required', 'Accepts', ...(isDescribed ? ['Meaning'] : [])], rows)
}

function preparations({ fields, open, route, address }: Page): string[] {
  const varies = /[:*]/.test(route) ? ' Ask the user for the parts of that address that vary.' : ''
  const hasPassword = fields.some(({ type }) => type === 'password')
  const passwords = hasPassword ? ' Passwords are left to the user: never ask for one or type one.' : ''
  const clicks = open.map(clickText).join(', then ')
  return [
    `Open ${code(varies ? route : (address ?? route))} in the app, signed in if it asks.${varies}`,
    ...(open.length > 0 ? [`The form shows after a click on ${clicks}, which the fill call makes.`] : []),
    `Ask the user for any required value that you lack; make none up.${passwords}`,
  ]
}

export function skillText(page: Page, theirs: string): string {
  const { fields, submit } = page
  const stated = ({ key, text }: Page['rules'][number]) => `${key === null ? '' : `${code(key)}: `}${plain(text)}`
  const patterns = fields.flatMap(({ key, limits: { pattern } }) =>
    pattern === undefined ? [] : `${code(key)} must match ${patternCode(pattern)}`,
  )
  const submitting = submit.label ? `click "${plain(submit.label)}"` : 'submit the form'
  const success = plain(submit.success) || 'Then read what the page says, to see whether it worked.'
  const body = [
    `# ${plain(titleOf(page))}`,
    page.incomplete &&
      '**This skill is incomplete.** Part of the page could not be read, so fields or rules may be missing. Look at the page before you rely on it.',
    plain(page.purpose),
    section('Before you start', bullets(preparations(page))),
    section(
      'Fields',
      fields.length > 0 && fieldTable(page),
      bullets(page.groups.map(({ key }) => `${code(key)} repeats: give a list, with an item for each row.`)),
    ),
    section(
      'Not set by the fill call',
      bullets((page.manual ?? []).map((control) => `${plain(describeManual(control))}.`)),
    ),
    section('Dependencies', bullets(fields.flatMap((field) => dependencyText(field) ?? []))),
    section('Rules', bullets([...patterns, ...page.rules.map(stated), ...page.gotchas.map(stated)])),
    fillTemplate('page-skill/fill-section.md', { values: safeJson(asCall(exampleValues(page))) }).trimEnd(),
    section('Submit', `Only when the user has asked for it, ${submitting}. ${success}`),
    `${START}${theirs}${END}`,
  ]
  return formatSkill({ name: page.skill, description: descriptionOf(page) }, `\n${body.filter(Boolean).join('\n\n')}\n`)
}
