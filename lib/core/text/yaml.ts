import * as jsYaml from 'js-yaml'
import { CORE_SCHEMA, dump, type LoadOptions, load, type State, type Type, YAMLException } from 'js-yaml'
import { positionsIn } from './text.ts'

const MAX_VALUES = 100_000

// The core schema reads a date as text. Merge keys are not in it, but people use them.
const SCHEMA = CORE_SCHEMA.extend({ implicit: [(jsYaml as unknown as { types: { merge: Type } }).types.merge] })

export class YamlError extends SyntaxError {
  readonly reason: string
  readonly line: number
  readonly column: number

  constructor(reason: string, line = 1, column = 1) {
    super(`not valid YAML at line ${line}, column ${column}: ${reason}`)
    this.reason = reason
    this.line = line
    this.column = column
  }
}

/** Aliases parse as shared references, so a few hundred bytes of them can outlast anything that walks the result. */
function checkExpansion(value: unknown): void {
  const pending = [value]
  for (let seen = 0; pending.length > 0; seen++) {
    if (seen + pending.length > MAX_VALUES) throw new YamlError(`its aliases expand to more than ${MAX_VALUES} values`)
    const next = pending.pop()
    if (typeof next === 'string') seen += next.length >> 6
    else if (typeof next === 'object' && next !== null) for (const inner of Object.values(next)) pending.push(inner)
  }
}

/** `options` may name another schema than ours. */
export function parseYamlWith(text: string, options: LoadOptions): unknown {
  try {
    const value = load(text, { schema: SCHEMA, ...options })
    if (text.includes('&')) checkExpansion(value)
    return value
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    throw new YamlError(error.reason, (error.mark?.line ?? 0) + 1, (error.mark?.column ?? 0) + 1)
  }
}

/** With `lastKeyWins`, a repeated key is no error. */
export const parseYaml = (text: string, lastKeyWins = false) => parseYamlWith(text, { json: lastKeyWins })

/** Where a key of a mapping, or an item of a list, stands. */
export interface YamlPlace {
  line: number
  /** A number or a boolean as it was typed: `1.10` and not 1.1. */
  written?: string
}

/** A value that the parser has read, between two offsets. */
interface Span {
  start: number
  end: number
  value: unknown
}

/** Parses, and can tell where each part of the result was written. A merged key has no place. */
export function parseYamlWithPlaces(text: string) {
  const places = new WeakMap<object, Map<string, YamlPlace>>()
  const positionOf = positionsIn(text)
  const open: { start: number; parts: Span[] }[] = []

  /** The parser opens a value before the blanks and comments that lead up to it. */
  function skipBlanks(start: number): number {
    const blanks = /\s+|#.*/y
    let offset = start
    for (blanks.lastIndex = start; blanks.test(text); ) offset = blanks.lastIndex
    return offset
  }
  function placeOf(head: Span, body: Span | undefined): YamlPlace {
    const { line } = positionOf(skipBlanks(head.start))
    if (!body || !['number', 'boolean'].includes(typeof body.value)) return { line }
    const written = /^[\w.+-]+/.exec(text.slice(skipBlanks(body.start), body.end))?.[0]
    return { line, written }
  }
  function record(collection: object, parts: Span[]): void {
    const found = new Map<string, YamlPlace>()
    let at = 0
    // An empty item, or a key without a value, may have no span.
    if (Array.isArray(collection)) {
      for (const [index, item] of collection.entries()) {
        const part = parts[at]
        if (!part || !Object.is(part.value, item)) continue
        found.set(String(index), placeOf(part, part))
        at++
      }
    } else {
      for (let key = parts[at]; key; key = parts[at]) {
        const body = text[skipBlanks(key.end)] === ':' ? parts[at + 1] : undefined
        if (typeof key.value !== 'object') found.set(String(key.value), placeOf(key, body))
        at += body ? 2 : 1
      }
    }
    places.set(collection, found)
  }
  function listener(event: string, { position, result }: State): void {
    if (event === 'open') return void open.push({ start: position, parts: [] })
    const { start = 0, parts = [] } = open.pop() ?? {}
    open.at(-1)?.parts.push({ start, end: position, value: result })
    if (typeof result === 'object' && result !== null && !places.has(result)) record(result, parts)
  }

  const value = parseYamlWith(text, { listener })
  return { value, placeOf: (parent: object, key: string) => places.get(parent)?.get(key) }
}

/** Long text stays on one line, since not every host reads folded text. */
export const formatYaml = (value: unknown) => dump(value, { lineWidth: -1, noRefs: true, quotingType: '"' })
