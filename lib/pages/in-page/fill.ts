// The fill call, which runs inside the page. The build bundles it into each skill's scripts/fill.js.

import type { FieldReport, FillField, FillOptions, FillPage, FillReport } from '../../../hooks/fill.ts'
import { CONDITION_WORDS } from '../../../hooks/fill.ts'
import { isDisabled, rootOf } from './dom.ts'
import { errorAbout, errorsIn, layoutWarnings } from './findings.ts'
import type { Guard } from './guard.ts'
import { blockSubmits } from './guard.ts'
import { locate, locateFirst, type Target } from './locate.ts'
import { isAtPage, openForm, reveal } from './navigate.ts'
import { Refusal } from './options.ts'
import { brokenRule, planFor, type Task } from './plan.ts'
import { nextFrame, REACTION_MS, until } from './wait.ts'
import { widgetFor } from './widgets/index.ts'
import { kindOf } from './widgets/kinds.ts'
import type { ReadBack, Widget } from './widgets/widget.ts'

/** Callbacks for the code that measures a page. A task whose value is `undefined` is found, and not set. */
export interface FillObserver {
  onField?(task: Task, target: Target): Promise<void>
  onView?(): Promise<void>
}

interface Run extends FillObserver {
  page: FillPage
  guard: Guard
  timeoutMs: number
  passwords?: boolean
  fields: Map<string, FieldReport>
  /** The fields that are set, and have not been read back yet. */
  unread: { task: Task; target: Target; readBack: ReadBack }[]
  emptyKeys: Set<string>
  warnings: Set<string>
  /** A wait has run out since the last field was set, so the page is not about to change. */
  isIdle: boolean
}

async function findTarget(task: Task, run: Run): Promise<Target> {
  const { page, guard, timeoutMs } = run
  const look = () => locate(task.field, task.row, page)
  if (typeof look() !== 'object') {
    // What is on this step or tab may be gone on the next.
    if (task.field.view && task.field.view !== run.unread.at(-1)?.task.field.view) await readAll(run)
    await reveal(task, page, guard, timeoutMs)
  }
  function enabledTarget(): Target | undefined {
    const found = look()
    return typeof found === 'object' && !found.every(isDisabled) ? found : undefined
  }
  const target = enabledTarget() ?? (await until(enabledTarget, run.isIdle ? 0 : timeoutMs))
  if (target) return target
  run.isIdle = true
  if (look() === 'ambiguous') throw new Refusal('ambiguous', 'Several controls fit its locators')
  if (look()) throw new Refusal('rejected', 'It is disabled')
  if (!task.field.visible_if) throw new Refusal('missing', 'None of its locators finds it')
  const conditions = task.field.visible_if.map(({ key, op, values }) =>
    `${key} ${CONDITION_WORDS[op]} ${values.join(' or ')}`.trim(),
  )
  throw new Refusal('missing', `It shows only when ${conditions.join(' and ')}`)
}

const leftOut = (kind: string) =>
  `Its control needs the ${kind} adapter, which this script was made without. Generate the skill again`

function adapterFor({ field, value }: Task, target: Target): Widget {
  // Nothing tells a date picker from any other read-only box, but that it is given a date.
  const isPicked = field.type === 'text' && target[0].matches('input[readonly]') && /^\d{4}-\d\d-\d\d$/.test(`${value}`)
  const asSeen: FillField = isPicked && kindOf(target, field) === 'text-box' ? { ...field, type: 'date' } : field
  const widget = widgetFor(target, asSeen)
  if (widget) return widget
  const kind = kindOf(target, asSeen)
  throw new Refusal('manual', kind ? leftOut(kind) : 'Its control is of a kind that the fill call cannot set')
}

async function setOne(task: Task, run: Run): Promise<void> {
  const { field, value } = task
  const isSecret = field.type === 'password' && !run.passwords
  if (isSecret && !run.onField) throw new Refusal('manual', 'Passwords are left to the user')
  const broken = value === undefined ? undefined : brokenRule(field, value)
  if (broken) throw new Refusal('rejected', broken)
  // A list that is being fetched for the field before may be this one's.
  if (run.guard.pending > 0 && field.type?.endsWith('enum')) await waitForRequests(run)
  let target = await findTarget(task, run)
  if (run.onField) await run.onField(task, target)
  if (value === undefined) return
  if (isSecret || (target[0].matches('[type=password]') && !run.passwords))
    throw new Refusal('manual', 'Passwords are left to the user')
  const widget = adapterFor(task, target)
  const job = { field, value, timeoutMs: run.timeoutMs, isBusy: () => run.guard.pending > 0 }
  const readBack = await Promise.resolve(widget.set(target, job)).catch(async (error) => {
    // A page may swap a control for another when its options arrive.
    if (target[0].isConnected) throw error
    target = await findTarget(task, run)
    return widget.set(target, job)
  })
  run.isIdle = false
  run.unread.push({ task, target, readBack })
}

