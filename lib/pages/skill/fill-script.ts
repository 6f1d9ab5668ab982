import { readFileSync } from 'node:fs'
import type { FillPage, Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { safeJson } from './markdown.ts'

const isEmpty = (value: unknown) =>
  value === null ||
  value === '' ||
  value === false ||
  (typeof value === 'object' && Object.keys(value as object).length === 0)

/** A page as the code in the browser takes it. Every character counts for an agent that must paste it. */
export function fillPageOf({ route, open, views, groups, fields, submit }: Page, layout?: Layout): FillPage {
  const lean = fields.map(({ key, description, notes, sources, ...field }) => ({
    key,
    ...Object.fromEntries(Object.entries(field).filter(([, value]) => !isEmpty(value))),
  }))
  return { route, open, views, groups, fields: lean, submit: submit.label || undefined, layout }
}

export function fillScript(page: Page, layout?: Layout): string {
  const runtime = readFileSync(shippedPath('dist/fill-runtime.js'), 'utf8').trim()
  return fillTemplate('page-skill/fill.js.txt', { runtime, page: safeJson(fillPageOf(page, layout)) })
}
