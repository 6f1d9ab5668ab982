// A JSON value that knows its line, and which of its keys have been read. What is left unread can then be named.

import { getNodeValue, type Node, parseTree } from 'jsonc-parser'
import { parseJson } from '../../../core/text/json.ts'
import { positionsIn } from '../../../core/text/text.ts'
import { snakeCase } from '../words.ts'

/** Why a case or a criterion cannot be used. */
export class Fault extends Error {
  readonly line: number
  readonly hint: string

  constructor({ line }: Value, message: string, hint: string) {
    super(message)
    this.line = line
    this.hint = hint
  }

  /** The cause and the remedy, with no full stop at the end. */
  get reason(): string {
    return `${this.message}. ${this.hint.replace(/\.$/, '')}`
  }
}

export class Value {
  /** The key that it stands under, as written. An item has the key of its list. */
  readonly key: string
  private readonly node: Node
  private readonly lineAt: (offset: number) => number
  /** An object's values, in the order of the file. */
  readonly fields: Value[]
  private readonly taken = new Set<Value>()

  constructor(node: Node, key: string, lineAt: (offset: number) => number) {
    this.key = key
    this.node = node
    this.lineAt = lineAt
    const properties = node.type === 'object' ? (node.children ?? []) : []
    this.fields = properties.flatMap(({ children: [name, value] = [] }) =>
      name && value ? new Value(value, name.value, lineAt) : [],
    )
  }

  get line(): number {
    return this.lineAt(this.node.offset)
  }

  get type(): Node['type'] {
    return this.node.type
  }

  get plain(): unknown {
    return JSON.parse(JSON.stringify(getNodeValue(this.node)))
  }

  /** A string that is not blank. */
  get text(): string | undefined {
    return this.type === 'string' && this.node.value.trim() !== '' ? this.node.value : undefined
  }

  get isEmpty(): boolean {
    if (this.type === 'string') return this.text === undefined
    return this.type === 'null' || this.node.children?.length === 0
  }

  /** One value stands for a list of one. */
  get items(): Value[] {
    if (this.type !== 'array') return this.isEmpty ? [] : [this]
    return (this.node.children ?? []).map((node) => new Value(node, this.key, this.lineAt))
  }

  get flag(): boolean {
    const word = String(this.node.value).trim().toLowerCase()
    if (['true', 'yes', '1'].includes(word)) return true
    if (['false', 'no', '0'].includes(word)) return false
    throw new Fault(this, `"${this.key}" is ${JSON.stringify(this.plain)}`, 'Write true or false.')
  }

  /** The value under a key, even an empty one. Of a key that comes twice, the last counts, as for any JSON parser. */
  peek(key: string): Value | undefined {
    return this.fields.findLast((field) => snakeCase(field.key) === key)
  }

  /** Reads the first of these keys whose value is not empty and passes the test. */
  take(keys: string[], test: (value: Value) => unknown = () => true): Value | undefined {
    const found = keys.map((key) => this.peek(key)).find((value) => value && !value.isEmpty && test(value))
    if (found) this.taken.add(found)
    return found
  }

  takeText(keys: string[]): string | undefined {
    return this.take(keys, ({ text }) => text)?.text
  }

  /** The items under all of these keys. */
  takeItems(keys: string[]): Value[] {
    return keys.flatMap((key) => this.take([key])?.items ?? [])
  }

  /** The fields that hold something and were not read, but for those whose key matches `harmless`. */
  unread(harmless?: RegExp): Value[] {
    return this.fields.filter(
      (field) => !this.taken.has(field) && !field.isEmpty && !harmless?.test(snakeCase(field.key)),
    )
  }
}

export async function parseValue(text: string): Promise<Value | undefined> {
  // The tree's parser forgives every error, and this one says where the first is.
  await parseJson(text)
  const tree = parseTree(text, [], { allowTrailingComma: true })
  const positionOf = positionsIn(text)
  return tree && new Value(tree, '', (offset) => positionOf(offset).line)
}
