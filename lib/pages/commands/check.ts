import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { FormReading, Page, Route } from '../../../hooks/page-schema.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { plural, printable } from '../../core/text/text.ts'
import { type App, openApp } from '../app/app.ts'
import { findRoutes } from '../app/routes.ts'
import { checksumsOf } from '../app/slice.ts'
import { NEEDED_FILES } from '../skill/files.ts'
import { readSkillChecksum } from '../skill/user-edits.ts'
import { hasForm, readCode } from '../sources/code.ts'
import { chosenForm, developerSource } from '../sources/developer.ts'
import { FACT_NAMES } from '../sources/page.ts'
import { readAnswers } from '../workspace/answers.ts'
import { generatedSkills, pageDir, readPage, readStored, skillDirOf, unknownSkill } from '../workspace/workspace.ts'
import type { SliceRecord } from '../workspace/workspace-schema.ts'
import { regenerateLine } from './command-lines.ts'

const ROUTE_GONE = 'its route is gone'
const FORM_GONE = 'its form is gone'

/** How the parser's reading now differs from the page as it was generated. */
function differences(reading: FormReading, page: Page): string[] {
  const before = page.fields.filter(({ sources }) => sources.key?.source === 'code')
  const gone = before.filter(({ key }) => !reading.fields.some((field) => field.key === key))
  const found = gone.map(({ key }) => `the field ${key} is gone`)
  for (const field of reading.fields) {
    const old = before.find(({ key }) => key === field.key)
    if (!old) {
      found.push(`the field ${field.key} is new`)
      continue
    }
    for (const fact of FACT_NAMES) {
      if (fact === 'depends_on' || (old.sources[fact]?.source ?? 'code') !== 'code') continue
      const was = old.sources[fact] ? old[fact] : undefined
      if (JSON.stringify(was) !== JSON.stringify(field[fact])) found.push(`the ${fact} of ${field.key} changed`)
    }
  }
  return found.length > 0 ? found : ['the form changed']
}

function changedFiles(before: SliceRecord['files'], now: SliceRecord['files']): string[] {
  const sumIn = (files: SliceRecord['files'], name: string) => files.find(({ file }) => file === name)?.sha256
  return unique([...before, ...now].map(({ file }) => file)).filter((file) => sumIn(before, file) !== sumIn(now, file))
}

async function findStaleReasons(page: Page, routes: Route[], app: App, ctx: Context): Promise<string[]> {
  const record = readStored('slice.json', page.skill, ctx)
  if (!record) return ['its slice.json is gone']
  const route = record.route.framework === 'given' ? record.route : routes.find((other) => other.route === page.route)
  if (!route || !app.has(route.entry)) return [ROUTE_GONE]
  const developer = developerSource(readAnswers(page.skill, ctx))
  const code = await readCode(route, chosenForm(developer.reading), app, ctx)
  const hasChanged = code.fingerprint !== record.facts_sha256
  if (hasChanged && !hasForm(code.reading)) return [FORM_GONE]
  const dir = skillDirOf(page.skill, ctx)
  if (!existsSync(dir)) return ['its folder is gone']
  const reasons = hasChanged ? differences(code.reading, page) : []
  if (!record.parsed_whole)
    reasons.push(...changedFiles(record.files, checksumsOf(code.slice)).map((file) => `${file} changed`))
  if (developer.fingerprint !== record.answers_sha256) reasons.push('an answer is not in it yet')
  const checksum = readSkillChecksum(dir)
  if (checksum !== record.skill_sha256)
    reasons.push(checksum ? 'its SKILL.md was edited outside your section' : 'its SKILL.md is gone')
  for (const file of NEEDED_FILES) if (!existsSync(join(dir, file))) reasons.push(`its ${file} is gone`)
  return reasons
}

/** What makes a stale skill pass: generating it again, or taking it away where there is nothing to generate it from. */
function remediesFor(page: Page, reasons: string[], ctx: Context): string[] {
  const dir = skillDirOf(page.skill, ctx)
  const folders = [dir, pageDir(page.skill, ctx)].filter((folder) => existsSync(folder)).join(' and ')
  const removal = `If the skill is no longer wanted, move ${folders} out of the project`
  if (reasons.includes(ROUTE_GONE) || reasons.includes(FORM_GONE)) return [removal]
  return [regenerateLine(page, ctx), ...(existsSync(dir) ? [] : [removal])]
}

/** Whether each generated skill still matches its code. It asks no model, and changes nothing. */
export async function checkSkills(given: string[], ctx: Context): Promise<Outcome> {
  const pages = (given.length > 0 ? given : generatedSkills(ctx)).map((skill) => readPage(skill, ctx))
  if (pages.length === 0) throw unknownSkill(undefined, ctx)
  const app = await openApp(ctx)
  const routes = await findRoutes(app, ctx)
  const pace = createPacer(ctx.signal, 5)
  const results = []
  const lines: string[] = []
  for (const page of pages) {
    await pace()
    const { skill, route, incomplete } = page
    const reasons = await findStaleReasons(page, routes, app, ctx).catch((error) => {
      if (error instanceof UserError && error.code === 'skill.markers') return [error.message]
      throw error
    })
    results.push({ skill, route, status: reasons.length > 0 ? 'stale' : 'current', reasons, incomplete })
    if (reasons.length === 0) continue
    lines.push(printable(`${skill} is stale: ${reasons.join('; ')}`))
    lines.push(...remediesFor(page, reasons, ctx).map((line) => `  ${line}`))
  }
  const stale = results.filter(({ reasons }) => reasons.length > 0).length
  return {
    fields: { results, stale },
    text: [...lines, `${plural(results.length, 'skill')}: ${stale} stale.`].join('\n'),
    failed: stale > 0,
  }
}
