import { focus, key, press, write } from '../act.ts'
import { isDisabled, rootOf, textsIn, tidy, upward } from '../dom.ts'
import { ANY, type Choice, choose, exact, labelInCode, listOf, oneOf } from '../options.ts'
import { frame, REACTION_MS, tick, until } from '../wait.ts'
import { openPopup, type Popup } from './popup.ts'
import { type Job, listVerdict, shownBy, verdict, type Widget } from './widget.ts'

const OPTION =
  '[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem], .ant-select-item-option'

export const choicesIn = (popup: Popup): Choice[] =>
  popup
    .items()
    .filter((item) => !isDisabled(item))
    .map((element) => ({
      element,
      value: element.dataset.value,
      label: tidy(element.textContent) || tidy(element.getAttribute('aria-label')),
      title: textsIn(element)[0],
    }))

/** Where one types to search: the control itself, or a box in its popup that has taken the focus. */
function searchBoxOf(control: HTMLElement): HTMLInputElement | undefined {
  return [control, rootOf(control).activeElement].find((element) =>
    element?.matches('input:not([readonly], [aria-readonly=true])'),
  ) as HTMLInputElement | undefined
}

/** Goes through a list that draws only what is in sight, until `isDone`. It gives all that it saw. */
async function scroll(popup: Popup, isDone: (choices: Choice[]) => boolean): Promise<Choice[]> {
  const seen = new Map<string, Choice>()
  const [first] = popup.items()
  const scroller =
    first &&
    upward(first, 4).find(
      (outer) => outer.scrollHeight > outer.clientHeight + 20 && getComputedStyle(outer).overflowY !== 'visible',
    )
  for (let top = 0; ; top += Math.max(40, (scroller?.clientHeight ?? 0) - 20)) {
    if (scroller) {
      scroller.scrollTop = top
      await frame()
      await tick()
    }
    const choices = choicesIn(popup)
    for (const choice of choices) seen.set(`${choice.value} ${choice.label}`, choice)
    if (isDone(choices)) return choices
    if (!scroller || top >= scroller.scrollHeight - scroller.clientHeight || seen.size > 2000) return [...seen.values()]
  }
}

async function find(control: HTMLElement, popup: Popup, wanted: string, { field, timeoutMs }: Job): Promise<Choice> {
  const isThere = (choices = choicesIn(popup)) => exact(choices, wanted, field).length > 0
  await frame()
  const isFixed = () => field.options !== undefined && !field.depends_on && popup.items().length > 0
  const isInCode = field.options?.some(({ value, label }) => [value, label].includes(wanted))
  const search = wanted === ANY ? undefined : searchBoxOf(control)
  let found: Choice[] = []
  if (!isThere() && search && (isInCode || !isFixed())) {
    write(search, labelInCode(wanted, field) ?? wanted)
    await until(isThere, isInCode && isFixed() ? REACTION_MS : timeoutMs)
    found = choicesIn(popup)
    // Some search by a value that we do not know, so the whole list gets a look too.
    if (!isThere()) write(search, '')
    await until(() => popup.items().length > 0, REACTION_MS)
  } else await until(() => isThere() || isFixed() || popup.items().length > 8, timeoutMs)
  if (!isThere()) found = [...found, ...(await scroll(popup, isThere))]
  if (!isThere() && !search && !isFixed()) await until(isThere, timeoutMs)
  return choose(isThere() ? choicesIn(popup) : found, wanted, field)
}

const isSelected = (option: HTMLElement) =>
  option.matches('[aria-selected=true], [aria-checked=true], [class*=option-selected]')