async function waitForRequests({ guard, timeoutMs }: Run): Promise<void> {
  await until(() => guard.pending === 0, timeoutMs)
  await nextFrame()
  // An effect may have begun a request only now.
  if (guard.pending === 0) return
  await until(() => guard.pending === 0, timeoutMs)
  await nextFrame()
}

/** Reads back all that was set, once the page has reacted: a later field may have reset an earlier one. */
async function readAll(run: Run): Promise<void> {
  await waitForRequests(run)
  const unread = run.unread.splice(0)
  const read = ({ task, target, readBack }: Run['unread'][number]): FieldReport => {
    const now = target.every((control) => control.isConnected) ? target : locate(task.field, task.row, run.page)
    if (typeof now !== 'object') return new Refusal('missing', 'It went from the page after it was set').report
    const report = readBack(now)
    const message = report.status === 'ok' ? errorAbout(now) : undefined
    return message ? { ...report, status: 'rejected', message } : report
  }
  await until(() => {
    for (const entry of unread) run.fields.set(entry.task.name, read(entry))
    return unread.every(({ task }) => run.fields.get(task.name)?.status === 'ok')
  }, REACTION_MS)
  for (const field of run.page.fields.filter(({ key, required }) => required && run.fields.get(key)?.status !== 'ok')) {
    const target = locateFirst(field, run.page)
    if (!target) continue
    const [kind, widget] = [kindOf(target, field), widgetFor(target, field)]
    if (kind && !widget) run.warnings.add(`${field.key} is required, and could not be read. ${leftOut(kind)}`)
    if (widget?.isEmpty(target)) run.emptyKeys.add(field.key)
    else run.emptyKeys.delete(field.key)
  }
  await run.onView?.()
}

/** Sets a whole form and reads it back. It never submits. */
export async function fill(
  page: FillPage,
  values: object,
  options: FillOptions & FillObserver = {},
): Promise<FillReport> {
  const nothing = { ok: false, fields: {}, required_empty: [], errors: [], warnings: [] }
  if (typeof values !== 'object' || values === null || Array.isArray(values))
    return { ...nothing, refused: 'The values must be an object, by key' }
  if (!isAtPage(page))
    return { ...nothing, refused: `This is ${location.pathname + location.hash}, and the skill is for ${page.route}` }
  const run: Run = {
    timeoutMs: 5000,
    ...options,
    page,
    guard: blockSubmits(),
    fields: new Map(),
    unread: [],
    emptyKeys: new Set(),
    warnings: new Set(),
    isIdle: false,
  }
  try {
    if (!(await openForm(page, run.timeoutMs)))
      return { ...nothing, refused: "None of the form's fields is on this page" }
    if (page.layout) run.warnings = new Set(layoutWarnings(page))
    const { tasks, unknown } = planFor(page, values)
    const keys = page.fields.map(({ key }) => key)
    for (const name of unknown) run.fields.set(name, new Refusal('unknown', 'The form has no such key', keys).report)
    for (const task of tasks) {
      await setOne(task, run).catch((error) => {
        const refusal = error instanceof Refusal ? error : new Refusal('manual', `It could not be set: ${error}`)
        run.fields.set(task.name, refusal.report)
      })
    }
    const control = run.unread[0]?.target[0]
    await readAll(run)
    const ok = [...run.fields.values()].every(({ status }) => status === 'ok')
    const required_empty = [...run.emptyKeys].filter((key) => run.fields.get(key)?.status !== 'ok')
    const errors = errorsIn(control?.isConnected ? (control.closest('form') ?? rootOf(control)) : document)
    return { ok, fields: Object.fromEntries(run.fields), required_empty, errors, warnings: [...run.warnings] }
  } catch (error) {
    if (error instanceof Refusal) return { ...nothing, refused: error.report.message }
    throw error
  } finally {
    run.guard.release()
  }
}
