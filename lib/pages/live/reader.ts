// The command's side of in-page/read/reader.ts.

import type { Page as Tab } from 'playwright-core'
import type { FieldReport, FillPage, LiveField, ShownField } from '../../../hooks/fill.ts'
import type { LiveForm } from '../../../hooks/page-schema.ts'
import { inspector } from '../browser/visit.ts'

export type Click = FillPage['open'][number]

interface Calls {
  forms(): { name?: string; refusal?: string; others: string[]; title: string; method: string; action: string }
  look(): ShownField[]
  choices(key: string): NonNullable<LiveField['options']>
  set(key: string, value: unknown, patienceMs: number): FieldReport
  opensCalendar(key: string): boolean
  retype(key: string, type: LiveField['type']): undefined
  sections(): { click: Click; label: string; isOpen: boolean }[]
  unseenControls(): string[]
  click(click: Click): undefined
  opaqueParts(): LiveForm['manual']
  submit(): { text: string; click: Click; isDisabled: boolean } | undefined
  release(): undefined
}

export type Reader = <Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
) => Promise<ReturnType<Calls[Name]>>

const STEADY_MS = 400
const RENDER_MS = 6000

/** Editors and selects are often put in place a moment after the page has loaded. */
async function waitUntilDrawn(tab: Tab, isEmptyFine: boolean): Promise<void> {
  let before = -1
  for (const end = Date.now() + RENDER_MS; Date.now() < end; await tab.waitForTimeout(STEADY_MS)) {
    const count = await tab.evaluate<number>(`${inspector()}.countFields()`).catch(() => -2)
    if (count === before && (count > 0 || isEmptyFine)) return
    before = Math.max(count, -1)
  }
}

export async function openReader(
  tab: Tab,
  options: { known: FillPage; form?: string; formerly?: string; taken: string[]; isLaterStep?: boolean },
): Promise<Reader> {
  await waitUntilDrawn(tab, options.isLaterStep || options.known.open.length > 0)
  const handle = await tab.evaluateHandle<Record<string, (...args: unknown[]) => never>>(
    `${inspector()}.openReader(${JSON.stringify(options)})`,
  )
  return (name, ...args) =>
    handle.evaluate((reader, call) => reader[call.name]?.(...call.args) as never, { name, args })
}
