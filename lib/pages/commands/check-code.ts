// Reads a skill's form again from the app's code, and says what has changed.

import type { FormReading, Page, Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import type { App } from '../app/app.ts'
import { findRoutes } from '../app/routes.ts'
import { checksumsOf } from '../app/slice.ts'
import { hasForm, readCode } from '../sources/code.ts'
import { chosenForm } from '../sources/developer.ts'
import { FACT_NAMES } from '../sources/page.ts'
import { readAnswers } from '../workspace/answers.ts'
import type { SliceRecord } from '../workspace/workspace-schema.ts'

export const ROUTE_GONE = 'its route is gone'
export const FORM_GONE = 'its form is gone'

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

/** `files` are those that changed and that may hold something which the parser does not read. */
export async function readFormAgain(
  page: Page,
  record: SliceRecord,
  app: App,
  ctx: Context,
  known?: Route[],
): Promise<{ changes: string[]; files: string[] }> {
  const routes = known ?? (await findRoutes(app, ctx))
  const route = record.route.framework === 'given' ? record.route : routes.find((other) => other.route === page.route)
  if (!route || !app.has(route.entry)) return { changes: [ROUTE_GONE], files: [] }
  const code = await readCode(route, chosenForm(readAnswers(page.skill, ctx)), app, ctx)
  const hasChanged = code.fingerprint !== record.facts_sha256
  if (hasChanged && !hasForm(code.reading)) return { changes: [FORM_GONE], files: [] }
  const files = record.parsed_whole ? [] : changedFiles(record.files, checksumsOf(code.slice))
  return { changes: hasChanged ? differences(code.reading, page) : [], files }
}
