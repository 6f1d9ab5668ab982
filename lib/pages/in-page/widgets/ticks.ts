import { press } from '../act.ts'
import { isDisabled, nameOf, queryAll } from '../dom.ts'
import { isUsable, type Target, TICKED } from '../locate.ts'
import { type Choice, choose, exact, listOf, oneOf, Refusal } from '../options.ts'
import { nextTask, REACTION_MS, until } from '../wait.ts'
import { listVerdict, verdict, type Widget } from './widget.ts'

function isTicked(element: HTMLElement): boolean {
  // Element Plus leaves its input ticked when the app refuses.
  const picture = element.closest('.el-checkbox__input')
  if (picture) return picture.matches('.is-checked')
  const isNative = element.localName === 'input' && !element.matches('[role=switch][aria-checked]')
  return isNative
    ? (element as HTMLInputElement).checked
    : element.matches('[aria-checked=true], [aria-pressed=true], [aria-selected=true]')
}

function clickTo(element: HTMLElement, state: boolean): void {
  if (isTicked(element) === state) return
  if (isDisabled(element)) throw new Refusal('rejected', `"${nameOf(element)}" is disabled`)
  const input = element as HTMLInputElement
  if (input.checked === state) input.checked = !state
  if (element.localName === 'input') element.click()
  else press(element)
}

/** One of several, where the next click would undo this one if the app had not heard of it yet. */
export function tickTo(element: HTMLElement, state: boolean) {
  clickTo(element, state)
  return until(() => isTicked(element) === state || !element.isConnected, REACTION_MS)
}

const YES = /^(true|yes|on|1)$/i
const NO = /^(false|no|off|0)$/i

export const toggle: Widget = {
  name: 'toggle',
  isEmpty: ([control]) => !isTicked(control),
  set([control], { value }) {
    const text = oneOf(value).trim()
    const wanted = YES.test(text)
    if (!wanted && !NO.test(text)) throw new Refusal('rejected', 'It takes true or false')
    clickTo(control, wanted)
    return ([now]) => verdict(isTicked(now) === wanted, isTicked(now))
  },
}

const ITEM = `${TICKED}, [role=option]`

function choicesOf(target: Target): Choice[] {
  // A label that points at the first radio stands for its group.
  const group =
    target.length === 1
      ? target[0].closest<HTMLElement>('[role=radiogroup], [role=listbox], [role=group], fieldset')
      : null
  const items = (group ? queryAll(group, ITEM) : target).filter(
    (item) => item.matches('[role=option]') || (item.matches(TICKED) && isUsable(item)),
  )
  return items
    .filter((item) => !items.some((other) => other !== item && item.contains(other)))
    .map((element) => {
      const value =
        element.getAttribute('value') ?? element.dataset.value ?? element.getAttribute('aria-posinset') ?? undefined
      return { element, value: value === 'on' ? undefined : value, label: nameOf(element) || (value ?? '') }
    })
}

/** Radios, checkboxes, toggle buttons, stars, and a list that is always open. */
export const tickGroup: Widget = {
  name: 'tick-group',
  isEmpty: (target) => !choicesOf(target).some(({ element, value }) => isTicked(element) && value !== ''),
  choices: choicesOf,
  async set(target, { value, field }) {
    const isMany = field.type === 'multi-enum'
    const chosen = (isMany ? listOf(value) : [oneOf(value)]).map((item) => choose(choicesOf(target), item, field))
    const isChosen = ({ element }: Choice) => chosen.some((choice) => choice.element === element)
    for (const choice of isMany ? choicesOf(target) : []) {
      if (!(await tickTo(choice.element, isChosen(choice)))) break
      await nextTask()
    }
    for (const { element } of isMany ? [] : chosen) {
      // Stars stay ticked up to the chosen one.
      const last = choicesOf(target).findLast((choice) => isTicked(choice.element))
      if (field.type === 'number' && isTicked(element) && last?.element !== element) press(element)
      else clickTo(element, true)
    }
    const idOf = ({ value: inPage, label }: Choice) =>
      inPage ??
      field.options?.find((option) => exact([{ element: target[0], label }], option.value, field).length > 0)?.value ??
      label
    return (now) => {
      const held = choicesOf(now)
        .filter(({ element }) => isTicked(element))
        .map(idOf)
      const wanted = chosen.map(idOf)
      if (isMany) return listVerdict(held, wanted)
      const isAlone = held.length === 1 || field.type === 'number'
      return verdict(held.at(-1) === wanted[0] && isAlone, held.at(-1) ?? null)
    }
  },
}
