import { blur, focus, press } from '../act.ts'
import { all, nameOf, tidy, upward } from '../dom.ts'
import { choose, listOf, oneOf } from '../options.ts'
import { frame, REACTION_MS, tick, until } from '../wait.ts'
import { tickTo } from './ticks.ts'
import { listVerdict, verdict, type Widget } from './widget.ts'

export const richText: Widget = {
  fits: ([control]) => control.isContentEditable,
  isEmpty: ([control]) => tidy(control.innerText) === '',
  async set([control], { value }) {
    const text = oneOf(value)
    const { ownerDocument } = control
    focus(control)
    ownerDocument.getSelection()?.selectAllChildren(control)
    // An editor hears of the selection a moment later, and of the text only if it comes as typing does.
    await frame()
    for (const [at, line] of text.split('\n').entries()) {
      if (at > 0) ownerDocument.execCommand('insertParagraph')
      if (line || text === '') ownerDocument.execCommand(line ? 'insertText' : 'delete', false, line)
      await tick()
    }
    blur(control)
    return ([now]) => verdict(tidy(now.innerText) === tidy(text), now.innerText.trim())
  },
}

const BOX = 'input[type=checkbox]'
const transferOf = (control: HTMLElement) =>
  upward(control, 10).findLast((outer) => /(^| )\w+-transfer( |$)/.test(outer.className))

function panelsOf(control: HTMLElement) {
  const panels = [...(transferOf(control)?.children ?? [])].filter((child) => child.querySelector(BOX)) as HTMLElement[]
  // The box in a panel's header ticks them all.
  return panels.map((panel) =>
    all(panel, BOX)
      .filter((box) => !box.closest('[class*=header]'))
      .map((element) => ({
        element,
        value: element.getAttribute('value') || undefined,
        label: nameOf(element) || tidy(element.closest('li')?.textContent),
      })),
  )
}

/** Two lists, between which ticked items are moved. The right one is the value. */
export const transfer: Widget = {
  fits: ([control]) => transferOf(control) !== undefined,
  isEmpty: ([control]) => !panelsOf(control)[1]?.length,
  choices: ([control]) => panelsOf(control).flat(),
  async set([control], { value, field }) {
    const whole = transferOf(control) as HTMLElement
    const wanted = listOf(value).map((item) => choose(panelsOf(whole).flat(), item, field).label)
    for (const side of [1, 0]) {
      const moving = () => panelsOf(whole)[side]?.filter(({ label }) => wanted.includes(label) === (side === 0)) ?? []
      for (const { element } of moving()) await tickTo(element, true)
      const button =
        moving().length > 0 && (await until(() => all(whole, ':scope > * > button:enabled')[0], REACTION_MS))
      if (button) press(button)
      await until(() => moving().length === 0, REACTION_MS)
    }
    return ([now]) => listVerdict(panelsOf(now)[1]?.map(({ label }) => label) ?? [], wanted)
  },
}
