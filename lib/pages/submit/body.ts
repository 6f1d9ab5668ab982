// The values in a request, whatever its encoding, as one flat list.

import { isMapping } from '../../core/mapping.ts'
import { parseOrUndefined } from '../../core/text/json.ts'

export interface Entry {
  /** The words of its name, so that `user[first_name]` and `{user: {firstName}}` are both `user`, `firstname`. */
  path: string[]
  value: string
  /** It is the name of an uploaded file. */
  isFile?: boolean
}

const MAX_DEPTH = 20

export const pathOf = (name: string) =>
  name
    .split(/[[\].]/)
    .map((part) => part.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''))
    .filter(Boolean)

export function jsonIn(text: string): unknown {
  return /^\s*[{[]/.test(text) ? parseOrUndefined(text) : undefined
}

/** Some frameworks send JSON inside JSON, or inside a form's field. That counts as its text and as what it holds. */
function flatten(value: unknown, path: string[], depth = 0): Entry[] {
  if (depth > MAX_DEPTH) return []
  const inner = (item: unknown, names: string[]) => flatten(item, [...path, ...names], depth + 1)
  if (Array.isArray(value))
    return value.length === 0 ? [{ path, value: '' }] : value.flatMap((item, index) => inner(item, [String(index)]))
  if (isMapping(value)) {
    // As jQuery's serializeArray gives a field.
    const isPair = typeof value.name === 'string' && 'value' in value && Object.keys(value).length === 2
    const pairs = Object.entries(value).flatMap(([name, item]) => inner(item, pathOf(name)))
    return isPair ? [...pairs, ...inner(value.value, pathOf(String(value.name)))] : pairs
  }
  const nested = typeof value === 'string' ? jsonIn(value) : undefined
  return [{ path, value: String(value ?? '') }, ...(nested ? inner(nested, []) : [])]
}

const fromPairs = (pairs: Iterable<[string, string | File]>): Entry[] =>
  [...pairs].flatMap(([name, value]) =>
    typeof value === 'string' ? flatten(value, pathOf(name)) : { path: pathOf(name), value: value.name, isFile: true },
  )

export async function entriesOf(url: string, contentType: string, body: Buffer | null): Promise<Entry[]> {
  const query = fromPairs(new URL(url).searchParams)
  if (!body?.length) return query
  // A socket's message may have a few characters of its protocol before its JSON.
  const text = body.toString()
  const json = jsonIn(text.replace(/^\w{0,12}(?=[{[])/, ''))
  if (json) return [...query, ...flatten(json, [])]
  const response = new Response(new Uint8Array(body), { headers: { 'content-type': contentType } })
  const form = await response.formData().catch(() => undefined)
  return [...query, ...(form ? fromPairs(form) : [{ path: [], value: text }])]
}
