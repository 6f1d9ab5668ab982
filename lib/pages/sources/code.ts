import type { FormReading, Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import type { App } from '../app/app.ts'
import { type Slice, sliceApp } from '../app/slice.ts'

/** What the parser makes of a page. */
export interface Parsed {
  route: Route
  reading: FormReading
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

export async function parsePage(route: Route, form: string | undefined, app: App, ctx: Context): Promise<Parsed> {
  const reading = await readForm(route, form, app, ctx)
  const evidence = [
    ...reading.fields.flatMap((field) => Object.values(field.evidence ?? {})),
    ...(reading.unresolved ?? []).map((gap) => gap.evidence),
  ]
  // The files that the form was read from come before whatever else the page imports, however far off they are.
  const roots = [route.entry, ...(route.related ?? []), ...evidence.flatMap((place) => place?.file ?? [])]
  const slice = await sliceApp(roots, app, ctx)
  return { route, reading, slice }
}

/** A reading without the places of its facts, which move whenever a line is added. */
export const factsOf = (reading: FormReading) =>
  JSON.stringify(reading, (key, value) => (key === 'evidence' ? undefined : value), 1)

export const describeGap = ({ key, text, evidence }: NonNullable<FormReading['unresolved']>[number]) =>
  `${key === undefined ? '' : `${key}: `}${text}${evidence ? ` (${evidence.file}:${evidence.line})` : ''}`
