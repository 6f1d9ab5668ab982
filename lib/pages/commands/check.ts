import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { plural, printable } from '../../core/text/text.ts'
import { type App, openApp } from '../app/app.ts'
import { findRoutes } from '../app/routes.ts'
import { NEEDED_FILES } from '../skill/files.ts'
import { checksumOfSkill } from '../skill/their-files.ts'
import { hasForm, type Parsed, parsePage } from '../sources/code.ts'
import { FACT_NAMES } from '../sources/page.ts'
import {
  chosenForm,
  generatedSkills,
  pageDir,
  readAnswers,
  readPage,
  readSlice,
  skillDirOf,
  unknownSkill,
} from '../workspace/workspace.ts'
import type { SliceRecord } from '../workspace/workspace-schema.ts'
import { regenerateLine } from './command-lines.ts'
import { basisOf } from './generate-page.ts'

const ROUTE_GONE = 'its route is gone'
const FORM_GONE = 'its form is gone'

/** How the parser's reading now differs from the page as it was generated. */
function differences({ reading }: Parsed, page: Page): string[] {
  const before = page.fields.filter(({ sources }) => sources.key?.source === 'code')
  const found = [
    ...before
      .filter(({ key }) => !reading.fields.some((field) => field.key === key))
      .map(({ key }) => `the field ${key} is gone`),
    ...reading.fields.flatMap((field) => {
      const old = before.find(({ key }) => key === field.key)
      const changed = FACT_NAMES.filter(
        (fact) =>
          fact !== 'depends_on' &&
          (old?.sources[fact]?.source ?? 'code') === 'code' &&
          JSON.stringify(old?.sources[fact] && old[fact]) !== JSON.stringify(field[fact]),
      )
      return old ? changed.map((fact) => `the ${fact} of ${field.key} changed`) : `the field ${field.key} is new`
    }),
  ]
  return found.length > 0 ? found : ['the form changed']
}

async function reasonsFor(page: Page, record: SliceRecord, routes: Route[], app: App, ctx: Context): Promise<string[]> {
  const route = record.route.framework === 'given' ? record.route : routes.find((other) => other.route === page.route)
  if (!route || !app.has(route.entry)) return [ROUTE_GONE]
  const answers = readAnswers(page.skill, ctx)
  const parsed = await parsePage(route, chosenForm(answers), app, ctx)
  const now = basisOf(parsed, answers)
  if (!hasForm(parsed.reading) && now.facts_sha256 !== record.facts_sha256) return [FORM_GONE]
  const sumIn = (files: SliceRecord['files'], name: string) => files.find(({ file }) => file === name)?.sha256
  const edited = unique([...record.files, ...now.files].map(({ file }) => file)).filter(
    (file) => sumIn(record.files, file) !== sumIn(now.files, file),
  )
  const dir = skillDirOf(page.skill, ctx)
  if (!existsSync(dir)) return ['its folder is gone']
  const skill = checksumOfSkill(dir)
  return [
    ...(now.facts_sha256 === record.facts_sha256 ? [] : differences(parsed, page)),
    ...(record.parsed_whole ? [] : edited.map((file) => `${file} changed`)),
    ...(now.answers_sha256 === record.answers_sha256 ? [] : ['an answer is not in it yet']),
    ...(skill === record.skill_sha256
      ? []
      : [skill ? 'its SKILL.md was edited outside your section' : 'its SKILL.md is gone']),
    ...NEEDED_FILES.filter((file) => !existsSync(join(dir, file))).map((file) => `its ${file} is gone`),
  ]
}

/** What makes a stale skill pass: generating it again, or deleting it where there is nothing to generate it from. */
function remediesFor(skill: string, route: Route, reasons: string[], ctx: Context): string[] {
  const dir = skillDirOf(skill, ctx)
  const folders = [dir, pageDir(skill, ctx)].filter((folder) => existsSync(folder)).join(' and ')
  const removal = `If the skill is no longer wanted, delete ${folders}`
  if (reasons.includes(ROUTE_GONE) || reasons.includes(FORM_GONE)) return [removal]
  return [regenerateLine(skill, route, ctx), ...(existsSync(dir) ? [] : [removal])]
}

/** Whether each generated skill still matches its code. It asks no model, and changes nothing. */
export async function checkSkills(given: string[], ctx: Context): Promise<Outcome> {
  const pages = (given.length > 0 ? given : generatedSkills(ctx)).map((skill) => readPage(skill, ctx))
  if (pages.length === 0) throw unknownSkill(undefined, ctx)
  const app = openApp(ctx.root)
  const routes = await findRoutes(app, ctx)
  const pace = createPacer(ctx.signal, 5)
  const results = []
  const lines: string[] = []
  for (const page of pages) {
    await pace()
    const { skill, route, incomplete } = page
    const record = readSlice(skill, ctx)
    const reasons = record
      ? await reasonsFor(page, record, routes, app, ctx).catch((error) =>
          error instanceof UserError && error.code === 'skill.markers' ? [error.message] : Promise.reject(error),
        )
      : ['its slice.json is gone']
    results.push({ skill, route, status: reasons.length > 0 ? 'stale' : 'current', reasons, incomplete })
    if (reasons.length > 0)
      lines.push(
        printable(`${skill} is stale: ${reasons.join('; ')}`),
        ...remediesFor(skill, record?.route ?? { route, entry: '', framework: '' }, reasons, ctx).map(
          (line) => `  ${line}`,
        ),
      )
  }
  const stale = results.filter(({ reasons }) => reasons.length > 0).length
  return {
    fields: { results, stale },
    text: [...lines, `${plural(results.length, 'skill')}: ${stale} stale.`].join('\n'),
    failed: stale > 0,
  }
}
