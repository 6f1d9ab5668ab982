// Fills a form once for each of many rows: first all of them with nothing sent, and then each in earnest.

import type { BrowserContext, Page as Tab } from 'playwright-core'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import type { Need } from '../../core/next.ts'
import { withLock } from '../../core/store/lock.ts'
import { plural } from '../../core/text/text.ts'
import { detailOf } from '../browser/script.ts'
import { withFiles } from '../browser/values.ts'
import { blockWrites } from '../browser/writes.ts'
import type { Receipt, RowResult } from '../output-schema.ts'
import { type Filled, type FillJob, fillOne } from '../submit/fill-one.ts'
import { notSent } from '../submit/receipt.ts'
import { startRecorder } from '../submit/recorder.ts'
import { findSubmitControl } from '../submit/submit.ts'
import { type Journal, openJournal } from './journal.ts'
import type { Row } from './rows.ts'

export interface RowsJob extends FillJob {
  address: string
  /** The file that the rows are from. */
  source: string
  resume?: boolean
  again?: boolean
  context: BrowserContext
  /** A context of its own for the check, so that no draft of it is left for the submits. */
  openCheckContext(): Promise<BrowserContext>
  visit(tab: Tab): Promise<Need | undefined>
}

export interface RowsOutcome {
  rows: RowResult[]
  stale: string[]
  warnings: string[]
  need?: Need
}

const INTERRUPTED: Receipt = {
  ...notSent([], 'The command ended before the answer to this row was judged'),
  outcome: 'unconfirmed',
}

const EDITED = 'A row much like it was sent from this file before. Remove it, or to send it too, put it in another file'

function problemsOf({ refused, fields, required_empty, errors, ok }: Filled): string[] {
  const faults = Object.entries(fields).filter(([, { status }]) => status !== 'ok')
  return [
    ...(refused ? [refused] : []),
    ...faults.map(([name, report]) => `${name}: ${detailOf(report)}`),
    ...required_empty.map((key) => `${key}: It is required, and empty`),
    ...(ok ? [] : errors.map((error) => `The page says: ${error}`)),
  ]
}

async function fillRow(
  row: Row,
  context: BrowserContext,
  job: RowsJob,
  ctx: Context,
  onPress?: () => void,
): Promise<Filled | Need> {
  const values = withFiles(row.values, job.page.fields, ctx.cwd) as object
  const tab = await context.newPage()
  try {
    // A context that was opened for the check is blocked already. The user's own, over CDP, is not.
    if (!job.submit && context === job.context) await blockWrites(tab, job.guard)
    const recorder = await startRecorder(tab)
    const filled = (await job.visit(tab)) ?? (await fillOne(tab, recorder, values, job, ctx, onPress))
    if ('need' in filled || job.submit || !filled.ok || filled.required_empty.length > 0) return filled
    const control = await findSubmitControl(tab, job.page)
    return 'reason' in control ? { ...filled, ok: false, errors: control.errors } : filled
  } finally {
    await tab.close().catch(() => undefined)
  }
}

/** Only the page knows all its options and rules, so each row is typed into it. */
async function checkRows(todo: Map<Row, RowResult>, outcome: RowsOutcome, job: RowsJob, ctx: Context): Promise<void> {
  for (const [row, result] of todo) {
    if (result.state === 'invalid') continue
    ctx.log.progress(`checking row ${row.number}`)
    const context = await job.openCheckContext()
    try {
      const filled = await fillRow(row, context, { ...job, submit: false }, ctx)
      if ('need' in filled) outcome.need = filled
      else if (filled.stale.length > 0) outcome.stale = filled.stale
      else result.problems = problemsOf(filled)
    } catch (error) {
      if (!(error instanceof UserError) || error.code !== 'values.file') throw error
      result.problems = [error.message]
    } finally {
      if (context !== job.context) await context.close().catch(() => undefined)
    }
    if (outcome.need || outcome.stale.length > 0) return
    result.state = result.problems.length > 0 ? 'invalid' : 'checked'
  }
}

