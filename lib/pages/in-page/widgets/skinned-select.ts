// A <select> that Select2, Tom Select, Choices or Chosen has hidden. Options are picked in the library's own list, so
// that the app hears the library's events, and are read back from the select, which is what the form sends.

import { ANY_OPTION } from '../../../../hooks/fill.ts'
import { blur, fire, focus, press, pressKey } from '../act.ts'
import { collapseSpaces, hasSize, queryAll, rootOf } from '../dom.ts'
import { type Choice, choose, exact, labelInCode, listOf, oneOf, Refusal } from '../options.ts'
import { skinOf } from '../stand-ins.ts'
import { nextFrame, REACTION_MS, until } from '../wait.ts'
import { titleOf } from './list.ts'
import { optionsOf, selectedIn } from './native.ts'
import { awaitResults, probe, typeSearch } from './search.ts'
import { leaveTomSelect, tomSelectOf } from './tom-select.ts'
import { type Job, listVerdict, verdict, type Widget } from './widget.ts'

interface Library {
  /** What a click opens it on. */
  opener: string
  option: string
  /** Where its list is, if that may be outside the skin. */
  listOf?(select: HTMLSelectElement): HTMLElement | undefined
  clear(select: HTMLSelectElement, skin: HTMLElement): void
}

function deselectAll(select: HTMLSelectElement): void {
  for (const option of select.options) option.selected = option.value === '' && !select.multiple
  if (!select.multiple && select.value !== '') select.selectedIndex = -1
  fire(select, 'change')
  fire(select, 'chosen:updated')
}

/** By the selector of the skin. */
const LIBRARIES: Record<string, Library> = {
  '.select2-container': {
    opener: '.select2-selection',
    option: '.select2-results__option:is([aria-selected], [class*=selectable])',
    listOf: (select) => queryAll(select.ownerDocument, '.select2-container--open .select2-dropdown')[0],
    clear: deselectAll,
  },
  '.ts-wrapper': {
    opener: '.ts-control',
    option: '.option[data-selectable]',
    listOf: (select) => tomSelectOf(select)?.dropdown,
    clear: (select) => tomSelectOf(select)?.clear(),
  },
  '.chosen-container': { opener: '.chosen-single, .chosen-choices', option: '.active-result', clear: deselectAll },
  '.choices': {
    opener: '.choices__inner',
    option: '[data-choice-selectable]',
    clear(select, skin) {
      for (const button of queryAll(skin, '[data-button]')) press(button)
      const [box] = queryAll(skin, '.choices__input--cloned')
      if (!box || !select.multiple) return
      focus(box)
      for (const _ of selectedIn(select)) pressKey(box, 'Backspace')
    },
  },
}

function partsOf(select: HTMLSelectElement) {
  const skin = skinOf(select) as HTMLElement
  const [, library] = Object.entries(LIBRARIES).find(([selector]) => skin.matches(selector)) as [string, Library]
  return { skin, library }
}

async function closeList(select: HTMLSelectElement, skin: HTMLElement): Promise<void> {
  await leaveTomSelect(select)
  const active = rootOf(select).activeElement as HTMLElement | null
  if (active) blur(active)
  // Escape would close a dialog around the form too. A click on the body reaches no backdrop.
  if (skin.matches('[class*=--open], .is-open, .chosen-with-drop, .dropdown-active')) press(select.ownerDocument.body)
  await nextFrame()
}

/** Opens the library's list for as long as `work` takes. */
async function withList<T>(select: HTMLSelectElement, work: (listed: () => Choice[], box?: HTMLElement) => Promise<T>) {
  const { skin, library } = partsOf(select)
  const list = () => library.listOf?.(select) ?? skin
  const listed = () =>
    queryAll(list(), library.option)
      .filter(hasSize)
      .map((element) => ({
        element,
        // Select2 has the value only at the end of the id.
        value: element.dataset.value ?? /-result-\w{4}-(.*)/.exec(element.id)?.[1],
        label: collapseSpaces(element.textContent),
        title: titleOf(element),
      }))
  const opener = skin.querySelector<HTMLElement>(library.opener) ?? skin
  opener.scrollIntoView({ block: 'nearest', behavior: 'instant' })
  press(opener)
  await until(() => listed().length > 0, REACTION_MS / 10)
  const box = [list(), skin].flatMap((part) => queryAll(part, ':is(input, textarea):not([readonly])')).find(hasSize)
  try {
    return await work(listed, box)
  } finally {
    await nextFrame()
    if (box && (box as HTMLInputElement).value !== '') typeSearch(box, '')
    await closeList(select, skin)
  }
}

