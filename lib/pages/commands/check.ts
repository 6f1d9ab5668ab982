import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { createPacer } from '../../core/pace.ts'
import { plural, printable } from '../../core/text/text.ts'
import { openApp } from '../app/app.ts'
import { findRoutes } from '../app/routes.ts'
import { type BrowserInput, parseUrl } from '../browser/setup.ts'
import { NEEDED_FILES } from '../skill/files.ts'
import { readSkillChecksum } from '../skill/user-edits.ts'
import { developerSource } from '../sources/developer.ts'
import { isLiveOnly } from '../sources/live.ts'
import { readAnswers } from '../workspace/answers.ts'
import { generatedSkills, pageDir, readPage, readStored, skillDirOf, unknownSkill } from '../workspace/workspace.ts'
import type { SliceRecord } from '../workspace/workspace-schema.ts'
import { FORM_GONE, ROUTE_GONE, readFormAgain } from './check-code.ts'
import type { LiveCheck } from './check-live.ts'
import { regenerateLine } from './command-lines.ts'

/** What is amiss with the skill's own files. */
function findFileFaults({ skill }: Page, record: SliceRecord, ctx: Context): string[] {
  const dir = skillDirOf(skill, ctx)
  if (!existsSync(dir)) return ['its folder is gone']
  const faults = []
  if (developerSource(readAnswers(skill, ctx)).fingerprint !== record.answers_sha256)
    faults.push('an answer is not in it yet')
  try {
    const checksum = readSkillChecksum(dir)
    if (checksum !== record.skill_sha256)
      faults.push(checksum ? 'its SKILL.md was edited outside your section' : 'its SKILL.md is gone')
  } catch (error) {
    if (error instanceof UserError && error.code === 'skill.markers') return [error.message]
    throw error
  }
  return [
    ...faults,
    ...NEEDED_FILES.filter((file) => !existsSync(join(dir, file))).map((file) => `its ${file} is gone`),
  ]
}

/** Gives a function that checks one skill. The app's code and a browser are opened only when a skill needs them. */
function openChecker(input: BrowserInput, ctx: Context) {
  const openCode = async () => {
    const app = await openApp(ctx)
    return { app, routes: await findRoutes(app, ctx) }
  }
  const openBrowser = async () => (await import('./check-live.ts')).openLiveChecker(input, ctx)
  let code: ReturnType<typeof openCode> | undefined
  let browser: ReturnType<typeof openBrowser> | undefined

  async function check(page: Page): Promise<LiveCheck> {
    const record = readStored('slice.json', page.skill, ctx)
    if (!record) return { changes: ['its slice.json is gone'], blocked: [] }
    const changes = findFileFaults(page, record, ctx)
    if (!isLiveOnly(record)) {
      code ??= openCode()
      const { app, routes } = await code
      const now = await readFormAgain(page, record, app, ctx, routes)
      if ([ROUTE_GONE, FORM_GONE].includes(now.changes[0] ?? '')) return { changes: now.changes, blocked: [] }
      changes.unshift(...now.changes, ...now.files.map((file) => `${file} changed`))
    }
    const live = isLiveOnly(record) || input.url !== undefined ? readStored('live.json', page.skill, ctx) : undefined
    if (!live?.form && isLiveOnly(record)) changes.push('its live.json is gone')
    if (!live?.form || live.facts_sha256 !== record.facts_sha256) return { changes, blocked: [] }
    browser ??= openBrowser()
    const seen = await (await browser).check(page, record, live)
    return { ...seen, changes: unique([...seen.changes, ...changes]) }
  }
  return { check, close: async () => (await browser)?.close() }
}

/** What makes a stale skill pass: generating it again, or taking it away where there is nothing to generate it from. */
function remediesFor(page: Page, reasons: string[], url: URL | undefined, ctx: Context): string[] {
  const dir = skillDirOf(page.skill, ctx)
  const folders = [dir, pageDir(page.skill, ctx)].filter((folder) => existsSync(folder)).join(' and ')
  const removal = `If the skill is no longer wanted, move ${folders} out of the project`
  if (reasons.includes(ROUTE_GONE) || reasons.includes(FORM_GONE)) return [removal]
  return [regenerateLine(page, ctx, url), ...(existsSync(dir) ? [] : [removal])]
}

/** Whether each generated skill still matches its code or its running page. It asks no model, and changes nothing. */
export async function checkSkills(input: BrowserInput & { skill: string[] }, ctx: Context): Promise<Outcome> {
  const pages = (input.skill.length > 0 ? input.skill : generatedSkills(ctx)).map((skill) => readPage(skill, ctx))
  if (pages.length === 0) throw unknownSkill(undefined, ctx)
  const url = input.url === undefined ? undefined : parseUrl(input.url)
  const checker = openChecker(input, ctx)
  const pace = createPacer(ctx.signal, 5)
  const results = []
  const unchecked: { skill: string; reason: string }[] = []
  const [lines, allBlocked, needs]: [string[], string[], Need[]] = [[], [], []]
  try {
    for (const page of pages) {
      await pace()
      const { skill, route, incomplete } = page
      const { changes: reasons, blocked, obstacle } = await checker.check(page)
      allBlocked.push(...blocked)
      if (obstacle !== undefined) {
        const reason = typeof obstacle === 'string' ? obstacle : obstacle.reason
        if (typeof obstacle !== 'string') needs.push(obstacle)
        unchecked.push({ skill, reason })
        lines.push(printable(`${skill} was not checked against its page: ${reason}`))
        if (reasons.length === 0) continue
      }
      results.push({ skill, route, status: reasons.length > 0 ? 'stale' : 'current', reasons, incomplete })
      if (reasons.length === 0) continue
      lines.push(printable(`${skill} is stale: ${reasons.join('; ')}`))
      lines.push(...remediesFor(page, reasons, url, ctx).map((line) => `  ${line}`))
    }
  } finally {
    await checker.close()
  }
  const stale = results.filter(({ reasons }) => reasons.length > 0).length
  const blocked_requests = unique(allBlocked)
  const summary = `${plural(pages.length, 'skill')}: ${stale} stale${unchecked.length > 0 ? `, ${unchecked.length} not checked` : ''}.`
  return {
    fields: { results, stale, unchecked, blocked_requests },
    text: [...lines, ...blocked_requests.map((request) => `Blocked: ${request}`), summary].join('\n'),
    failed: stale + unchecked.length > 0,
    // A stale skill is an answer already.
    next: stale === 0 && needs[0] ? await buildNext(ctx, needs[0]) : undefined,
  }
}
