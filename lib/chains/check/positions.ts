import { type JSONPath, visit } from 'jsonc-parser'
import type { Chain } from '../../../hooks/chain.ts'
import { cached } from '../../core/lookups.ts'
import type { Keys } from '../file/fault.ts'

interface Position {
  line: number
  column: number
}

const nameOf = (keys: Keys) => keys.join('\0')

/** Where each key and list item stands in a JSON text, and the keys that are written twice. */
function indexPositions(text: string) {
  const places = new Map<string, Position>()
  const duplicates: ({ keys: Keys } & Position)[] = []
  const open: Set<string>[] = []
  const note = (keys: JSONPath, line: number, column: number) =>
    places.set(nameOf(keys), { line: line + 1, column: column + 1 })
  function noteItem(keys: JSONPath, line: number, column: number): void {
    if (typeof keys.at(-1) === 'number') note(keys, line, column)
  }
  visit(text, {
    onObjectBegin(_offset, _length, line, column, path) {
      open.push(new Set())
      noteItem(path(), line, column)
    },
    onObjectEnd: () => void open.pop(),
    onLiteralValue: (_value, _offset, _length, line, column, path) => noteItem(path(), line, column),
    onObjectProperty(key, _offset, _length, line, column, path) {
      const keys = [...path(), key]
      if (open.at(-1)?.has(key)) duplicates.push({ keys, line: line + 1, column: column + 1 })
      open.at(-1)?.add(key)
      note(keys, line, column)
    },
  })
  /** For a key that is missing, the place of the nearest one around it. */
  const at = (keys: Keys): Position | undefined =>
    places.get(nameOf(keys)) ?? (keys.length > 0 ? at(keys.slice(0, -1)) : undefined)
  return { at, duplicates }
}

export const positionsOf = cached((chain: Chain) => indexPositions(chain.broken ? '' : chain.text))
