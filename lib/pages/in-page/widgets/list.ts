import { ANY_OPTION } from '../../../../hooks/fill.ts'
import { press, setValue } from '../act.ts'
import { collapseSpaces, isDisabled, queryAll, rootOf, upward } from '../dom.ts'
import { type Choice, choose, exact, isAsInCode, labelInCode } from '../options.ts'
import { nextFrame, REACTION_MS, until } from '../wait.ts'
import { type Popup, withPopup } from './popup.ts'
import type { Job } from './widget.ts'

const MARKED_OPTION = '[role=option], [role^=menuitem], [role=treeitem], .ant-select-item-option'
export const OPTION = `${MARKED_OPTION}, :is([class*=popper], [class*=dropdown]) li:not([role], [role=listbox] *, :has(input, li, [role]))`
const MAX_OPTIONS = 2000

/** An option's name without its description. A search marks its match in an element, and "Niger" is not Nigeria's name. */
export function titleOf({ firstChild, innerText }: HTMLElement): string {
  const bare = firstChild?.nodeType === Node.TEXT_NODE ? collapseSpaces(firstChild.textContent) : ''
  return bare || collapseSpaces(innerText.trim().split('\n')[0])
}

export const choicesIn = (popup: Popup): Choice[] =>
  popup
    .items()
    // Plain items are options only in a list that marks none as such.
    .filter(
      (item, _, all) =>
        !isDisabled(item) && (item.matches(MARKED_OPTION) || !all.some((other) => other.matches(MARKED_OPTION))),
    )
    .map((element) => ({
      element,
      value: element.dataset.value,
      label: collapseSpaces(element.textContent) || collapseSpaces(element.getAttribute('aria-label')),
      title: titleOf(element),
    }))

/** A tree's row reacts only to a click on its text. */
export const pressChoice = ({ element, label }: Choice) =>
  press(queryAll(element, 'span').findLast((inner) => collapseSpaces(inner.textContent) === label) ?? element)

/** Where one types to search: the control itself, or a box in its popup that has taken the focus. */
const searchBoxOf = (control: HTMLElement) =>
  [control, rootOf(control).activeElement as HTMLElement | null].find((element) =>
    element?.matches('input:not([readonly], [aria-readonly=true])'),
  )

/** From the top of the first item that is drawn to the bottom of the last. */
function extentOf(popup: Popup) {
  const rects = popup.items().map((item) => item.getBoundingClientRect())
  return { top: rects[0]?.top ?? 0, bottom: rects.at(-1)?.bottom ?? 0 }
}

/** What scrolls a list that draws only what is in sight. */
function scrollerOf(popup: Popup): HTMLElement | undefined {
  const [first] = popup.items()
  const { top, bottom } = extentOf(popup)
  const overflows = (outer: HTMLElement) => outer.scrollHeight > Math.max(outer.clientHeight, bottom - top) + 20
  return first && upward(first, 4).find((outer) => overflows(outer) && getComputedStyle(outer).overflowY !== 'visible')
}

/** Goes through a list until `isDone`, and gives all that it saw. */
export async function browse(popup: Popup, isDone = () => false): Promise<Choice[]> {
  const seen = new Map<string, Choice>()
  const scroller = scrollerOf(popup)
  for (let top = 0; ; top += Math.max(40, (scroller?.clientHeight ?? 0) - 20)) {
    // The list draws late, may still be unfolding, and may scroll back to its chosen item.
    if (scroller)
      await until(() => {
        scroller.scrollTop = top
        const [drawn, box] = [extentOf(popup), scroller.getBoundingClientRect()]
        return box.height > scroller.clientHeight - 1 && drawn.top < box.top + 16 && drawn.bottom > box.bottom - 16
      }, REACTION_MS)
    for (const choice of choicesIn(popup)) seen.set(`${choice.value} ${choice.label}`, choice)
    if (isDone() || !scroller || top >= scroller.scrollHeight - scroller.clientHeight || seen.size > MAX_OPTIONS)
      return [...seen.values()]
  }
}

/** Finds the exact option in a control's list, and hands it to `take` while the list is open. */
export async function findChoice(
  control: HTMLElement,
  wanted: string,
  { field, timeoutMs }: Job,
  take: (choice: Choice, listed: Choice[]) => void,
): Promise<Choice> {
  const seen: Choice[] = []
  let hasSearched = false
  async function look(popup: Popup): Promise<Choice | undefined> {
    const isThere = () => exact(choicesIn(popup), wanted, field).length > 0
    const isWhole = () => isThere() || isAsInCode(choicesIn(popup), field)
    await nextFrame()
    const search = wanted !== ANY_OPTION && !hasSearched && !isWhole() && searchBoxOf(control)
    if (search) {
      hasSearched = true
      seen.push(...choicesIn(popup))
      setValue(search, labelInCode(wanted, field) ?? wanted)
      await until(isThere, timeoutMs)
    } else {
      const isReady = await until(() => isWhole() || scrollerOf(popup), hasSearched ? REACTION_MS / 4 : timeoutMs)
      if (!isThere()) seen.push(...(await browse(popup, isThere)))
      // What scrolled may have been the list from before the right one arrived.
      if (isReady && !hasSearched) await until(isWhole, timeoutMs)
    }
    const listed = choicesIn(popup)
    if (!isThere()) {
      seen.push(...listed)
      return undefined
    }
    const choice = choose(listed, wanted, field)
    take(choice, listed)
    return choice
  }
  // Some search by a value that we do not know, so the whole list gets a look too. It is opened anew for that,
  // since to empty the search box would empty the field.
  const found = (await withPopup(control, OPTION, look)) ?? (hasSearched && (await withPopup(control, OPTION, look)))
  return found || choose([...new Map(seen.map((choice) => [choice.label, choice])).values()], wanted, field)
}
