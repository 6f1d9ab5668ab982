// Reads a skill's form again from the running app, for `check`.

import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import { openMeasurer, type PageMeasurer } from '../browser/measure.ts'
import type { BrowserInput } from '../browser/setup.ts'
import { liveChanges } from '../live/changes.ts'
import { chosenForm } from '../sources/developer.ts'
import { isLiveOnly } from '../sources/live.ts'
import { readAnswers } from '../workspace/answers.ts'
import type { Live, SliceRecord } from '../workspace/workspace-schema.ts'

export interface LiveCheck {
  changes: string[]
  blocked: string[]
  /** Why it could not be checked. */
  obstacle?: Need | string
}

/** Checks skills in one browser for each app. */
export function openLiveChecker(input: BrowserInput, ctx: Context) {
  const measurers = new Map<string | undefined, PageMeasurer>()

  async function check(page: Page, record: SliceRecord, earlier: Live): Promise<LiveCheck> {
    const url = input.url ?? ctx.config.pages.url ?? record.origin
    const measurer = measurers.get(url) ?? (await openMeasurer({ ...input, url }, ctx))
    measurers.set(url, measurer)
    // The page is read as it was then: with the fields of the code, and none that the page itself gave.
    const fields = page.fields.filter(({ sources }) => sources.key?.source !== 'live')
    const known = isLiveOnly(record)
      ? { ...page, fields, views: [], submit: { label: '', success: '' } }
      : { ...page, fields }
    const form = chosenForm(readAnswers(page.skill, ctx))
    const target = { page: known, path: record.path, fingerprint: '', earlier, form }
    const { live, need, problems, blocked = [], isGone } = await measurer.measure(target)
    if (live?.form && earlier.form) return { changes: liveChanges(earlier.form, live.form), blocked }
    if (isGone) return { changes: ['its form does not show on the page'], blocked }
    return { changes: [], blocked, obstacle: need ?? problems.join('; ') }
  }

  return { check, close: () => Promise.all([...measurers.values()].map((measurer) => measurer.close())) }
}
