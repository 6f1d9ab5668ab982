// Finds all the fields of the form that is on the page now, by opening its sections and trying its choices.

import { ANY_OPTION, type LiveField, type ShownField } from '../../../hooks/fill.ts'
import type { LiveForm } from '../../../hooks/page-schema.ts'
import { unique } from '../../core/lists.ts'
import { own } from '../../core/mapping.ts'
import { sampleFile } from '../browser/values.ts'
import { NEEDS_A_PICK, sampleOf } from '../skill/samples.ts'
import { findDependencies, type Trial } from './dependencies.ts'
import { identify } from './identify.ts'
import type { Click, Reader } from './reader.ts'

export const MAX_READING_SECONDS = 180
/** A list that must be opened for each try is slow. */
const MAX_TRIES = { inSight: 300, inPopup: 12 }
const MAX_SECTIONS = 40
/** How long a page may take to fill a select that is waiting for a choice, when it makes no request to do so. */
const TIMER_MS = 800

/** What has been found so far, in all the steps of a form. */
export interface Findings extends Pick<LiveForm, 'views' | 'gaps'> {
  fields: ShownField[]
  /** The developer's values, which are used in place of samples. */
  given: Record<string, unknown>
  deadline: number
  notes: string[]
}

interface Exploration {
  reader: Reader
  findings: Findings
  view?: string
  studied: Set<string>
}

const isChoice = ({ type }: LiveField) => type.endsWith('enum')
const fieldAt = ({ findings }: Exploration, key: string) => findings.fields.find((field) => field.key === key)

/** Looks at the form, and notes each new field after the one that it follows on the page. */
async function look(exploration: Exploration): Promise<ShownField[]> {
  const { fields } = exploration.findings
  const shown = await exploration.reader('look')
  let place = fields.length
  for (const field of shown) {
    const known = fieldAt(exploration, field.key)
    if (known?.obstacle && !field.obstacle && !exploration.studied.has(field.key))
      Object.assign(known, field, { obstacle: undefined })
    if (known) place = fields.indexOf(known) + 1
    else fields.splice(place++, 0, { ...field, view: exploration.view })
  }
  return shown
}

function valueFor(field: ShownField, { given }: Findings): unknown {
  if (Object.hasOwn(given, field.key)) return given[field.key]
  if (field.type === 'file') return sampleFile(field)
  if (field.widget === NEEDS_A_PICK || (isChoice(field) && field.adapter !== 'tag-input')) return ANY_OPTION
  return sampleOf(field) ?? 'Sample'
}

/** The values to try, each with how a condition would name it. */
function triesFor(field: ShownField, isInSight: boolean, findings: Findings): [unknown, Trial['value']][] {
  if (field.type === 'boolean')
    return [
      [true, true],
      [false, false],
    ]
  if (!isChoice(field) || !field.options?.length)
    return [
      ['', false],
      [valueFor(field, findings), true],
    ]
  const most = isInSight ? MAX_TRIES.inSight : MAX_TRIES.inPopup
  if (field.options.length > most)
    findings.notes.push(
      `Only the first ${most} options of ${field.key} were tried. To try another, give it in --values`,
    )
  const values = unique([
    ...field.options.slice(0, most).map(({ value }) => value),
    ...[own(findings.given, field.key) ?? []].flat().map(String),
  ])
  return values.map((value) => [field.type === 'multi-enum' ? [value] : value, value])
}

/** Adds the options of the lists that must be opened, where the field `key` may be what fills them. */
async function addWatchedOptions(key: string, shown: ShownField[], { reader }: Exploration): Promise<void> {
  const next = shown.slice(shown.findIndex((field) => field.key === key) + 1).find(isChoice)
  if (next && !next.options && !next.obstacle && next.adapter !== 'tag-input')
    next.options = await reader('choices', next.key)
}

function noteDependencies(field: ShownField, trials: Trial[], exploration: Exploration): void {
  for (const { key, condition, hasOtherOptions } of findDependencies(field.key, trials)) {
    const other = fieldAt(exploration, key)
    if (!other || field.depends_on?.includes(key)) continue
    // A field that shows under a field that shows under this one has its condition already.
    const isOnlyFilled = hasOtherOptions && condition?.op === 'set'
    if (condition && !isOnlyFilled && !other.visible_if) other.visible_if = [condition]
    else if (!hasOtherOptions) continue
    other.depends_on = unique([...(other.depends_on ?? []), field.key])
    if (hasOtherOptions) other.options = undefined
  }
}

