import { ANY_OPTION, type FillField } from '../../../hooks/fill.ts'
import { isShown, NEEDS_A_PICK, type Sample, sampleOf } from '../skill/samples.ts'
import { isChoice } from '../sources/page.ts'

export type Values = Record<string, Sample | undefined>

/** The values under which a field shows, and under which those that decide that show in turn. */
function valuesToShow(field: FillField, fields: FillField[], trail: FillField[] = []): Values {
  const entries = (field.visible_if ?? []).flatMap(({ key, op, values }) => {
    const other = fields.find((each) => each.key === key)
    if (!other || trail.includes(other)) return []
    const unlisted = other.options?.find(({ value }) => !values.includes(value))?.value
    const value = {
      is: values[0],
      'is-not': unlisted ?? sampleOf(other),
      set: sampleOf(other) ?? ANY_OPTION,
      unset: other.type === 'boolean' ? false : '',
    }[op]
    return [...Object.entries(valuesToShow(other, fields, [...trail, field])), [key, value] as const]
  })
  return Object.fromEntries(entries)
}

/** Sets of sample values that between them show every field. One that is `undefined` could not be made up. */
export function sampleRounds(fields: FillField[], given: Values = {}): Values[] {
  // Where the code does not have the options, or has those of every case, the page's first will do.
  const sampleFor = (field: FillField) =>
    field.widget === NEEDS_A_PICK ||
    (isChoice(field) &&
      field.adapter !== 'tag-input' &&
      (!field.options || field.depends_on?.length !== field.visible_if?.length))
      ? ANY_OPTION
      : (sampleOf(field) ?? (field.adapter === 'tag-input' ? ['sample'] : undefined))
  const base = { ...Object.fromEntries(fields.map((field) => [field.key, sampleFor(field)])), ...given }
  const rounds: Values[] = []
  for (const field of fields) {
    if (rounds.some((round) => Object.hasOwn(round, field.key))) continue
    const all = { ...base, ...valuesToShow(field, fields) }
    const shown = fields.filter((other) => other === field || isShown(other, all))
    rounds.push(Object.fromEntries(shown.map(({ key }) => [key, all[key]])))
  }
  return rounds
}

/** The name of a field's first row in a fill call. */
export const inFirstRow = (key: string) => key.replace('[]', '[0]')
