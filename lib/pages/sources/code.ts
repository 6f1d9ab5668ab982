// The app's code as a source: what a `formRead` handler makes of a page.

import type { FormReading, Page, Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { uniqueBy } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import type { App } from '../app/app.ts'
import { type Slice, sliceApp } from '../app/slice.ts'
import { blankField, FACT_NAMES, type Field, type Source, setFact } from './page.ts'

/** What the parser makes of a page. */
export interface CodeSource extends Source<FormReading> {
  route: Route
  slice: Slice
}

export const hasForm = ({ fields, unresolved = [] }: FormReading) => fields.length + unresolved.length > 0

export async function readForm(route: Route, form: string | undefined, app: App, ctx: Context): Promise<FormReading> {
  const reading = await ctx.bus.call('formRead', { ...app, route, form }, ctx)
  if (reading) return reading
  throw new UserError('form.no-reader', `No plugin read ${route.entry}`, {
    hint: 'Take "form-reader" out of `disable`, or add a plugin that answers formRead.',
  })
}

export async function readCode(route: Route, form: string | undefined, app: App, ctx: Context): Promise<CodeSource> {
  const reading = await readForm(route, form, app, ctx)
  const evidence = [
    ...reading.fields.flatMap((field) => Object.values(field.evidence ?? {})),
    ...(reading.unresolved ?? []).map((gap) => gap.evidence),
  ]
  // The files that the form was read from come before whatever else the page imports, however far off they are.
  const roots = [route.entry, ...(route.related ?? []), ...evidence.flatMap((place) => place?.file ?? [])]
  const slice = await sliceApp(roots, app, ctx)
  return { route, reading, slice, fingerprint: sha256(JSON.stringify(reading, withoutEvidence, 1)) }
}

/** A replacer for JSON.stringify. Evidence moves whenever a line is added, while the facts stay the same. */
export const withoutEvidence = (key: string, value: unknown) => (key === 'evidence' ? undefined : value)

export const describeGap = ({ key, text, evidence }: NonNullable<FormReading['unresolved']>[number]) =>
  `${key === undefined ? '' : `${key}: `}${text}${evidence ? ` (${evidence.file}:${evidence.line})` : ''}`

function fieldFrom(found: FormReading['fields'][number]): Field {
  const { key, locators = [], widget = '', view = null, evidence = {} } = found
  const field: Field = { ...blankField(key), locators, widget, view }
  field.sources.key = { source: 'code', evidence: evidence.key ?? null }
  for (const fact of FACT_NAMES)
    if (found[fact] !== undefined) setFact(field, fact, found[fact], 'code', evidence[fact] ?? null)
  return field
}

/** The code is merged first, so it starts each part of the page. */
export function addCode(page: Page, reading: FormReading): void {
  const { title = '', fields, groups = [], views = [], open = [], submit, rules = [] } = reading
  Object.assign(page, { title, groups, views, open })
  page.fields = uniqueBy(fields, ({ key }) => key).map(fieldFrom)
  page.submit = { label: submit?.label ?? '', success: submit?.success ?? '' }
  page.rules = rules.map(({ key = null, text, evidence = null }) => ({ key, text, source: 'code', evidence }))
}
