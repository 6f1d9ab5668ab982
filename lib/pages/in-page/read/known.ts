// Holds the form on the page against what a skill knows of it.

import type { FillField, FillOptions, FillPage, FillReport, FormChanges, HeldValue } from '../../../../hooks/fill.ts'
import { isDisabled, nameOf, upward } from '../dom.ts'
import type { FillObserver } from '../fill.ts'
import { locate, type Target } from '../locate.ts'
import { type Found, findFields, wrappersOf } from './controls.ts'
import { isFieldOf } from './describe.ts'
import { type Form, groupIntoForms, submitControlOf } from './forms.ts'
import { bareLabel, hiddenInputsOf, keyOf, labelsOf, sectionOf } from './names.ts'

const MAX_ROWS = 200

interface Located {
  field: FillField
  /** As the fill call's report has it, such as `items[1].name`. */
  name: string
  target: Target
}

/** Each of a skill's fields that shows now, in each of its rows. */
export function locateAll(page: FillPage): Located[] {
  return page.fields.flatMap((field) => {
    const isRepeated = field.key.includes('[]')
    const located: Located[] = []
    for (let row = 0; row < (isRepeated ? MAX_ROWS : 1); row++) {
      const target = locate(field, isRepeated ? row : undefined, page)
      if (typeof target !== 'object' || located.at(-1)?.target[0] === target[0]) break
      located.push({ field, name: field.key.replace('[]', `[${row}]`), target })
    }
    return located
  })
}

export const locatedAt = (found: Found, located: Located[]) =>
  located.find(({ target: [first] }) => isFieldOf(found, [first])) ??
  located.find(({ target }) => isFieldOf(found, target))

/** The form that holds most of a skill's fields. */
export function formOf(forms: Form[], located: Located[]): Form | undefined {
  const count = ({ fields }: Form) => fields.filter((found) => locatedAt(found, located)).length
  return forms.filter(count).sort((a, b) => count(b) - count(a))[0]
}

/** Two labels are the same if their letters, digits and signs such as % and € are. */
const wordsOf = (label: string) =>
  bareLabel(label)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{Sc}%]/gu, '')

function hasItsLabel(field: FillField, { controls: [control] }: Found, labels: string[]): boolean {
  const expected = [field.label, field.page_label].flatMap((text) => (text ? wordsOf(text) : []))
  // A row's label may have its number in it.
  if (expected.length === 0 || labels.length === 0 || field.key.includes('[]')) return true
  // Code may take its label from any of a control's names. A hint that stayed is no excuse for a label that did not.
  const isFromHint = !field.locators?.some(({ kind }) => kind === 'label')
  const hints = isFromHint ? [] : [control.getAttribute('placeholder'), control.title]
  const names = labels.filter((text, at) => at === 0 || (!field.adapter && !hints.includes(text)))
  return names.some((text) => expected.includes(wordsOf(text)))
}

/** An upload widget may add a box for each file, such as one for its caption. */
function isOfAnUpload({ controls: [control] }: Found, located: Located[]): boolean {
  const nearest = upward(control, 5).find((outer) => located.some(({ target }) => outer.contains(target[0])))
  const within = located.filter(({ target }) => nearest?.contains(target[0]))
  return nearest?.localName !== 'form' && within.length === 1 && within[0]?.field.type === 'file'
}

/** An option's value may have come to stand for something else. Only those that are chosen matter. */
function renamedOptions({ key, options = [] }: FillField, { controls, twin }: Found): FormChanges['options'] {
  const selected = [...(((twin ?? controls[0]) as HTMLSelectElement).selectedOptions ?? [])]
  const ticked = ([...controls] as HTMLInputElement[]).filter(({ checked }) => checked)
  const chosen = [...selected, ...ticked.map((box) => ({ value: box.value, label: nameOf(box) }))]
  // A count after a name, as in "Open (3)", changes all the time.
  const plain = (label: string) => wordsOf(label.replace(/\(\d+\)/, ''))
  return chosen.flatMap(({ value, label }) => {
    const known = options.find((option) => option.value === value)
    const isRenamed = known && label && known.label !== value && plain(known.label) !== plain(label)
    return isRenamed ? { key, value, was: known.label, now: label } : []
  })
}

export function formChanges(page: FillPage): FormChanges {
  const [all, located] = [findFields(), locateAll(page)]
  const changes: FormChanges = { unknown: [], labels: {}, options: [] }
  for (const found of formOf(groupIntoForms(all), located)?.fields ?? []) {
    const wrappers = wrappersOf(found, all)
    const labels = labelsOf(found, wrappers)
    const label = bareLabel(labels[0] ?? '')
    const field = locatedAt(found, located)?.field
    if (field) {
      const section = sectionOf(found) ?? ''
      const isInItsSection = field.section === undefined || wordsOf(field.section) === wordsOf(section)
      const relabelled = hasItsLabel(field, found, labels) ? null : label
      changes.labels[field.key] = isInItsSection ? relabelled : `${section} > ${label}`
      changes.options.push(...renamedOptions(field, found))
      continue
    }
    const key = keyOf(found, wrappers, label)
    const isListed = [...page.fields, ...(page.manual ?? [])].some((other) => other.key === key)
    if (!isListed && !found.controls.every(isDisabled) && !isOfAnUpload(found, located))
      changes.unknown.push({ key, label })
  }
  return changes
}

/** Runs a skill's fill call, and compares each step or tab before the call leaves it. */
export async function fillAndCompare(
  fill: (values: object, options: FillOptions & FillObserver) => Promise<FillReport>,
  page: FillPage,
  values: object,
  options: FillOptions,
) {
  const changes: FormChanges[] = []
  const report = await fill(values, { ...options, onView: async () => void changes.push(formChanges(page)) })
  return { report, changes: [...changes, formChanges(page)] }
}

/** The control that submits a skill's form. */
export function submitControl(page: FillPage): HTMLElement | undefined {
  const form = formOf(groupIntoForms(findFields()), locateAll(page))
  return form && submitControlOf(form, page.submit)
}

/** What the page would send for each field that shows, by the names of the fill call's report. */
export function heldValues(page: FillPage): Record<string, HeldValue> {
  const all = findFields()
  const entries = locateAll(page).map(({ name, target }) => {
    const found = all.find((each) => isFieldOf(each, target))
    const hidden = found ? [found.twin ?? [], hiddenInputsOf(wrappersOf(found, all))].flat() : []
    const inputs = [...target, ...hidden] as HTMLInputElement[]
    const holders = inputs.filter((input) => hidden.includes(input) || input.checked)
    const names = inputs.flatMap((input) => input.getAttribute('name') || [])
    return [name, { names: [...new Set(names)], values: holders.flatMap(({ value }) => value || []) }]
  })
  return Object.fromEntries(entries)
}
