import type { FillField } from '../../../../hooks/fill.ts'
import { blur, fire, focus, setValue } from '../act.ts'
import { collapseSpaces, upward } from '../dom.ts'
import { type Choice, choose, exact, isAsInCode, listOf, oneOf, orSample, Refusal } from '../options.ts'
import { REACTION_MS, until } from '../wait.ts'
import { watchForChip } from './chips.ts'
import { meansTheSame, withDecimalsOf } from './masks.ts'
import { listVerdict, type ReadBack, verdict, type Widget } from './widget.ts'

const inputOf = (element: HTMLElement) => element as HTMLInputElement

/** Enters a text and leaves the box. Vue renders what that changed in a microtask. */
async function enter(input: HTMLInputElement, text: string): Promise<void> {
  focus(input)
  setValue(input, text)
  fire(input, 'change')
  blur(input)
  await Promise.resolve()
}

function kindOfText(input: HTMLInputElement, { type }: FillField) {
  if (type === 'number' || input.type === 'number' || input.type === 'range') return 'number'
  return type === 'phone' || input.type === 'tel' ? 'phone' : 'text'
}

/** A box that looks plain may be a tag input, which shows only in that it turns the first text into a chip. */
async function enterTags(input: HTMLInputElement, tags: string[]): Promise<ReadBack> {
  const before = input.value
  const isChip = tags.map((tag) => watchForChip(input, tag))
  for (const [index, tag] of tags.entries()) {
    await enter(input, tag)
    if ((await until(() => input.value === '' && isChip[index]?.(), REACTION_MS / 4)) || index > 0) continue
    await enter(input, before)
    throw new Refusal('rejected', 'It takes one value')
  }
  return () =>
    listVerdict(
      tags.filter((_, index) => isChip[index]?.()),
      tags,
    )
}

export const textBox: Widget = {
  name: 'text-box',
  isEmpty: ([control]) => inputOf(control).value === '',
  async set([control], { value, field }) {
    const input = inputOf(control)
    if (input.readOnly) throw new Refusal('manual', 'It is read-only')
    if (input.type === 'text' && Array.isArray(value) && value.length > 1) return enterTags(input, listOf(value))
    let text = orSample(oneOf(value)).replace(/\r\n?/g, '\n')
    if (input.type === 'color') text = text.toLowerCase()
    if (input.type === 'datetime-local' && text.length === 10) text += 'T00:00'
    if (input.maxLength > 0 && text.length > input.maxLength)
      throw new Refusal('rejected', `It takes at most ${input.maxLength} characters`)
    const kind = kindOfText(input, field)
    // A number input's value has a point in every language.
    const isRight = (held: string) =>
      input.type === 'number' && held !== '' && text !== ''
        ? Number(held) === Number(text)
        : meansTheSame(held, text, kind)
    const isChip = watchForChip(input, text)
    await enter(input, text)
    const padded = isRight(input.value) ? undefined : withDecimalsOf(input.value, text)
    if (padded) await enter(input, padded)
    return ([now]) => {
      const held = inputOf(now).value
      if (held === '' && text !== '' && isChip()) return verdict(true, [text])
      const isNumber = kind === 'number' && held !== '' && Number.isFinite(Number(held))
      return verdict(isRight(held), isNumber ? Number(held) : held)
    }
  },
}

export const optionsOf = (select: HTMLElement): Choice[] =>
  [...(select as HTMLSelectElement).options]
    .filter((option) => !option.matches(':disabled'))
    .map((element) => ({ element, value: element.value, label: collapseSpaces(element.label) }))

export const selectedIn = (select: HTMLElement) =>
  [...(select as HTMLSelectElement).selectedOptions].map(({ value }) => value).filter(Boolean)

export const nativeSelect: Widget = {
  name: 'select',
  isEmpty: ([control]) => selectedIn(control).length === 0,
  choices: ([control]) => optionsOf(control),
  async set([control], { value, field, timeoutMs }) {
    const wanted = (control as HTMLSelectElement).multiple ? listOf(value) : [oneOf(value)]
    const hasAll = () => wanted.every((item) => exact(optionsOf(control), item, field).length > 0)
    await until(() => hasAll() || isAsInCode(optionsOf(control), field) || !control.isConnected, timeoutMs)
    const chosen = wanted.map((item) => choose(optionsOf(control), item, field))
    focus(control)
    for (const option of (control as HTMLSelectElement).options)
      option.selected = chosen.some(({ element }) => element === option)
    fire(control, 'input')
    fire(control, 'change')
    blur(control)
    const values = chosen.flatMap((choice) => choice.value || [])
    return ([now]) =>
      (control as HTMLSelectElement).multiple
        ? listVerdict(selectedIn(now), values)
        : verdict(selectedIn(now)[0] === values[0], selectedIn(now)[0] ?? '')
  },
}

interface Upload {
  name: string
  type: string
  base64: string
}

export const fileInput: Widget = {
  name: 'file-input',
  isEmpty: ([control]) => inputOf(control).files?.length === 0,
  set([control], { value }) {
    const uploads = [value].flat() as Upload[]
    if (!uploads.every((upload) => typeof upload?.base64 === 'string'))
      throw new Refusal('manual', "A page cannot open a file. Use `skillgendev fill`, or your browser tool's upload")
    if (uploads.length > 1 && !inputOf(control).multiple) throw new Refusal('rejected', 'It takes one file')
    const transfer = new DataTransfer()
    for (const { name, type, base64 } of uploads)
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }))
    inputOf(control).files = transfer.files
    fire(control, 'input')
    fire(control, 'change')
    const names = uploads.map(({ name }) => name)
    // An upload widget empties its input, and lists the files.
    return ([now]) => {
      const files = [...(inputOf(now).files ?? [])].map(({ name }) => name)
      const held = names.filter((name) => files.includes(name) || upward(now, 4).at(-1)?.innerText.includes(name))
      return listVerdict(held, names)
    }
  },
}
