import { ANY_OPTION } from '../../../../hooks/fill.ts'
import { focus, pressKey, setValue } from '../act.ts'
import { collapseSpaces } from '../dom.ts'
import type { Target } from '../locate.ts'
import { type Choice, choose, exact, labelInCode, listOf, oneOf, orSample } from '../options.ts'
import { nextFrame, nextTask, REACTION_MS, until } from '../wait.ts'
import { canType } from './kinds.ts'
import { browse, choicesIn, findChoice, OPTION, pressChoice } from './list.ts'
import { withPopup } from './popup.ts'
import { listVerdict, shownBy, verdict, type Widget } from './widget.ts'

/** The texts by which a control may be showing an option. */
function namesShown(control: HTMLElement, isMany: boolean): string[] {
  const texts = shownBy(control)
  return [...texts, texts.join(' '), texts.join(''), ...(isMany ? texts.flatMap((text) => text.split(/, ?/)) : [])]
}

/** In cmdk, aria-selected means only that the pointer is on it. */
const isMarked = ({ element }: Choice) => element.matches('[aria-selected=true]:not([cmdk-item]), [aria-checked=true]')

/** Takes away what a list of several holds: its chips, or else the ticks in its list. */
async function clear(control: HTMLElement): Promise<void> {
  const shown = () => shownBy(control).join()
  for (let before = ''; control.localName === 'input' && shown() && shown() !== before; ) {
    before = shown()
    focus(control)
    pressKey(control, 'Backspace')
    await until(() => shown() !== before, REACTION_MS / 2)
  }
  if (!shown()) return
  await withPopup(control, OPTION, async (popup) => {
    await until(() => popup.items().length > 0, REACTION_MS)
    const isChosen = (choice: Choice) => isMarked(choice) || namesShown(control, true).includes(choice.label)
    for (const choice of choicesIn(popup).filter(isChosen)) {
      pressChoice(choice)
      await nextTask()
    }
  })
}

/** A button has nothing but its words to say that they are a placeholder. */
const showsNoChoice = ([control]: Target) =>
  /^$|^(please )?(choose|select|pick)\b|^请选择/i.test(shownBy(control).join(' '))

/** Offers a text as a new tag, and says whether the box took it. With an option in sight, Enter would take that. */
const addAsTag = (box: HTMLElement, text: string) =>
  withPopup(box, OPTION, async (popup) => {
    setValue(box, text)
    await nextFrame()
    if (popup.items().length === 0) pressKey(box, 'Enter')
    await nextFrame()
    const isTaken = (box as HTMLInputElement).value === '' && shownBy(box).includes(text)
    if (!isTaken) setValue(box, '')
    return isTaken
  })

/** Every select that is not a <select>: with a box to type in, or a button. */
export const combobox: Widget = {
  name: 'combobox',
  isEmpty: showsNoChoice,
  choices: ([control], { timeoutMs }) =>
    withPopup(control, OPTION, async (popup) => {
      await until(() => exact(choicesIn(popup), ANY_OPTION, { key: '' }).length > 0, timeoutMs)
      return browse(popup)
    }),
  async set([control], job) {
    const { options = [], type } = job.field
    const isMany = type === 'multi-enum'
    // The labels of options, which tell an item that should not be there from the widget's other text.
    const labels = new Set(options.map(({ label }) => label))
    if (isMany) {
      await clear(control)
      for (const text of shownBy(control)) if (/[\p{L}\d]/u.test(text) && listOf(job.value)[0]) labels.add(text)
    }
    const chosen: Choice[] = []
    for (const wanted of new Set(isMany ? listOf(job.value) : [oneOf(job.value)])) {
      const found = await findChoice(control, wanted, job, (choice, listed) => {
        for (const { label } of listed) labels.add(label)
        // In some lists, a second click takes the choice back. What a box shows may be only what was typed.
        const isShown = control.localName !== 'input' && namesShown(control, isMany).includes(choice.label)
        if (!isShown && !(isMany && isMarked(choice))) pressChoice(choice)
      }).catch(async (error) => {
        const mayBeTags = isMany && options.length === 0 && canType(control) && error.report?.status === 'rejected'
        if (mayBeTags && (await addAsTag(control, orSample(wanted))))
          return { element: control, label: orSample(wanted) }
        throw error
      })
      chosen.push(found)
    }
    const valueFor = (label: string, value?: string) =>
      options.find((option) => option.label === label)?.value ?? value ?? label
    const values = chosen.map(({ label, value }) => valueFor(label, value))
    return ([now]) => {
      const names = namesShown(now, isMany)
      const kept = values.filter((value, index) =>
        [chosen[index]?.label, chosen[index]?.title, value].some((name) => name && names.includes(name)),
      )
      if (!isMany) return verdict(kept.length > 0, kept[0] ?? shownBy(now).join(' '))
      const extra = [...labels].filter(
        (label) => names.includes(label) && !chosen.some((choice) => choice.label === label),
      )
      return listVerdict([...kept, ...extra.map((label) => valueFor(label))], values)
    }
  },
}

/** A choice in levels, given as a list or as `a/b/c`. */
export const cascader: Widget = {
  name: 'cascader',
  isEmpty: showsNoChoice,
  async set([control], { value, field, timeoutMs }) {
    const given = listOf(value).join('/')
    const levels = (
      labelInCode(given, field)?.split(' / ') ?? (Array.isArray(value) ? listOf(value) : given.split('/'))
    ).map(collapseSpaces)
    await withPopup(control, OPTION, async (popup) => {
      for (const [depth, level] of levels.entries()) {
        const column = () => {
          const choices = choicesIn(popup)
          const lists = [...new Set(choices.map(({ element }) => element.parentElement))]
          return choices.filter(({ element }) => element.parentElement === lists[depth])
        }
        await until(() => exact(column(), level, { key: '' }).length > 0, timeoutMs)
        const choice = choose(column(), level, { key: '' })
        levels[depth] = choice.label
        if (level === ANY_OPTION && choice.element.matches('[aria-haspopup=true], [class*=item-expand]'))
          levels.push(ANY_OPTION)
        pressChoice(choice)
        await nextTask()
      }
    })
    return ([now]) => {
      const shown = shownBy(now).join(' ')
      const path = shown.split('/').map((level) => level.trim())
      return verdict([levels.join('/'), levels.at(-1)].includes(path.join('/')), shown)
    }
  },
}
