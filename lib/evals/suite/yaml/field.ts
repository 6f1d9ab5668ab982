// A value in a YAML suite. It knows its file and line, and which of its keys a reader has asked for.

import { UserError } from '../../../core/errors.ts'
import { remember } from '../../../core/lookups.ts'
import { isMapping, mappingOf, own } from '../../../core/mapping.ts'
import { parseYamlWithPlaces, YamlError, type YamlPlace } from '../../../core/text/yaml.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { badScenario } from '../scenario.ts'

/** A part of a suite that cannot be used. It costs the criterion or the case that it is in, and otherwise the suite. */
export class Unusable extends UserError {
  readonly field: Field
  readonly why: string

  constructor(field: Field, why: string, remedy = '') {
    super('scenario.invalid', `${field.place}: ${why}`, { hint: remedy || 'Correct it, or take it out.' })
    this.field = field
    this.why = remedy ? `${why}. ${remedy.replace(/\.$/, '')}` : why
  }
}

interface Document {
  file: string
  placeOf(parent: object, key: string): YamlPlace | undefined
}

export class Field {
  /** Its key, or that of the list which it is an item of. */
  readonly key: string
  readonly value: unknown
  readonly #document: Document
  readonly #at: YamlPlace
  readonly #asked = new Map<string, Field>()
  #isSettled = false

  constructor(document: Document, key: string, value: unknown, at: YamlPlace) {
    this.#document = document
    this.key = key
    this.value = value ?? undefined
    this.#at = at
  }

  get file(): string {
    return this.#document.file
  }

  get line(): number {
    return this.#at.line
  }

  get place(): string {
    return `${this.file}, line ${this.line}`
  }

  /** Whether it says anything. An empty list or mapping does not. */
  get isSet(): boolean {
    const { value } = this
    return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined
  }

  #child(key: string, name: string, value: unknown): Field {
    const at = this.#document.placeOf(Object(this.value), key) ?? { line: this.line }
    return remember(this.#asked, key, () => new Field(this.#document, name, value, at))
  }

  #wrongKind(kind: string, remedy: string): Unusable {
    return new Unusable(this, `"${this.key}" should be ${kind}`, remedy)
  }

  /** The value at a key. Of several names for one key, the first that is there. */
  get(key: string, ...otherNames: string[]): Field {
    const values = this.mapping() ?? {}
    const name = [key, ...otherNames].find((name) => Object.hasOwn(values, name)) ?? key
    return this.#child(name, name, own(values, name))
  }

  /** Notes keys that change nothing about a case, so that they are not named as left out. */
  ignore(...keys: string[]): void {
    for (const key of keys) this.get(key).settle()
  }

  /** Notes that it is dealt with as a whole, whatever was read of it. */
  settle(): void {
    this.#isSettled = true
  }

  mapping(): Record<string, unknown> | undefined {
    if (this.value === undefined || isMapping(this.value)) return this.value
    throw this.#wrongKind('a mapping', 'Write it as lines of "key: value".')
  }

  entries(): Field[] {
    return Object.keys(this.mapping() ?? {}).map((key) => this.get(key))
  }

  /** The items of a list. One value counts as a list of one. */
  items(): Field[] {
    if (!Array.isArray(this.value)) return this.isSet ? [this] : []
    return this.value.map((item, at) => this.#child(String(at), this.key, item))
  }

  text(): string | undefined {
    if (typeof this.value === 'object') throw this.#wrongKind('text', 'Put it in quotes.')
    return this.value === undefined ? undefined : (this.#at.written ?? String(this.value))
  }

  requiredText(): string {
    const text = this.text()
    if (text) return text
    throw new Unusable(this, `"${this.key}" is missing or empty`, 'Add it.')
  }

  texts(): string[] {
    return this.items().map((item) => item.requiredText())
  }

  /** Prose in a list. YAML makes a mapping of a sentence that has a colon and no quotes. */
  sentence(): string {
    const [only, second] = isMapping(this.value) ? this.entries() : []
    return (only && !second ? `${only.key}: ${only.text() ?? ''}` : this.requiredText()).trim()
  }

  number(): number | undefined {
    const text = typeof this.value === 'string' ? this.value.trim() : this.value
    if (text === undefined) return undefined
    const number = ['string', 'number'].includes(typeof text) && text !== '' ? Number(text) : Number.NaN
    if (Number.isFinite(number) && number >= 0) return number
    throw this.#wrongKind('a number of 0 or more', 'Write it with digits only, such as 120.')
  }

  count(): number | undefined {
    const number = this.number()
    if (number === undefined || Number.isInteger(number)) return number
    throw this.#wrongKind('a whole number', 'Leave out the fraction.')
  }

  flag(): boolean | undefined {
    const text = this.text()?.toLowerCase()
    if (text === undefined) return undefined
    // The tools that are written in Go and C# take the words of YAML 1.1 too.
    if (['true', 'yes', 'on'].includes(text)) return true
    if (['false', 'no', 'off'].includes(text)) return false
    throw this.#wrongKind('true or false', 'Write one of the two.')
  }

  /** The same value, with nothing asked of it yet. */
  unasked(): Field {
    return new Field(this.#document, this.key, this.value, this.#at)
  }

  /** The keys that nobody asked for, in every mapping of which some key was asked for. */
  unread(): Field[] {
    if (this.#isSettled || this.#asked.size === 0) return []
    const inner = [...this.#asked.values()].flatMap((child) => child.unread())
    const others = Object.entries(mappingOf(this.value)).flatMap(([key, value]) => {
      if (this.#asked.has(key)) return []
      const at = this.#document.placeOf(Object(this.value), key) ?? { line: this.line }
      return new Field(this.#document, key, value, at)
    })
    return [...others.filter(({ isSet }) => isSet), ...inner]
  }
}

function remedyFor(text: string, line: number): string {
  if (text.trimStart().startsWith('```')) return 'Remove the ``` lines around it.'
  // The parser notices one only at the next key.
  const hasOddSpace = text.split('\n', line).some((earlier) => earlier.includes(':\u00a0'))
  if (hasOddSpace) return 'A no-break space follows a colon. Replace it with a plain space.'
  return 'Fix that line. Indent with spaces, and put text with ": " in quotes.'
}

export function readYamlFile(file: string): Field {
  const text = readTestFile(file)
  try {
    const { value, placeOf } = parseYamlWithPlaces(text)
    return new Field({ file, placeOf }, 'the file', value, { line: 1 })
  } catch (error) {
    if (!(error instanceof YamlError)) throw error
    throw badScenario(file, error.message, remedyFor(text, error.line))
  }
}
