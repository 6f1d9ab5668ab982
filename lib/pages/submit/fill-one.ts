// Fills a form with one set of values in one tab, and submits it if that is asked for and all is well.

import type { Page as Tab } from 'playwright-core'
import type { FillPage, FillReport, HeldValue } from '../../../hooks/fill.ts'
import type { Context } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { own } from '../../core/mapping.ts'
import type { Script } from '../browser/script.ts'
import { describeChanges, fillPages } from '../browser/steps.ts'
import { valueAt } from '../browser/values.ts'
import { inPage } from '../browser/visit.ts'
import { blockRequests, nameRequest, type WriteGuard } from '../browser/writes.ts'
import { publicAddress } from '../live/address.ts'
import type { Receipt } from '../output-schema.ts'
import { notSent } from './receipt.ts'
import type { Exchange, Recorder } from './recorder.ts'
import { withoutSecrets } from './secrets.ts'
import { submitForm } from './submit.ts'
import type { Asked } from './trace.ts'

export interface FillJob {
  script: Script
  page: FillPage
  submit?: boolean
  passwords?: boolean
  expect?: string
  waitMs: number
  /** Without `submit`, it keeps a wizard's pages from sending anything. */
  guard: WriteGuard
}

export interface Filled extends Omit<FillReport, 'refused'> {
  url: string
  refused: string | null
  stale: string[]
  submitted: boolean
  receipt: Receipt | null
}

const fieldFor = (name: string, { fields }: FillPage) =>
  fields.find(({ key }) => key === name) ?? fields.find(({ key }) => key === name.replace(/\[\d+\]|\.\d+\b/, '[]'))

function publicUrlOf(tab: Tab): string {
  const url = new URL(tab.url())
  return url.host ? url.origin + publicAddress(url) : url.href
}

/** The tab is on the page. `onPress` is called before the first click that may send the values. */
export async function fillOne(
  tab: Tab,
  recorder: Recorder,
  values: object,
  job: FillJob,
  ctx: Context,
  onPress?: () => void,
): Promise<Filled> {
  const { script, page, submit, passwords, waitMs, guard } = job
  const start = recorder.exchanges.length
  const held: Record<string, HeldValue> = {}
  const noteHeld = async () => Object.assign(held, await tab.evaluate(inPage('heldValues', page)).catch(() => ({})))
  let firstLeave: number | undefined
  async function onLeave(): Promise<void> {
    await noteHeld()
    if (submit) onPress?.()
    else if (firstLeave === undefined) await blockRequests(tab, guard)
    firstLeave ??= recorder.exchanges.length
  }
  const options = { passwords, timeoutMs: waitMs, stopsWhenStale: submit, onLeave }
  const { changes, refused = null, ...report } = await fillPages(script, tab, page, values, options, ctx)
  const stale = describeChanges(changes, page)
  const asked = Object.entries(report.fields).flatMap(([name, fieldReport]): Asked[] => {
    const field = fieldFor(name, page)
    return field ? [{ name, field, value: valueAt(values, name), report: fieldReport }] : []
  })
  const writes = recorder.exchanges.slice(start).filter(({ mayWrite, method }) => mayWrite && method !== 'WS')
  const sentSoFar = writes.filter(({ status }) => status !== null)
  const isOfAStep = (exchange: Exchange) =>
    firstLeave !== undefined && recorder.exchanges.indexOf(exchange) >= firstLeave
  /** A wizard that stops halfway has still sent its earlier steps. */
  function afterSteps(receipt: Receipt | null): Receipt | null {
    if (!submit || !sentSoFar.some(isOfAStep) || (receipt && receipt.outcome !== 'not-sent')) return receipt
    return { ...notSent(asked, 'An earlier step was sent, and the last was not'), outcome: 'unconfirmed' }
  }
  const filled: Filled = { ...report, url: publicUrlOf(tab), refused, stale, submitted: false, receipt: null }
  if (!submit || !report.ok || report.required_empty.length > 0 || stale.length > 0) {
    // The server may have a request whose answer has not come yet.
    const names = unique(
      writes.flatMap(({ method, url, status, endedAt }) => {
        const name = nameRequest(method, url)
        const isUnderWay = endedAt === undefined && !guard.blocked.includes(name)
        return status !== null || isUnderWay ? [name] : []
      }),
    )
    filled.warnings.push(
      ...names.map((name) => `The page sent ${name} while it was filled, which may have saved something`),
    )
    if (firstLeave !== undefined && !submit)
      filled.warnings.push(
        ...guard.blocked.map((name) => `${name} was blocked, since only --submit lets a step send data`),
      )
    const receipt = afterSteps(null)
    return withoutSecrets({ ...filled, ok: report.ok && !submit, receipt, submitted: receipt !== null }, asked)
  }

  await noteHeld()
  const earlier = sentSoFar.filter((exchange) => isOfAStep(exchange) || exchange.entries.some(({ isFile }) => isFile))
  const withHeld = asked.map((each) => ({ ...each, held: own(held, each.name) }))
  const sent = await submitForm(tab, {
    page,
    asked: withHeld,
    recorder,
    earlier,
    expected: job.expect,
    waitMs,
    onPress,
  })
  const [receipt, errors] = [afterSteps(sent.receipt) ?? sent.receipt, sent.errors]
  const warnings = [...report.warnings, ...sent.warnings]
  const isSent = receipt.outcome !== 'not-sent'
  return withoutSecrets(
    {
      ...filled,
      ok: receipt.outcome === 'accepted',
      url: publicUrlOf(tab),
      submitted: isSent,
      receipt,
      errors,
      warnings,
    },
    asked,
  )
}
