// A form on the running page, held open so that a command can look at it, try a value, and look again.

import type { FieldReport, FillPage, LiveField, ShownField } from '../../../../hooks/fill.ts'
import { press } from '../act.ts'
import { isDisabled, isShown } from '../dom.ts'
import { blockSubmits } from '../guard.ts'
import { clickThrough, openForm } from '../navigate.ts'
import { Refusal } from '../options.ts'
import { nextFrame, REACTION_MS, until } from '../wait.ts'
import { GRID } from '../widgets/calendar.ts'
import { widgetFor } from '../widgets/index.ts'
import { withPopup } from '../widgets/popup.ts'
import { type Found, findFields, wrappersOf } from './controls.ts'
import { describe, isFieldOf, targetOf, withAdapter } from './describe.ts'
import { buttonText, type Form, groupIntoForms, isAside, mainForm, nameForms, submitControlOf } from './forms.ts'
import { formOf, locateAll, locatedAt } from './known.ts'
import { keyOf, labelsOf } from './names.ts'
import { clickOn, opaquePartsOf, sectionsOf, unseenControlsOf } from './sections.ts'

const REQUEST_MS = 5000
const LIST_MS = 1500
/** Choices that are read without opening anything. */
const IN_SIGHT = 'select, input[type=radio], input[type=checkbox], [role=radio], [role=checkbox], [aria-pressed]'

/** Keeps the page from submitting or leaving, and notes whether it changes. */
function holdPage() {
  const [guard, stop] = [blockSubmits(), new AbortController()]
  const stay = (event: Event & { destination?: { sameDocument: boolean } }) =>
    event.destination?.sameDocument || event.preventDefault()
  Reflect.get(window, 'navigation')?.addEventListener('navigate', stay, { signal: stop.signal })
  let changes = 0
  const observer = new MutationObserver(() => changes++)
  observer.observe(document, { subtree: true, childList: true, attributes: true })
  return {
    /** Waits until the page has reacted, and up to `patienceMs` for one that reacts on a timer. */
    async settle(patienceMs: number): Promise<void> {
      const before = changes
      await nextFrame()
      await until(() => changes !== before || guard.pending > 0, patienceMs)
      const end = performance.now() + REQUEST_MS
      for (let seen = -1, frames = 0; seen !== changes && frames < 20 && performance.now() < end; frames++) {
        await until(() => guard.pending === 0, REQUEST_MS)
        seen = changes
        await nextFrame()
      }
    },
    release() {
      guard.release()
      stop.abort()
      observer.disconnect()
    },
  }
}

export interface ReaderOptions {
  /** The form as the code has it, whose keys are kept. With no code, it has only the clicks that open the form. */
  known: FillPage
  /** The name of the form to read. */
  form?: string
  /** The form that was read last time. Another may have outgrown it since, as a list of records does. */
  formerly?: string
  /** The keys of earlier steps. */
  taken: string[]
  isLaterStep?: boolean
}

function chooseForm(forms: Form[], { known, form, formerly, isLaterStep }: ReaderOptions): Form | undefined {
  if (known.fields.length > 0) return formOf(forms, locateAll(known)) ?? (isLaterStep ? mainForm(forms) : undefined)
  if (form === undefined) return forms[nameForms(forms).indexOf(formerly ?? '')] ?? mainForm(forms)
  const at = nameForms(forms).findIndex((name) => name.toLowerCase() === form.toLowerCase())
  return forms[at < 0 ? Number(form) - 1 : at]
}

