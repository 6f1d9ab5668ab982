import { blur, fire, focus, press, pressKey, setValue } from '../act.ts'
import { collapseSpaces, upward } from '../dom.ts'
import { listOf, orSample, Refusal } from '../options.ts'
import { skinOf } from '../stand-ins.ts'
import { nextFrame, REACTION_MS, until } from '../wait.ts'
import { type Chip, isNamedChip, textsAround } from './chips.ts'
import { addTomSelectTag, leaveTomSelect, tomSelectOf } from './tom-select.ts'
import { listVerdict, type Widget } from './widget.ts'

const REMOVER = 'button, [role=button], [class*=remove i], [class*=close i], [class*=delete i]'

const boxOf = (control: HTMLElement) =>
  skinOf(control)?.querySelector<HTMLElement>('input:not([hidden]), .tagify__input') ?? control

const typedIn = (box: HTMLElement) => collapseSpaces((box as HTMLInputElement).value ?? box.textContent)

function type(box: HTMLElement, text: string): void {
  if (box.localName === 'input') setValue(box, text)
  else {
    box.textContent = text
    fire(box, 'input')
  }
}

/** The chips: what the page calls so, and whatever is drawn like the tags that we know. */
function chipsOf(control: HTMLElement, known: string[]): Chip[] {
  const shapeOf = ({ element }: Chip) => `${element.localName} ${element.classList[0] ?? element.id}`
  const texts = textsAround(control)
  const shapes = texts.filter((chip) => known.includes(chip.text)).map(shapeOf)
  return texts.filter((chip) => shapes.includes(shapeOf(chip)) || isNamedChip(chip))
}

/** With no tag to go by, any text around the box may be one. */
const possibleTags = (control: HTMLElement) =>
  textsAround(control)
    .filter((chip) => isNamedChip(chip) || !chip.element.closest('button, label'))
    .map(({ text }) => text)

/** Pages take a tag on Enter going down, on leaving the box, or on Enter coming up. */
async function addTag(box: HTMLElement, tag: string): Promise<void> {
  const commits = [
    () => pressKey(box, 'Enter'),
    () => {
      fire(box, 'change')
      blur(box)
    },
    // These do not bubble, since forms submit on them.
    () => {
      for (const name of ['keypress', 'keyup'])
        box.dispatchEvent(new KeyboardEvent(name, { key: 'Enter', code: 'Enter', keyCode: 13 }))
    },
  ]
  focus(box)
  await nextFrame()
  type(box, tag)
  await nextFrame()
  for (const commit of commits) {
    commit()
    if (await until(() => typedIn(box) === '', REACTION_MS / 10)) return
  }
  type(box, '')
}

/** By its own button. Failing that, Backspace takes the last chip, in some inputs only at the second press. */
async function removeChip(box: HTMLElement, { element }: Chip, isGone: () => boolean): Promise<boolean> {
  const button = upward(element, 2)
    .filter((outer) => !outer.contains(box) && collapseSpaces(outer.textContent).startsWith(element.innerText.trim()))
    .map((outer) => outer.querySelector<HTMLElement>(REMOVER))
    .find(Boolean)
  for (let presses = 0; presses < 2; presses++) {
    focus(box)
    if (button && presses === 0) press(button)
    else pressKey(box, 'Backspace')
    if (await until(isGone, REACTION_MS / 2)) return true
  }
  return false
}

/** A box that turns what is typed into chips. The list that it is given replaces them. */
export const tagInput: Widget = {
  name: 'tag-input',
  isEmpty: ([control]) => possibleTags(control).length === 0,
  async set([control], { value }) {
    const wanted = [...new Set(listOf(value).map(orSample).map(collapseSpaces))]
    const [box, tomSelect] = [boxOf(control), tomSelectOf(control)]
    const chips = () => chipsOf(control, wanted)
    const unwanted = () => chips().findLast(({ text }) => !wanted.includes(text))
    async function removeUnwanted(): Promise<void> {
      for (let chip = unwanted(); chip; chip = unwanted()) {
        const count = chips().length
        if (!(await removeChip(box, chip, () => chips().length < count))) return
      }
    }
    async function addMissing(): Promise<void> {
      for (const tag of wanted.filter((other) => !chips().some(({ text }) => text === other))) {
        if (tomSelect) addTomSelectTag(tomSelect, tag)
        else await addTag(box, tag)
      }
    }
    if (unwanted()) tomSelect?.clear()
    await removeUnwanted()
    await addMissing()
    // Chips with no telling class are known only now, by their likeness to the new ones.
    if (unwanted()) await removeUnwanted().then(addMissing)
    await leaveTomSelect(control)
    blur(box)
    if (wanted.length === 0 && chips().length === 0 && possibleTags(control).length > 0)
      throw new Refusal('manual', 'Its tags cannot be told from the text around it')
    return ([now]) => {
      // Behind a skin, the form's own input has the tags, as JSON or joined.
      const sent = (now as HTMLInputElement).value
      const isSent = (tag: string) => !skinOf(now) || sent.includes(tag) || sent.includes(JSON.stringify(tag))
      const held = chipsOf(now, wanted).map(({ text }) => text)
      return listVerdict(held.filter(isSent), wanted)
    }
  },
}
