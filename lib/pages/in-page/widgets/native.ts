import { blur, fire, focus, setValue } from '../act.ts'
import { collapseSpaces, upward } from '../dom.ts'
import { type Choice, choose, exact, isAsInCode, listOf, oneOf, Refusal } from '../options.ts'
import { until } from '../wait.ts'
import { listVerdict, verdict, type Widget } from './widget.ts'

const inputOf = (element: HTMLElement) => element as HTMLInputElement

/** A page may add a mask to a phone number, and separators or a unit to a number. */
function isSame(held: string, wanted: string, type: unknown): boolean {
  if (held === wanted) return true
  const digits = (text: string) => text.replace(/\D/g, '')
  if (type === 'phone') return digits(wanted) !== '' && digits(held) === digits(wanted)
  if (type !== 'number' || wanted === '' || !/\d/.test(held)) return false
  return Number(held.replace(/,(?=\d{3}\b)|[^\d.,-]/g, '')) === Number(wanted)
}

export const textBox: Widget = {
  name: 'text-box',
  fits: ([control]) => control.matches('input, textarea'),
  isEmpty: ([control]) => inputOf(control).value === '',
  set([control], { value, field }) {
    const input = inputOf(control)
    let text = oneOf(value).replace(/\r\n?/g, '\n')
    if (input.type === 'color') text = text.toLowerCase()
    if (input.type === 'datetime-local' && text.length === 10) text += 'T00:00'
    if (input.readOnly) throw new Refusal('manual', 'It is read-only')
    if (input.maxLength > 0 && text.length > input.maxLength)
      throw new Refusal('rejected', `It takes at most ${input.maxLength} characters`)
    focus(input)
    setValue(input, text)
    fire(input, 'change')
    blur(input)
    return ([now]) => {
      const held = inputOf(now).value
      const isNumber = field.type === 'number' || input.type === 'number' || input.type === 'range'
      if (!isNumber) return verdict(isSame(held, text, field.type), held)
      return verdict(isSame(held, text, 'number'), held !== '' && Number.isFinite(Number(held)) ? Number(held) : held)
    }
  },
}

const optionsOf = (select: HTMLElement): Choice[] =>
  [...(select as HTMLSelectElement).options]
    .filter((option) => !option.matches(':disabled'))
    .map((element) => ({ element, value: element.value, label: collapseSpaces(element.label) }))

const selectedIn = (select: HTMLElement) =>
  [...(select as HTMLSelectElement).selectedOptions].map(({ value }) => value).filter(Boolean)

export const select: Widget = {
  name: 'select',
  fits: ([control]) => control.localName === 'select',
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
  fits: ([control]) => control.matches('input[type=file]'),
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
