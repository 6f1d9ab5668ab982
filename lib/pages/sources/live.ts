// The live page as a source: what a browser showed of the fields that the other sources know.

import type { Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { uniqueBy } from '../../core/lists.ts'
import type { Live, SliceRecord } from '../workspace/workspace-schema.ts'
import { askToConfirm, type Field, fieldsByKey, type Source, setFact } from './page.ts'

/** A list this long is the app's data, not a part of its form. */
export const MAX_OPTIONS = 300
const DISAGREE = 'The page and the code disagree.'

/** The `framework` of a skill that was made from the running page alone. */
export const LIVE_ONLY = 'live'
export const isLiveOnly = ({ route }: SliceRecord) => route.framework === LIVE_ONLY && route.entry === ''

/** Measurements hold for as long as the code's facts stay as they were when the page was measured. */
export const liveSource = (live: Live): Source<Live> => ({ reading: live, fingerprint: live.facts_sha256 })

function addOptions(page: Page, field: Field, seen: Field['options']): void {
  // Most widgets keep their values out of the page, so the code's stand for those that it has.
  const same = ({ value, label }: Field['options'][number]) =>
    field.options.find((option) => option.value === value) ?? field.options.find((option) => option.label === label)
  const options = seen.map((option) => ({ value: same(option)?.value ?? option.value, label: option.label }))
  const labels = options.map(({ label }) => label)
  const disagrees = field.options.length > 0 && (options.length !== field.options.length || !seen.every(same))
  if (disagrees) askToConfirm(page, field.key, 'options', options, DISAGREE, labels)
  else if (options.some(({ value, label }) => same({ value, label })?.label !== label))
    setFact(field, 'options', options, 'live', null)
}

/** Adds what a browser showed. Where that goes against the code, it is a question. */
export function addMeasurements(page: Page, { open, sightings }: Live): void {
  page.open = uniqueBy([...page.open, ...open], ({ kind, value }) => kind + value)
  const fields = fieldsByKey(page)
  for (const { key, required, options, locators } of sightings) {
    const field = fields.get(key)
    if (!field) continue
    field.locators = uniqueBy([...locators, ...field.locators], ({ kind, value }) => kind + value)
    if (required && field.required === null) setFact(field, 'required', true, 'live', null)
    else if (required && !field.required) askToConfirm(page, key, 'required', true, DISAGREE)
    if (options && options.length <= MAX_OPTIONS) addOptions(page, field, options)
  }
}

export function layoutOf(page: Page, { viewport, sightings }: Live): Layout {
  const fields = fieldsByKey(page)
  const viewOf = (key: string) => fields.get(key)?.view ?? null
  const boxes = sightings.map(({ key, x, y, width, height }) => ({ key, view: viewOf(key), x, y, width, height }))
  return { viewport, fields: boxes }
}
