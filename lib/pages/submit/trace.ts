// Holds the values in a submit's requests against the values that were asked for.

import type { FieldReport, FillField, HeldValue } from '../../../hooks/fill.ts'
import { unique } from '../../core/lists.ts'
import { mappingOf } from '../../core/mapping.ts'
import { isChoice } from '../sources/page.ts'
import { type Entry, jsonIn, pathOf } from './body.ts'
import { isNo, isSameValue, isYes } from './forms-of-value.ts'

/** One value, as it was asked for and as the page held it before the click. */
export interface Asked {
  name: string
  field: FillField
  value: unknown
  report: FieldReport
  held?: HeldValue
}

export interface Trace {
  trace: 'sent' | 'differed' | 'untraced'
  found?: string[]
}

export interface Evidence {
  entries: Entry[]
  /** It is a browser's own form data, from which an empty checkbox or list is left out. */
  isFormData: boolean
  /** Whether the app's own data, as the page loaded it, gives this id to the option with this label. */
  isIdOf(id: string, label: string): boolean
}

/** Anything shorter turns up in a request by chance. */
const DISTINCT_LENGTH = 4
const textsOf = (value: unknown) =>
  [value ?? '']
    .flat()
    .map((item) => String(mappingOf(item).name ?? item))
    .filter(Boolean)

/** How many words follow `name` in a path, as in `tags.0.id`; -1 if it is not there. */
function depthBelow(path: string[], name: string[]): number {
  const at = path.findLastIndex((_, start) => name.every((word, offset) => path[start + offset] === word))
  return at < 0 || name.length === 0 ? -1 : path.length - at - name.length
}

/** The entries that go by a field's name. Where several fields fit one, it belongs to the closest. */
function namedEntries({ name, held }: Asked, all: Asked[], entries: Entry[]): Entry[] {
  const own = pathOf(name)
  const last = own.at(-1) ?? ''
  const withId = [
    [...own.slice(0, -1), `${last}id`],
    [...own.slice(0, -1), `${last}ids`],
  ]
  const others = all.filter((other) => other.name !== name).map((other) => pathOf(other.name))
  const under = (wanted: string[]) =>
    entries.filter(({ path }) => {
      const depth = depthBelow(path, wanted)
      const isCloser = (other: string[]) => {
        const otherDepth = depthBelow(path, other)
        return otherDepth >= 0 && (otherDepth < depth || (otherDepth === depth && other.length > wanted.length))
      }
      return depth >= 0 && !others.some(isCloser)
    })
  const [found = []] = [own, ...(held?.names ?? []).map(pathOf), ...withId].map(under).filter((list) => list.length > 0)
  // `name` is not `author.name`, where the request has both.
  const start = (entry: Entry) => entry.path.length - Math.max(0, depthBelow(entry.path, own))
  const nearest = Math.min(...found.map(start))
  return found.filter((entry) => start(entry) === nearest)
}

/** The texts that may stand for each item of the value. */
function spellingsOf({ field, value, report, held }: Asked): string[][] {
  const items = field.type === 'path' ? [textsOf(value).join('/')] : textsOf(value)
  const shown = textsOf(report.value)
  // A hidden input is what a widget sends. A box's own text is not among these, since that is what may differ.
  const hidden = items.length === 1 && (isChoice(field) || field.type === 'date') ? (held?.values ?? []) : []
  return items.map((item, index) => {
    const option = field.options?.find(({ value: id, label }) => id === item || label.replaceAll(' / ', '/') === item)
    // The fill call has checked that what a mask or a picker shows is the value.
    const asShown = shown.length === items.length ? shown[index] : undefined
    const ways = [item, asShown, option?.value, option?.label, ...hidden].flatMap((text) => text || [])
    const lastLevels = field.type === 'path' ? ways.map((way) => way.split('/').at(-1)?.trim() ?? way) : []
    return unique([...ways, ...lastLevels])
  })
}

function traceTick({ report, held }: Asked, named: Entry[], { isFormData }: Evidence): Trace['trace'] {
  const isOn = ({ value }: Entry) => isYes(value) || (!isNo(value) && Boolean(held?.values.includes(value)))
  const isKnown = (entry: Entry) => isOn(entry) || isNo(entry.value)
  const hasName = Boolean(held?.names.length)
  if (named.length === 0) {
    if (!isFormData || !hasName) return 'untraced'
    return report.value ? 'differed' : 'sent'
  }
  if (!named.every(isKnown)) return 'untraced'
  return named.some(isOn) === report.value ? 'sent' : 'differed'
}

/** An editor may send its text as a tree, with the words in its leaves. */
const joinedText = (named: Entry[]) =>
  named.flatMap(({ path, value }) => (/^(text|insert)$/.test(path.at(-1) ?? '') ? value : [])).join(' ')