export async function openReader(options: ReaderOptions) {
  const { known, taken } = options
  const page = holdPage()
  async function open(): Promise<void> {
    if (known.fields.length > 0 && !options.isLaterStep) await openForm(known, REQUEST_MS)
    else for (const click of known.open) await clickThrough(click, REQUEST_MS).then(() => page.settle(REACTION_MS))
    await until(() => chooseForm(groupIntoForms(findFields()), options), known.open.length > 0 ? REQUEST_MS : 0)
  }
  const refusal = await open().catch((error: unknown) => {
    if (error instanceof Refusal) return error.report.message
    throw error
  })
  const atStart = refusal ? [] : groupIntoForms(findFields())
  let element = chooseForm(atStart, options)?.element
  const described = new WeakMap<HTMLElement, LiveField>()
  const byKey = new Map<string, { facts: LiveField; found: Found }>()

  function currentForm(all = findFields()): Form {
    const forms = groupIntoForms(all)
    // A framework may draw the whole form anew.
    const isTheSame = ({ fields }: Form) =>
      fields.some((found) => [...byKey.values()].some(({ facts }) => isFieldOf(found, targetOf(facts) ?? [])))
    if (!element?.isConnected)
      element = (byKey.size > 0 ? forms.find(isTheSame) : chooseForm(forms, options))?.element ?? element
    return forms.find((form) => form.element === element) ?? { element: element ?? document.body, fields: [] }
  }

  function freeKey(wanted: string): string {
    const isTaken = (key: string) => taken.includes(key) || byKey.get(key)?.found.controls[0].isConnected
    let key = wanted
    for (let count = 2; isTaken(key); count++) key = `${wanted}_${count}`
    return key
  }

  /** Closes a popup that was not of the kind looked for. */
  async function clickBeside(): Promise<void> {
    press(element ?? document.body)
    await page.settle(0)
  }

  async function choices({ facts }: { facts: LiveField }) {
    const target = targetOf(facts)
    const job = { field: facts, value: undefined, timeoutMs: LIST_MS }
    const listed = (target && (await widgetFor(target, facts)?.choices?.(target, job))) ?? []
    if (listed.length === 0 && !target?.[0].matches(IN_SIGHT)) await clickBeside()
    return listed
      .filter(
        ({ value, label }, at) =>
          value !== '' && label && (value === undefined || listed.findIndex((other) => other.value === value) === at),
      )
      .map(({ value, label }) => ({ value: value ?? label, label }))
  }

  async function look(): Promise<ShownField[]> {
    // The key that closes a list may close the dialog around it too.
    if (element && !(element.isConnected && isShown(element)) && known.open.length > 0) await open()
    const [all, located] = [findFields(), locateAll(known)]
    const form = currentForm(all)
    const shown: ShownField[] = []
    for (const found of form.fields) {
      const inCode = locatedAt(found, located)?.field
      if (inCode && shown.some(({ key }) => key === inCode.key)) continue
      let facts = described.get(found.controls[0])
      if (!facts) {
        const wrappers = wrappersOf(found, all)
        const [label = ''] = labelsOf(found, wrappers)
        facts = describe(found, wrappers, inCode?.key ?? freeKey(keyOf(found, wrappers, label)), label, form.element)
        described.set(found.controls[0], facts)
      }
      byKey.set(facts.key, { facts, found })
      const isInSight = facts.type.endsWith('enum') && found.controls[0].matches(IN_SIGHT)
      shown.push({ ...withAdapter(facts, found), ...(isInSight && { options: await choices({ facts }) }) })
    }
    return shown
  }

  const submit = () => submitControlOf(currentForm(), known.submit)

  return {
    /** `name` is that of the form that is read, if the page has it. */
    forms() {
      const names = nameForms(atStart)
      const name = names[atStart.findIndex((form) => form.element === element)]
      return {
        name,
        others: names.filter((other, at) => other !== name && !isAside(atStart[at] as Form)),
        refusal,
        title: document.title,
        method: element?.getAttribute('method') ?? 'GET',
        action: element?.getAttribute('action') ?? '',
      }
    },
    look,
    choices: async (key: string) => choices(byKey.get(key) ?? { facts: {} as LiveField }).catch(() => []),
    async set(key: string, value: unknown, patienceMs: number): Promise<FieldReport> {
      const facts = byKey.get(key)?.facts
      const target = facts && targetOf(facts)
      const widget = facts && target && widgetFor(target, facts)
      if (!widget) return { status: 'missing', value: null }
      try {
        const readBack = await widget.set(target, { field: facts, value, timeoutMs: LIST_MS })
        await page.settle(patienceMs)
        return readBack(targetOf(facts) ?? target)
      } catch (error) {
        return error instanceof Refusal ? error.report : { status: 'manual', value: null }
      }
    },
    /** Whether a click on a box opens a calendar. */
    async opensCalendar(key: string): Promise<boolean> {
      const control = byKey.get(key)?.found.controls[0]
      if (!control) return false
      const hasGrid = await withPopup(control, GRID, (popup) => until(() => popup.items().length > 0, REACTION_MS / 2))
      await clickBeside()
      return hasGrid ?? false
    },
    retype(key: string, type: LiveField['type']): void {
      const entry = byKey.get(key)
      if (entry) entry.facts.type = type
    },
    unseenControls: () => unseenControlsOf(currentForm()),
    sections: () => sectionsOf(currentForm()),
    async click(click: FillPage['open'][number]): Promise<void> {
      await clickThrough(click, REACTION_MS).catch(() => undefined)
      await page.settle(REACTION_MS / 4)
    },
    opaqueParts() {
      const all = findFields()
      const form = currentForm(all)
      return opaquePartsOf(
        form,
        form.fields.map((found) => wrappersOf(found, all)[0] as HTMLElement),
      )
    },
    submit() {
      const button = submit()
      return (
        button && {
          text: buttonText(button),
          click: clickOn(button, buttonText(button)),
          isDisabled: isDisabled(button),
        }
      )
    },
    release: page.release,
  }
}

/** How many fields the page shows, for a command that waits until it has drawn them. */
export const countFields = () => findFields().length
