import { CONDITION_WORDS } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { type Field, isChoice } from '../sources/page.ts'
import { code, plain } from './markdown.ts'
import { dateFormatOf, NEEDS_A_PICK } from './samples.ts'

/** More than these are in references/fields.md. */
export const MAX_OPTIONS = 12

export const titleOf = ({ title, route }: Page) => title || route

export const optionText = ({ value, label }: Field['options'][number]) =>
  label === value ? code(value) : `${code(value)} (${plain(label)})`

export const clickText = ({ kind, value }: Page['open'][number]) =>
  kind === 'text' ? `"${plain(value)}"` : code(value)

function range(min: unknown, max: unknown, unit = ''): string | undefined {
  if (min === undefined) return max === undefined ? undefined : plain(`up to ${max}`) + unit
  if (max === undefined) return plain(`at least ${min}`) + unit
  return plain(min === max ? `exactly ${min}` : `${min} to ${max}`) + unit
}

const FORMATS: Record<string, string> = {
  password: 'left to the user',
  time: 'HH:MM',
  boolean: 'true or false',
  file: "a file's path",
  'multi-enum': 'a list',
}

/** What a field accepts, in a table's cell. */
export function acceptsText({ type, options, limits, widget }: Field): string {
  const shown = options.slice(0, MAX_OPTIONS).map(optionText).join(', ')
  const more = options.length > MAX_OPTIONS ? `, and ${options.length - MAX_OPTIONS} more in references/fields.md` : ''
  return [
    type === 'date' ? dateFormatOf(widget).format : FORMATS[type ?? ''],
    options.length > 0 && `${isChoice({ type }) ? '' : 'such as '}${shown}${more}`,
    options.length === 0 && isChoice({ type }) && "one of the page's options",
    widget === NEEDS_A_PICK && "exactly one of the page's suggestions",
    range(limits.min, limits.max),
    limits.step !== undefined && ![1, 'any'].includes(limits.step) && `in steps of ${plain(String(limits.step))}`,
    range(limits.min_length, limits.max_length, type === 'multi-enum' ? ' items' : ' characters'),
    limits.accept !== undefined && code(limits.accept),
  ]
    .filter(Boolean)
    .join('; ')
}

export function dependencyText({ key, visible_if, depends_on }: Field): string | undefined {
  const conditions = visible_if.map(({ key: other, op, values }) =>
    `${code(other)} ${CONDITION_WORDS[op]} ${values.map(code).join(' or ')}`.trim(),
  )
  const others = depends_on.filter((other) => !visible_if.some((condition) => condition.key === other))
  const parts = [
    conditions.length > 0 && `shows only when ${conditions.join(' and ')}`,
    others.length > 0 && `depends on ${others.map(code).join(', ')}`,
  ].filter(Boolean)
  return parts.length > 0 ? `${code(key)} ${parts.join(', and ')}.` : undefined
}

export const describeManual = ({ key, label, reason }: NonNullable<Page['manual']>[number]) =>
  `${label && label !== key ? `"${label}" (${key})` : key}. ${reason}`
