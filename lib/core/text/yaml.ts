import * as jsYaml from 'js-yaml'
import { CORE_SCHEMA, dump, load, type Type, YAMLException } from 'js-yaml'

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

/** With `lastKeyWins`, a repeated key is no error. */
export function parseYaml(text: string, lastKeyWins = false): unknown {
  try {
    const value = load(text, { schema: SCHEMA, json: lastKeyWins })
    if (text.includes('&')) checkExpansion(value)
    return value
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    throw new YamlError(error.reason, (error.mark?.line ?? 0) + 1, (error.mark?.column ?? 0) + 1)
  }
}

/** Long text stays on one line, since not every host reads folded text. */
export const formatYaml = (value: unknown) => dump(value, { lineWidth: -1, noRefs: true, quotingType: '"' })