/** A list may go as one text, with commas or spaces between its items. */
function readingsOfList(texts: string[]): string[][] {
  const items = texts.filter((text) => !jsonIn(text))
  const split = (mark: RegExp) => items.flatMap((text) => text.split(mark).map((item) => item.trim())).filter(Boolean)
  return items.length === 1 ? [items, split(/[,;]/), split(/ /)] : [items]
}

/** Whether the app may have sent the right value in a form that we cannot know, such as an id or a hash. */
function mayBeCoded({ field, held }: Asked, named: Entry[]): boolean {
  if (named.every(({ value }) => value === '') || named.some(({ isFile }) => isFile)) return false
  if (!isChoice(field)) return field.type === 'file' || field.type === 'password'
  const { options = [] } = field
  const knowsIds = options.some(({ value, label }) => value !== label) || Boolean(held?.values.length)
  return !knowsIds && !named.some((entry) => options.some(({ value }) => isSameValue(entry.value, value, field)))
}

function traceNamed(asked: Asked, named: Entry[], evidence: Evidence): Trace['trace'] {
  const { field, report } = asked
  const spellings = spellingsOf(asked)
  const texts = named.map(({ value }) => value).filter(Boolean)
  if (spellings.length === 0) return texts.every((text) => text === '[]') ? 'sent' : 'differed'
  const fits = (text: string, ways: string[]) =>
    ways.some((way) => isSameValue(text, way, field) || (isChoice(field) && evidence.isIdOf(text, way)))
  const hasAll = (items: string[]) => spellings.every((ways) => items.some((item) => fits(item, ways)))
  const hasNoMore = (items: string[]) => items.every((item) => spellings.some((ways) => fits(item, ways)))
  // An option or a document may go as an object, of which only a part is the value.
  const isObject = named.some(
    ({ path }) =>
      depthBelow(
        path.filter((word) => !/^\d+$/.test(word)),
        pathOf(asked.name).filter((word) => !/^\d+$/.test(word)),
      ) > 0,
  )
  let isSent: boolean
  if (field.type === 'multi-enum' || field.type === 'file' || Array.isArray(report.value))
    isSent = readingsOfList(texts).some((items) => hasAll(items) && (isObject || hasNoMore(items)))
  else if (isObject || texts.some(jsonIn)) isSent = hasAll([...texts, joinedText(named)])
  // Of two values under one name, a server takes the last.
  else isSent = hasAll(named.slice(-1).map(({ value }) => value))
  if (isSent) return 'sent'
  const isInPlainText = texts.some((text) => hasNoMore([text]))
  return !isInPlainText && mayBeCoded(asked, named) ? 'untraced' : 'differed'
}

/** An app may send a value under a name of its own. Only a value that is unlike any other can be known then. */
function traceUnnamed(asked: Asked, free: Entry[], { isFormData }: Evidence): Trace['trace'] {
  const spellings = spellingsOf(asked)
  if (spellings.length === 0) return isFormData && asked.held?.names.length ? 'sent' : 'untraced'
  const isLong = (text: string) => text.length >= DISTINCT_LENGTH || /\p{L}{2}|[^\0-\x7f]/u.test(text)
  for (const ways of spellings) {
    const at = free.findIndex(({ value }) => ways.some((way) => isLong(way) && isSameValue(value, way, asked.field)))
    if (at < 0) return 'untraced'
    free.splice(at, 1)
  }
  return 'sent'
}

export function traceValues(all: Asked[], evidence: Evidence): Map<string, Trace> {
  const named = new Map(all.map((asked) => [asked, namedEntries(asked, all, evidence.entries)]))
  const claimed = new Set([...named.values()].flat())
  const free = evidence.entries.filter((entry) => !claimed.has(entry))
  function traceOf(asked: Asked): Trace {
    const entries = named.get(asked) ?? []
    const byValue = () =>
      entries.length > 0 ? traceNamed(asked, entries, evidence) : traceUnnamed(asked, free, evidence)
    const trace = typeof asked.report.value === 'boolean' ? traceTick(asked, entries, evidence) : byValue()
    return trace === 'sent' || entries.length === 0 ? { trace } : { trace, found: entries.map(({ value }) => value) }
  }
  return new Map(all.map((asked) => [asked.name, traceOf(asked)]))
}

/** Whether a request holds something of what was asked for, and not only the lack of an unticked box. */
export function carriesValues(all: Asked[], evidence: Evidence): boolean {
  const traces = traceValues(all, { ...evidence, isFormData: false })
  return [...traces.values()].some(({ trace, found }) => trace !== 'untraced' || found)
}