/** A refusal is about its row. Anything else would most likely befall the next row too. */
const isOwnFault = ({ outcome, status }: Receipt) =>
  outcome === 'refused' && ![401, 403, 419, 429].includes(status ?? 0) && (status ?? 0) < 500

async function submitRows(
  todo: Map<Row, RowResult>,
  journal: Journal,
  outcome: RowsOutcome,
  job: RowsJob,
  ctx: Context,
): Promise<void> {
  for (const result of todo.values()) result.state = 'not-tried'
  for (const [row, result] of todo) {
    ctx.signal.throwIfAborted()
    ctx.log.progress(`submitting row ${row.number}`)
    let presses = 0
    const filled = await fillRow(row, job.context, job, ctx, () => presses++ === 0 && journal.write(row, null))
    // With the browser gone, "no request" would be no proof that none left.
    ctx.signal.throwIfAborted()
    if ('need' in filled)
      return void Object.assign(outcome, {
        need: { ...filled, flags: { ...filled.flags, resume: true, again: false } },
      })
    const { receipt, stale } = filled
    const isSent = receipt !== null && receipt.outcome !== 'not-sent'
    if (isSent) journal.write(row, receipt)
    else if (presses > 0) journal.forget(row)
    Object.assign(result, {
      state: isSent ? 'submitted' : 'invalid',
      receipt,
      problems: isSent ? [] : problemsOf(filled),
    })
    outcome.stale = stale
    if (!receipt || !(filled.ok || isOwnFault(receipt))) return
  }
}

const askToResume = (count: number): Need => ({
  need: 'resume',
  reason: `${plural(count, 'row')} of these ${count === 1 ? 'was' : 'were'} submitted to this form before.`,
  ask: 'May I leave those out and submit the rest? To submit them a second time, put --again in place of --resume.',
  flags: { resume: true },
})

async function checkAndSubmit(
  rows: Row[],
  journal: Journal | undefined,
  job: RowsJob,
  ctx: Context,
): Promise<RowsOutcome> {
  const results = new Map<Row, RowResult>()
  for (const row of rows) {
    const earlier = job.again ? undefined : journal?.read(row)
    const problems = earlier || job.again || !journal?.wasSentUnedited(row) ? row.problems : [...row.problems, EDITED]
    const fresh: RowResult = {
      row: row.number,
      state: problems.length > 0 ? 'invalid' : 'not-tried',
      problems,
      receipt: null,
    }
    results.set(
      row,
      earlier ? { ...fresh, state: 'submitted-earlier', problems: [], receipt: earlier.receipt ?? INTERRUPTED } : fresh,
    )
  }
  const outcome: RowsOutcome = { rows: [...results.values()], stale: [], warnings: [] }
  const todo = new Map([...results].filter(([, { state }]) => state !== 'submitted-earlier'))
  if (todo.size < rows.length && !job.resume) return { ...outcome, need: askToResume(rows.length - todo.size) }
  await checkRows(todo, outcome, job, ctx)
  const isReady = [...todo.values()].every(({ state }) => state === 'checked')
  if (!isReady)
    outcome.warnings = job.guard.blocked.map(
      (name) => `${name} was blocked during the check. If that only reads, name it with --allow`,
    )
  // Until a row is sent again, a resume must not take its old receipt for the new one.
  if (journal && isReady && job.again) for (const row of rows) journal.forget(row)
  if (journal && isReady) await submitRows(todo, journal, outcome, job, ctx)
  return outcome
}

export function fillRows(rows: Row[], job: RowsJob, ctx: Context): Promise<RowsOutcome> {
  if (!job.submit) return checkAndSubmit(rows, undefined, job, ctx)
  const journal = openJournal(job.address, job.source, rows, job.page.fields, ctx)
  const lock = { subject: `The form at ${job.address}`, waitMs: 0, signal: ctx.signal }
  return withLock(journal.lockFile, lock, () => checkAndSubmit(rows, journal, job, ctx))
}
