import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { parseOrUndefined } from '../../../lib/core/text/json.ts'

/** One line of a CLI's output, or a part of one. Its shape is the CLI's to change, so each field is read with care. */
export type Fields = Record<string, unknown>

export const textOf = (value: unknown) => (typeof value === 'string' ? value : '')
export const numberOf = (value: unknown) => (typeof value === 'number' && Number.isFinite(value) ? value : 0)

/** A wrapper script may print other things among the CLI's lines. */
export const parseLine = (line: string): Fields => mappingOf(parseOrUndefined(line))

export const recordsOf = (value: unknown): Fields[] => itemsOf(value).map(mappingOf)
