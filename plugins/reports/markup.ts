/** Text that is already HTML or XML. */
export class Markup {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

type Value = Markup | string | number | false | null | undefined | Value[]

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' }

function render(value: Value): string {
  if (value instanceof Markup) return value.text
  if (Array.isArray(value)) return value.map(render).join('')
  if (value === false || value === null || value === undefined) return ''
  // XML has no way to write most control characters, or half of a surrogate pair.
  return String(value).replace(
    /[&<>"'\p{Cs}\ufffe\uffff]|(?![\t\n])\p{Cc}/gu,
    (character) => ENTITIES[character] ?? (character === '\r' ? '' : '\ufffd'),
  )
}

/** A template in which every value is escaped unless it is itself markup, so that a transcript stays text. */
export const markup = (strings: TemplateStringsArray, ...values: Value[]) =>
  new Markup(strings.reduce((text, piece, at) => text + render(values[at - 1]) + piece))
