// The clicks that bring a form, and each of its fields, into view.

import type { FillField, FillPage } from '../../../hooks/fill.ts'
import { press } from './act.ts'
import { byIds, hasSize, isDisabled, labelKey, nameOf, queryEverywhere } from './dom.ts'
import type { Guard } from './guard.ts'
import { fieldsAtStart, locate, locateFirst } from './locate.ts'
import { Refusal } from './options.ts'
import type { Task } from './plan.ts'
import { nextTask, REACTION_MS, until } from './wait.ts'

type Click = FillPage['open'][number]

const CLICKABLE =
  'button, a, summary, [role=button], [role=tab], [role=menuitem], input[type=button], input[type=submit]'
const ONLY_SHOWS =
  '[role=tab], summary, [aria-expanded][aria-controls], [data-toggle=tab], [data-toggle=collapse], [data-bs-toggle=tab], [data-bs-toggle=collapse]'
const COMMITS =
  /\b(save|delete|remove|submit|destroy|discard|publish|pay|purchase|buy|send|sign out|log ?out)\b|保存|删除|提交/i

export function findClickable({ kind, value }: Click): HTMLElement | undefined {
  const isNamed = (element: HTMLElement) =>
    labelKey(nameOf(element) || (element as HTMLInputElement).value || '') === labelKey(value)
  const found = (kind === 'css' ? queryEverywhere(value) : queryEverywhere(CLICKABLE).filter(isNamed)).filter(hasSize)
  // A menu may have a link with the same words as the form's button.
  const isWithin = (selector: string) => found.find((element) => element.closest(selector))
  return isWithin('[role=dialog]') ?? isWithin('form') ?? found[0]
}

/** Clicks what leads on, and nothing that saves or deletes. */
export async function clickThrough(click: Click, limitMs: number): Promise<boolean> {
  const element = await until(() => [findClickable(click)].find((found) => found && !isDisabled(found)), limitMs)
  if (element && COMMITS.test(nameOf(element)) && !element.matches(ONLY_SHOWS))
    throw new Refusal('manual', `The way there is a click on "${nameOf(element)}", which may save or delete something`)
  if (element) press(element)
  await nextTask()
  return element !== undefined
}

/** The regular expression for a wildcard, a parameter or a special character in a route. */
function patternFor(part: string): string {
  if (part === '/*') return '(/.*)?'
  if (part.length === 1) return `\\${part}`
  return part.endsWith('?') ? '(/[^/]+)?' : '[^/]+'
}

/** Whether the address is the page's. The app may be served under a prefix. */
function isAtRoute(route: string): boolean {
  const plain = (path: string) => path.replace(/(^|\/)index\.html?$|\.html?$/, '').replace(/(?<!\/)\/+$/, '')
  const isHashed = route.startsWith('/#')
  const here = plain(decodeURI(isHashed ? location.hash.slice(1).replace(/\?.*/, '') : location.pathname))
  const pattern = plain(isHashed ? route.slice(2) : route).replace(/\/:\w+\?|:\w+|\/\*|[^\w/]/g, patternFor)
  return pattern === '' ? here === '' || location.pathname.endsWith('/') : new RegExp(`${pattern}$`).test(here)
}

/** Whether the address is that of the form, or of one of its steps. */
export const isAtPage = ({ route, views }: FillPage) =>
  [route, ...views.flatMap((view) => view.route ?? [])].some(isAtRoute)

/** Waits for the form, and makes the clicks that reveal it. */
export async function openForm(page: FillPage, timeoutMs: number): Promise<boolean> {
  // Behind a dialog that is still shut, a filter may have one of the form's names.
  const enough = page.open.length > 0 ? Math.ceil(fieldsAtStart(page).length * 0.6) : 1
  const isOnPage = (field: FillField) => locateFirst(field, page)
  const isOpen = () => (enough > 1 ? page.fields.filter(isOnPage).length >= enough : page.fields.some(isOnPage))
  const [first] = page.open
  await until(() => isOpen() || (first && findClickable(first)), timeoutMs)
  for (const click of isOpen() ? [] : page.open) await clickThrough(click, timeoutMs)
  return (await until(isOpen, first ? timeoutMs : 0)) ?? false
}

async function turnTo(task: Task, page: FillPage, guard: Guard, timeoutMs: number): Promise<void> {
  const view = page.views.find(({ id }) => id === task.field.view)
  const shows = (id: string) => page.fields.some((field) => field.view === id && locateFirst(field, page))
  if (!view || shows(view.id)) return
  const steps = page.views.filter(({ kind }) => kind === 'step')
  const way =
    view.kind === 'step' ? steps.slice(steps.findLastIndex(({ id }) => shows(id)) + 1, steps.indexOf(view) + 1) : [view]
  if (way.length === 0) throw new Refusal('missing', 'It is on an earlier step')
  for (const { id, open, kind, route } of way) {
    // A new page would end the call.
    if (route !== undefined)
      throw new Refusal('manual', `It is on a later page. Click "${open.at(-1)?.value}", and make the call again there`)
    guard.isStepping = kind === 'step'
    for (const click of open)
      await clickThrough(click, REACTION_MS).finally(() => Object.assign(guard, { isStepping: false }))
    if (!(await until(() => shows(id), timeoutMs)))
      throw new Refusal('missing', `The ${kind} that holds it did not open`)
  }
}

/** Opens a tab or a <details> that the page model does not know. */
function unfold({ locators = [] }: FillField): void {
  const hidden = locators.flatMap(({ kind, value }) => (kind === 'css' ? queryEverywhere(value) : []))[0]
  hidden?.closest('details')?.setAttribute('open', '')
  const panel = hidden?.closest('[role=tabpanel]')
  for (const tab of panel ? byIds(panel, 'aria-labelledby') : []) press(tab)
}

/** Brings a field that is not on the page into view: by its step, tab or dialog, or by adding its row. */
export async function reveal(task: Task, page: FillPage, guard: Guard, timeoutMs: number): Promise<void> {
  await turnTo(task, page, guard, timeoutMs)
  const { field, row } = task
  const group = page.groups.find(({ key }) => field.key.startsWith(`${key}[]`))
  const hasRow = (at: number) =>
    page.fields.some((other) => other.key.startsWith(`${group?.key}[]`) && typeof locate(other, at, page) === 'object')
  for (let index = 0; group?.add && index <= (row ?? -1); index++) {
    if (hasRow(index)) continue
    const isClicked = await clickThrough(group.add, REACTION_MS)
    if (!isClicked || !(await until(() => hasRow(index), timeoutMs)))
      throw new Refusal('missing', `Row ${index + 1} could not be added`)
  }
  if (locate(field, row, page) === undefined) unfold(field)
}