/** Takes away what a list of several holds: its chips, or else the ticks in its list. */
async function clear(control: HTMLElement): Promise<void> {
  if (shownBy(control).length === 0) return
  if (control.localName === 'input') {
    focus(control)
    for (let before = ''; before !== shownBy(control).join(); ) {
      before = shownBy(control).join()
      key(control, 'Backspace')
      await until(() => before !== shownBy(control).join() || before === '', REACTION_MS / 2)
    }
  }
  if (shownBy(control).length === 0) return
  const popup = await openPopup(control, OPTION)
  await until(() => popup.items().length > 0, REACTION_MS)
  for (const option of popup.items().filter(isSelected)) {
    press(option)
    await tick()
  }
  await popup.close()
}

/** Every select that is not a <select>: with a box to type in, or a button. */
export const combobox: Widget = {
  fits: ([control], { type }) =>
    type === 'enum' || type === 'multi-enum' || (!type && control.matches('[role=combobox], [aria-haspopup=listbox]')),
  isEmpty: ([control]) => shownBy(control).length === 0,
  async choices([control], { timeoutMs }) {
    const popup = await openPopup(control, OPTION)
    await until(() => exact(choicesIn(popup), ANY, { key: '' }).length > 0, timeoutMs)
    const choices = await scroll(popup, () => false)
    await popup.close()
    return choices
  },
  async set([control], job) {
    const isMany = job.field.type === 'multi-enum'
    if (isMany) await clear(control)
    const chosen: Choice[] = []
    for (const wanted of new Set(isMany ? listOf(job.value) : [oneOf(job.value)])) {
      const popup = await openPopup(control, OPTION)
      try {
        const choice = await find(control, popup, wanted, job)
        chosen.push(choice)
        // In some lists, a second click takes the choice back.
        if (
          isMany
            ? !isSelected(choice.element) || choice.element.hasAttribute('cmdk-item')
            : control.localName === 'input' || !shownBy(control).includes(choice.label)
        )
          press(choice.element)
      } finally {
        await popup.close()
      }
    }
    const valueFor = ({ value, label }: Choice) =>
      job.field.options?.find((option) => option.label === label)?.value ?? value ?? label
    return ([now]) => {
      const texts = shownBy(now)
      const pieces = [
        ...texts,
        tidy(texts.join(' ')),
        texts.join(''),
        ...(isMany ? texts.flatMap((text) => text.split(/, ?/)) : []),
      ]
      const isShown = (choice: Choice) =>
        [choice.label, choice.title, valueFor(choice)].some((name) => name !== undefined && pieces.includes(name))
      const values = chosen.map(valueFor)
      if (!isMany) return verdict(chosen.every(isShown), chosen.every(isShown) ? (values[0] ?? '') : texts.join(' '))
      const extra = (job.field.options ?? []).filter(
        ({ value, label }) => pieces.includes(label) && !values.includes(value),
      )
      return listVerdict([...chosen.filter(isShown).map(valueFor), ...extra.map(({ value }) => value)], values)
    }
  },
}

/** A choice in levels, given as a list or as `a/b/c`. */
export const cascader: Widget = {
  fits: (_, { type }) => type === 'path',
  isEmpty: combobox.isEmpty,
  async set([control], { value, field, timeoutMs }) {
    const given = listOf(value).join('/')
    const levels = (
      labelInCode(given, field)?.split(' / ') ?? (Array.isArray(value) ? listOf(value) : given.split('/'))
    ).map(tidy)
    const popup = await openPopup(control, OPTION)
    try {
      for (const [depth, level] of levels.entries()) {
        const column = () => {
          const choices = choicesIn(popup)
          const lists = [...new Set(choices.map(({ element }) => element.parentElement))]
          return choices.filter(({ element }) => element.parentElement === lists[depth])
        }
        await until(() => exact(column(), level, { key: '' }).length > 0, field.options ? REACTION_MS : timeoutMs)
        const { element, label } = choose(column(), level, { key: '' })
        levels[depth] = label
        press(element)
        await tick()
      }
    } finally {
      await popup.close()
    }
    return ([now]) => {
      const shown = shownBy(now).join(' ')
      return verdict([levels.join('/'), levels.at(-1)].includes(shown.replace(/ *\/ */g, '/')), shown)
    }
  },
}
