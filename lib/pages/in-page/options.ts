import { ANY_OPTION, type FieldReport, type FillField } from '../../../hooks/fill.ts'
import { collapseSpaces } from './dom.ts'

export interface Choice {
  element: HTMLElement
  value?: string
  label: string
  /** The first line of an option that has a description under it. */
  title?: string
}

/** Why a field was not set. */
export class Refusal {
  report: FieldReport

  constructor(status: FieldReport['status'], message: string, candidates?: string[]) {
    this.report = { status, value: null, message, ...(candidates && { candidates: candidates.slice(0, 20) }) }
  }
}

/** What the code calls an option, for a widget that keeps its values out of the page. */
export const labelInCode = (wanted: string, { options = [] }: FillField) =>
  options.find(({ value }) => value === wanted)?.label

/** Whether a list has all that the code gives it, so that no more is to come. */
export const isAsInCode = (choices: Choice[], field: FillField) =>
  !field.depends_on && field.options?.every(({ value }) => exact(choices, value, field).length > 0)

const isRealOption = ({ value, label }: Choice) =>
  value !== '' && label !== '' && !/^(loading|no (data|options|results))|…$|\.\.\.$/i.test(label)

/** The options that are exactly what is wanted: by value, else by label, else by the label that the code gives it. */
export function exact(choices: Choice[], wanted: string, field: FillField): Choice[] {
  if (wanted === ANY_OPTION) return choices.filter(isRealOption).slice(0, 1)
  const known = collapseSpaces(labelInCode(wanted, field))
  const valueInCode = field.options?.find(({ label }) => label === wanted)?.value
  const tests: ((choice: Choice) => boolean)[] = [
    ({ value }) => value === wanted,
    ({ label }) => label === known && known !== '',
    ({ label }) => label === collapseSpaces(wanted),
    ({ value }) => value !== undefined && value === valueInCode,
    ({ title }) => title !== undefined && title !== '' && [known, collapseSpaces(wanted)].includes(title),
  ]
  return tests.map((test) => choices.filter(test)).find((found) => found.length > 0) ?? []
}

/** The one exact option. Anything else is refused, with what might have been meant. */
export function choose(choices: Choice[], wanted: string, field: FillField): Choice {
  const found = exact(choices, wanted, field)
  // A list may offer one value twice, as "me" and by name.
  const isOne = found.length === 1 || found.every(({ value }) => value !== undefined && value === found[0]?.value)
  if (found[0] && isOne) return found[0]
  const describe = ({ value, label }: Choice) => (found.length > 1 && value ? `${value} (${label})` : label)
  const names = (list: Choice[]) => [...new Set(list.filter(({ value }) => value !== '').map(describe))]
  if (found.length > 1) throw new Refusal('ambiguous', `Several options are called "${wanted}"`, names(found))
  const text = collapseSpaces(wanted).toLowerCase()
  const near = choices.filter(
    ({ value = '', label }) =>
      label !== '' &&
      (label.toLowerCase().includes(text) || text.includes(label.toLowerCase()) || value.toLowerCase() === text),
  )
  throw new Refusal(
    near.length > 1 ? 'ambiguous' : 'rejected',
    wanted === ANY_OPTION ? 'It has no options' : `No option is exactly "${wanted}"`,
    names(near.length > 0 ? near : choices),
  )
}

/** Where any option will do and there are none to take, any text will. */
export const orSample = (text: string) => (text === ANY_OPTION ? 'Sample' : text)

export const listOf = (value: unknown) =>
  [value]
    .flat()
    .filter((item) => item !== null && item !== '')
    .map(String)

export function oneOf(value: unknown): string {
  if (typeof value === 'object' && value !== null && !(Array.isArray(value) && value.length <= 1))
    throw new Refusal('rejected', 'It takes one value')
  return String([value].flat()[0] ?? '')
}