async function tryValues(field: ShownField, before: ShownField[], exploration: Exploration): Promise<void> {
  const { reader, findings } = exploration
  const isInSight = before.some(({ key, options }) => key === field.key && options)
  const isAwaited =
    isChoice(field) && before.some((other) => isChoice(other) && (other.obstacle || other.options?.length === 0))
  const trials: (Trial & { given: unknown })[] = []
  for (const [given, value] of triesFor(field, isInSight, findings)) {
    if (Date.now() > findings.deadline) break
    await reader('set', field.key, given, isAwaited && trials.length < 3 ? TIMER_MS : 0)
    const shown = await look(exploration)
    if (isChoice(field) && trials.length < 2) await addWatchedOptions(field.key, shown, exploration)
    trials.push({ given, value, shown })
    await studyAll(
      shown.filter(({ key }) => !before.some((other) => other.key === key && !other.obstacle)),
      exploration,
    )
  }
  // A choice cannot always be taken back, so the form as it was before stands for the empty one.
  const hasChanged = (shown: ShownField[]) =>
    shown.length !== before.length || before.some(({ obstacle }, at) => obstacle !== shown[at]?.obstacle)
  const wasEmpty = field.options?.length && trials.every(({ shown }) => hasChanged(shown))
  noteDependencies(field, wasEmpty ? [{ value: false, shown: before }, ...trials] : trials, exploration)
  // The value that shows the most is kept, since a later field may need it too.
  const usable = ({ shown }: Trial) => shown.filter(({ obstacle }) => !obstacle).length
  const [best] = trials.toSorted(
    (a, b) => usable(b) - usable(a) || Number(a.value === false) - Number(b.value === false),
  )
  const kept = Object.hasOwn(findings.given, field.key) ? findings.given[field.key] : best?.given
  if (best && kept !== trials.at(-1)?.given) await reader('set', field.key, kept, 0)
}

const TRIED = /^(text|long-text|date|time|number|email|url|phone|boolean|enum|multi-enum)$/

async function study(key: string, exploration: Exploration): Promise<void> {
  const field = fieldAt(exploration, key)
  if (!field || exploration.studied.has(key) || Date.now() > exploration.findings.deadline) return
  const before = await look(exploration)
  const now = before.find((other) => other.key === key)
  if (!now || now.obstacle === 'It is disabled') return
  exploration.studied.add(key)
  await identify(field, now.options, exploration.reader)
  if (field.obstacle) return
  if (TRIED.test(field.type) || Object.hasOwn(exploration.findings.given, key))
    await tryValues(field, before, exploration)
  // Its options were only those of one choice.
  if (field.depends_on?.some((other) => !field.visible_if?.some((condition) => condition.key === other)))
    field.options = undefined
}

async function studyAll(shown: ShownField[], exploration: Exploration): Promise<void> {
  for (const { key } of shown) await study(key, exploration)
}

/** Opens each tab and folded section that shows now, and those within them. */
async function openSections(way: Click[], tried: Set<string>, exploration: Exploration): Promise<void> {
  const { reader, findings } = exploration
  const sections = (await reader('sections')).filter(({ click, isOpen }) => !isOpen && !tried.has(click.value))
  for (const { click } of sections) tried.add(click.value)
  for (const { click, label } of sections.slice(0, MAX_SECTIONS)) {
    const [open, id] = [[...way, click], `section-${tried.size}-${findings.views.length}`]
    const inner = { ...exploration, view: id }
    await reader('click', click)
    const shown = await look(inner)
    if (findings.fields.some(({ view }) => view === id)) findings.views.push({ id, kind: 'tab', label, open })
    await studyAll(
      shown.filter(({ key }) => fieldAt(inner, key)?.view === id),
      inner,
    )
    await openSections(open, tried, inner)
  }
  if (sections.length > MAX_SECTIONS) findings.gaps.push(`Only the first ${MAX_SECTIONS} tabs and sections were opened`)
}

/** Gives each field that shows a value, or with `isNeeded` only those. */
export async function fillSamples(
  reader: Reader,
  findings: Findings,
  isNeeded = (_: ShownField) => true,
): Promise<void> {
  for (const { key, obstacle } of await reader('look')) {
    const field = findings.fields.find((other) => other.key === key)
    if (field && !obstacle && isNeeded(field)) await reader('set', key, valueFor(field, findings), 0)
  }
}

/** A submit button that is disabled until a field has a value is how many pages say "required". */
async function findAwaitedFields({ reader, findings }: Exploration): Promise<void> {
  const isWaiting = async () => (await reader('submit'))?.isDisabled
  await fillSamples(reader, findings)
  if (await isWaiting()) return
  for (const { key } of await reader('look')) {
    const field = findings.fields.find((other) => other.key === key)
    if (!field || field.required || field.obstacle || field.type === 'file') continue
    await reader('set', key, field.type === 'boolean' ? false : '', 0)
    if (!(await isWaiting())) continue
    field.required = true
    await reader('set', key, valueFor(field, findings), 0)
  }
}

/** Adds the form that is on the page now to `findings`. In a wizard, that is one step, whose id is `view`. */
export async function explore(reader: Reader, findings: Findings, view: string): Promise<void> {
  const exploration: Exploration = { reader, findings, view, studied: new Set(findings.fields.map(({ key }) => key)) }
  const isWaiting = (await reader('submit'))?.isDisabled
  const atStart = (await reader('sections')).filter(({ isOpen }) => isOpen).map(({ click }) => click)
  await studyAll(await look(exploration), exploration)
  const count = findings.views.length
  await openSections([], new Set(atStart.map(({ value }) => value)), exploration)
  if (findings.views.length > count && atStart.length > 0) {
    for (const click of atStart) await reader('click', click)
    const own = findings.views.find(({ id }) => id === view)
    if (own?.kind === 'tab') own.open = atStart
  }
  if ((await reader('look')).length === 0)
    findings.gaps.push('The form went from the page while its choices were tried')
  else if (isWaiting) await findAwaitedFields(exploration)
}