/** The select's own option, which it may not have until a search has fetched it. */
const ownOption = (select: HTMLSelectElement, wanted: string, { field }: Job) =>
  exact(optionsOf(select), wanted, field).length > 0 ? choose(optionsOf(select), wanted, field) : undefined

/** The item of a library's list that stands for one of the select's own options. */
function itemFor(own: Choice, listed: Choice[], select: HTMLSelectElement): Choice | undefined {
  const isNamesake = ({ label }: Choice) => label === own.label
  const isOffered = ({ value = '' }: Choice) => !select.multiple || !selectedIn(select).includes(value)
  // Chosen shows no values, so options with one label are told apart by their order.
  const namesakes = optionsOf(select).filter(isNamesake).filter(isOffered)
  const place = namesakes.findIndex(({ value }) => value === own.value)
  const withoutValues = listed.filter(({ value }) => value === undefined)
  return listed.find(({ value }) => value === own.value) ?? withoutValues.filter(isNamesake)[place]
}

/** Finds an option in the library's list, by a search if need be, and hands it to `take` while the list is open. */
function withItem<T>(
  select: HTMLSelectElement,
  wanted: string,
  job: Job,
  take: (item: Choice) => T,
): Promise<Awaited<T>> {
  const own = ownOption(select, wanted, job)
  return withList(select, async (listed, box): Promise<Awaited<T>> => {
    const isFound = () => Boolean(own ? itemFor(own, listed(), select) : exact(listed(), wanted, job.field)[0])
    const atFirst = listed()
    if (box && !isFound()) {
      if (wanted === ANY_OPTION && !own) await probe(box, isFound, job)
      else typeSearch(box, own?.label ?? labelInCode(wanted, job.field) ?? wanted)
    }
    await until(isFound, job.timeoutMs)
    const shown = listed().length > 0 || own ? listed() : atFirst
    return await take((own && itemFor(own, shown, select)) ?? choose(shown, wanted, job.field))
  })
}

/** Picks an option, and gives the value that the select should then hold. */
async function pick(select: HTMLSelectElement, wanted: string, job: Job): Promise<string> {
  const before = selectedIn(select)
  const own = ownOption(select, wanted, job)?.value
  if (own !== undefined && before.includes(own)) return own
  return withItem(select, wanted, job, async ({ element, value, label }) => {
    fire(element, 'mouseover')
    press(element)
    const added = () => selectedIn(select).find((other) => !before.includes(other))
    return own ?? value ?? (await until(added, REACTION_MS)) ?? label
  })
}

export const skinnedSelect: Widget = {
  name: 'skinned-select',
  isEmpty: ([control]) => selectedIn(control).length === 0,
  async choices([control], job) {
    const own = optionsOf(control)
    if (own.some(({ element, value }) => value !== '' && !(element as HTMLOptionElement).selected)) return own
    const fetched = await withList(control as HTMLSelectElement, async (listed) => {
      await awaitResults(() => listed().length > 0, job)
      return listed()
    })
    return [...own, ...fetched.filter(({ label }) => !own.some((option) => option.label === label))]
  },
  async set([control], job) {
    const select = control as HTMLSelectElement
    const wanted = listOf(select.multiple ? job.value : oneOf(job.value))
    if (selectedIn(select).length > 0 && (select.multiple || wanted.length === 0)) {
      // What it holds is given up only once all that is wanted is known to be there.
      for (const item of wanted) if (!ownOption(select, item, job)) await withItem(select, item, job, () => undefined)
      const { skin, library } = partsOf(select)
      library.clear(select, skin)
      await nextFrame()
      await closeList(select, skin)
    }
    if (wanted.length === 0 && selectedIn(select).length > 0) {
      if (!ownOption(select, '', job)) throw new Refusal('manual', 'It has no way to be emptied')
      await pick(select, '', job)
    }
    const values: string[] = []
    for (const item of wanted) values.push(await pick(select, item, job))
    return ([now]) => {
      const held = selectedIn(now)
      return select.multiple ? listVerdict(held, [...new Set(values)]) : verdict(held[0] === values[0], held[0] ?? '')
    }
  },
}
