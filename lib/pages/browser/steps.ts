// A wizard may load a new page for a step, which ends a fill call. So the commands make one call for each page.

import type { Request, Page as Tab } from 'playwright-core'
import type { FillOptions, FillPage, FillReport, FormChanges } from '../../../hooks/fill.ts'
import type { Context } from '../../core/context.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import { own } from '../../core/mapping.ts'
import type { Click } from '../live/reader.ts'
import { readFormChanges, runScript, type Script } from './script.ts'
import { inspector } from './visit.ts'

/** The words of a button that leads to a wizard's next step. */
export const GOES_ON = /^(next|continue|proceed|weiter|suivant|siguiente)\b|下一步/i

const CLICK_MS = 5000
const LOAD_MS = 15_000
const QUIET_MS = 400

/** Makes a real click, and waits for the requests and the page that it brings. */
export async function clickAndWait(tab: Tab, click: Click): Promise<{ isNewPage: boolean }> {
  const pending = new Set<Request>()
  const onRequest = (request: Request) => pending.add(request)
  const onEnd = (request: Request) => pending.delete(request)
  const found = await tab.evaluateHandle(`${inspector()}.findClickable(${JSON.stringify(click)})`)
  const oldPage = await tab.evaluateHandle('document')
  tab.on('request', onRequest).on('requestfinished', onEnd).on('requestfailed', onEnd)
  await found
    .asElement()
    ?.click({ timeout: CLICK_MS })
    .catch(() => undefined)
  const end = Date.now() + LOAD_MS
  do await tab.waitForTimeout(QUIET_MS)
  while (pending.size > 0 && Date.now() < end)
  tab.off('request', onRequest).off('requestfinished', onEnd).off('requestfailed', onEnd)
  await tab.waitForLoadState().catch(() => undefined)
  return { isNewPage: await oldPage.evaluate(() => false).catch(() => true) }
}

/** One page of a form: the clicks that load it, and its views. */
interface Part {
  open?: Click[]
  views: (string | null | undefined)[]
}

function partsOf({ views }: FillPage): Part[] {
  const parts: Part[] = [{ views: [null, undefined] }]
  for (const { id, open, route } of views) {
    if (route !== undefined) parts.push({ open, views: [] })
    parts.at(-1)?.views.push(id)
  }
  return parts
}

export interface Filling extends FillReport {
  /** How the page differs from what the skill knows. */
  changes: FormChanges
}

export interface StepOptions extends FillOptions {
  /** Leave a page that differs from the skill as it is. */
  stopsWhenStale?: boolean
  /** Called before the click that leaves a page. */
  onLeave?(): Promise<void>
}

export function describeChanges({ unknown, labels, options }: FormChanges, { fields }: FillPage): string[] {
  const relabelled = fields.flatMap(({ key, label, page_label = label, section }) =>
    own(labels, key)
      ? `${key} is now labelled "${labels[key]}", not "${labels[key]?.includes(' > ') ? `${section} > ` : ''}${page_label}"`
      : [],
  )
  return [
    ...relabelled,
    ...options.map(({ key, value, was, now }) => `the option ${value} of ${key} is now "${now}", not "${was}"`),
    ...unknown.map(
      ({ key, label }) => `the form has a control that the skill lacks: ${label ? `"${label}" (${key})` : key}`,
    ),
  ]
}

const isStale = ({ unknown, labels, options }: FormChanges) =>
  unknown.length + options.length > 0 || Object.values(labels).some((label) => label !== null)

/** Fills a form, on all its pages. It stops at a page where a field is not `ok` or something required is empty. */
export async function fillPages(
  script: Script,
  tab: Tab,
  page: FillPage,
  values: object,
  options: StepOptions,
  ctx: Context,
): Promise<Filling> {
  const { stopsWhenStale, onLeave, ...fillOptions } = options
  const parts = partsOf(page)
  const partOf = (name: string) => {
    const field = page.fields.find(({ key }) => key === name)
    return Math.max(
      0,
      parts.findIndex(({ views }) => views.includes(field?.view)),
    )
  }
  const whole: Filling = {
    ok: true,
    fields: {},
    required_empty: [],
    errors: [],
    warnings: [],
    changes: { unknown: [], labels: {}, options: [] },
  }
  const note = ({ unknown, labels, options: renamed }: FormChanges) => {
    const others = unknown.filter(({ key }) => !whole.changes.unknown.some((other) => other.key === key))
    // A label may gain a message once its field is set, so the first sight of it counts.
    whole.changes = {
      unknown: [...whole.changes.unknown, ...others],
      labels: { ...labels, ...whole.changes.labels },
      options: uniqueBy([...whole.changes.options, ...renamed], ({ key }) => key),
    }
  }
  for (const [index, { open }] of parts.entries()) {
    if (open) await onLeave?.()
    for (const click of open ?? []) await clickAndWait(tab, click)
    // Before its dialog is open, a form's names may be those of the filters behind it.
    if (open || page.open.length === 0) note({ ...(await readFormChanges(tab, page)), options: [] })
    if (stopsWhenStale && isStale(whole.changes)) return { ...whole, ok: false }
    const here = Object.fromEntries(Object.entries(values).filter(([name]) => partOf(name) === index))
    const { report, changes } = await runScript(script, tab, page, here, fillOptions, ctx)
    for (const seen of changes) note(seen)
    Object.assign(whole, { ok: report.ok, refused: report.refused, fields: { ...whole.fields, ...report.fields } })
    for (const list of ['required_empty', 'errors', 'warnings'] as const)
      whole[list] = unique([...whole[list], ...report[list]])
    const isLast = index === parts.length - 1
    if (isLast || (report.ok && report.required_empty.length === 0 && !(stopsWhenStale && isStale(whole.changes))))
      continue
    for (const name of Object.keys(values).filter((key) => partOf(key) > index))
      whole.fields[name] = { status: 'missing', value: null, message: 'It is on a later page, which was not reached' }
    return { ...whole, ok: false }
  }
  return whole
}
