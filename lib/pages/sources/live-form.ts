// The form as it was read from the running page. It adds what the code missed, and takes nothing away from it.

import type { LiveField } from '../../../hooks/fill.ts'
import type { LiveForm, Page } from '../../../hooks/page-schema.ts'
import { uniqueBy } from '../../core/lists.ts'
import { blankField, type Field, fieldsByKey, setFact } from './page.ts'

/** What a script can make of a plain box, which the code then cannot tell. */
const RICHER: Record<string, string[]> = {
  text: ['date', 'time', 'long-text', 'rich-text', 'multi-enum', 'enum'],
  'long-text': ['rich-text'],
}

function addFacts(field: Field, seen: LiveField): void {
  const take = (fact: 'label' | 'type' | 'required' | 'options' | 'limits' | 'visible_if' | 'depends_on') => {
    if (seen[fact] !== undefined) setFact(field, fact, structuredClone(seen[fact]), 'live', null)
  }
  if (!field.label) take('label')
  else if (seen.label && seen.label !== field.label) field.page_label = seen.label
  if (field.type === null || RICHER[field.type]?.includes(seen.type)) take('type')
  if (field.required === null) take('required')
  if (field.options.length === 0) take('options')
  if (Object.keys(field.limits).length === 0 && Object.keys(seen.limits).length > 0) take('limits')
  if (field.visible_if.length === 0) take('visible_if')
  if (field.depends_on.length === 0) take('depends_on')
  // The adapter was chosen for the type that the page showed.
  if (seen.adapter && field.type === seen.type) field.adapter = seen.adapter
  if (seen.section) field.section = seen.section
  field.widget ||= seen.widget
  // In a repeating row, what the page showed would find the first row only.
  if (field.key.includes('[]')) return
  field.locators = uniqueBy([...seen.locators, ...field.locators], ({ kind, value }) => kind + value)
}

export function addLiveForm(page: Page, form: LiveForm): void {
  const usesCodeViews = page.views.length > 0
  if (!usesCodeViews) page.views = structuredClone(form.views)
  const known = fieldsByKey(page)
  let previous: Field | undefined
  for (const seen of form.fields) {
    let field = known.get(seen.key)
    if (!field) {
      const neighbour = form.fields.find(({ key, view }) => view === seen.view && known.has(key))
      field = { ...blankField(seen.key), view: known.get(neighbour?.key)?.view ?? null }
      field.sources.key = { source: 'live', evidence: null }
      page.fields.splice(previous ? page.fields.indexOf(previous) + 1 : 0, 0, field)
    }
    if (!usesCodeViews) field.view = seen.view ?? null
    addFacts(field, seen)
    previous = field
  }
  page.title ||= form.title
  page.submit.label = form.submit || page.submit.label
  const manual = form.manual.filter(({ key }) => !known.has(key))
  if (manual.length > 0) page.manual = structuredClone(manual)
}
