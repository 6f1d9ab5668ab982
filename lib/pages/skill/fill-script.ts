import { readFileSync } from 'node:fs'
import type { FillPage, Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { fillTemplate } from '../../core/files/template.ts'
import type { Field } from '../sources/page.ts'
import { safeJson } from './markdown.ts'

/** dist/fill-runtime.json: the fill call in pieces, with the indexes of those that its core and each adapter need. */
export interface FillRuntime {
  pieces: string[]
  core: number[]
  adapters: Record<string, number[]>
}

/** A schema gives a field its type whatever the control is, so a value of any type may be picked from a list. */
const LISTS = ['select', 'skinned-select', 'combobox', 'tick-group']
const BOXES = ['text-box', 'suggestions', ...LISTS]
const EDITORS = ['code-editor', 'rich-text']

/** What lib/pages/in-page/widgets/kinds.ts may find for a field of each type. */
const ADAPTERS_BY_TYPE: Record<NonNullable<Field['type']>, string[]> = {
  text: [...BOXES, ...EDITORS, 'code-boxes', 'tag-input', 'date-picker'],
  'long-text': ['text-box', 'tag-input', ...EDITORS],
  'rich-text': ['text-box', ...EDITORS],
  number: [...BOXES, 'slider', 'code-boxes'],
  date: ['text-box', 'select', 'skinned-select', 'tick-group', 'date-picker', 'date-parts'],
  time: [...BOXES, 'time-picker', 'date-picker', 'date-parts'],
  email: [...BOXES, 'tag-input'],
  url: BOXES,
  phone: [...BOXES, 'code-boxes'],
  password: ['text-box', 'code-boxes'],
  enum: [...LISTS, 'slider', 'tag-input'],
  'multi-enum': [...LISTS, 'transfer', 'tag-input'],
  boolean: ['toggle', ...LISTS],
  file: ['file-input'],
  path: ['cascader', 'select', 'skinned-select'],
}

const isEmpty = (value: unknown) =>
  value === null ||
  value === '' ||
  value === false ||
  (typeof value === 'object' && Object.keys(value as object).length === 0)

/** A page as the code in the browser takes it. Every character counts for an agent that must paste it. */
export function fillPageOf(
  { route, open, views, groups, fields, submit, manual, address }: Page,
  layout?: Layout,
): FillPage {
  const lean = fields.map(({ key, description, notes, sources, ...field }) => ({
    key,
    ...Object.fromEntries(Object.entries(field).filter(([, value]) => !isEmpty(value))),
  }))
  return { route, open, views, groups, fields: lean, submit: submit.label || undefined, manual, address, layout }
}

/** The adapters that a field can need. One that was seen in the browser is enough, unless the type has changed since. */
function adaptersFor({ type, adapter }: Pick<Field, 'type'> & { adapter?: string }, all: string[]): string[] {
  const possible = type ? ADAPTERS_BY_TYPE[type] : all
  if (!adapter) return possible
  return possible.includes(adapter) ? [adapter] : [adapter, ...possible]
}

/** A skill's scripts/fill.js: the page, and as much of the fill call as its fields can need. */
export function fillScript(page: Page, layout?: Layout): string {
  const { pieces, core, adapters }: FillRuntime = JSON.parse(
    readFileSync(shippedPath('dist/fill-runtime.json'), 'utf8'),
  )
  const names = page.fields.flatMap((field) => adaptersFor(field, Object.keys(adapters)))
  const needed = new Set([...core, ...names.flatMap((name) => adapters[name] ?? [])])
  const runtime = pieces.filter((_, index) => needed.has(index)).join('')
  return fillTemplate('page-skill/fill.js.txt', { runtime, page: safeJson(fillPageOf(page, layout)) })
}
