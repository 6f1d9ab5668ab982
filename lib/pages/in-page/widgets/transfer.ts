import { press } from '../act.ts'
import { collapseSpaces, nameOf, queryAll } from '../dom.ts'
import { choose, listOf } from '../options.ts'
import { REACTION_MS, until } from '../wait.ts'
import { transferOf } from './kinds.ts'
import { tickTo } from './ticks.ts'
import { listVerdict, type Widget } from './widget.ts'

const BOX = 'input[type=checkbox]'

function panelsOf(control: HTMLElement) {
  const panels = [...(transferOf(control)?.children ?? [])].filter((child) => child.querySelector(BOX)) as HTMLElement[]
  // The box in a panel's header ticks them all.
  return panels.map((panel) =>
    queryAll(panel, BOX)
      .filter((box) => !box.closest('[class*=header]'))
      .map((element) => ({
        element,
        value: element.getAttribute('value') || undefined,
        label: nameOf(element) || collapseSpaces(element.closest('li')?.textContent),
      })),
  )
}

/** Two lists, between which ticked items are moved. The right one is the value. */
export const transfer: Widget = {
  name: 'transfer',
  isEmpty: ([control]) => !panelsOf(control)[1]?.length,
  choices: ([control]) => panelsOf(control).flat(),
  async set([control], { value, field }) {
    const whole = transferOf(control) as HTMLElement
    const wanted = listOf(value).map((item) => choose(panelsOf(whole).flat(), item, field).label)
    for (const side of [1, 0]) {
      const moving = () => panelsOf(whole)[side]?.filter(({ label }) => wanted.includes(label) === (side === 0)) ?? []
      for (const { element } of moving()) await tickTo(element, true)
      const button =
        moving().length > 0 && (await until(() => queryAll(whole, ':scope > * > button:enabled')[0], REACTION_MS))
      if (button) press(button)
      await until(() => moving().length === 0, REACTION_MS)
    }
    return ([now]) => listVerdict(panelsOf(now)[1]?.map(({ label }) => label) ?? [], wanted)
  },
}
