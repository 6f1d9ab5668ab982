import { basename, dirname, join } from 'node:path'
import type { Page as Tab } from 'playwright-core'
import type { FieldReport, FillOptions, FillPage, FillReport, FormChanges } from '../../../hooks/fill.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, realPath } from '../../core/files/paths.ts'
import { columns, excerpt, printable } from '../../core/text/text.ts'
import { FILL_FILE } from '../skill/files.ts'
import { readIfThere } from '../skill/user-edits.ts'
import { readStored, skillDirOf, unknownSkill } from '../workspace/workspace.ts'
import { firstLine, inPage, inspector } from './visit.ts'

/** A skill's own fill script, which is what the commands run. */
export interface Script {
  skill: string
  dir: string
  text: string
  /** It was generated in this project, which then has its workspace. */
  isOurs: boolean
  path: string | null
  /** Where the app ran when the skill was made from the running page. */
  origin?: string
}

export const NOTHING_FILLED = { url: null, refused: null, fields: {}, required_empty: [], errors: [], warnings: [] }

export function readScript(given: string, ctx: Context): Script {
  const path = expandPath(given, ctx.cwd)
  const folder = /skill\.md$/i.test(path) ? dirname(path) : path
  const dirs = given.includes('/') ? [folder] : [skillDirOf(given, ctx), folder]
  for (const dir of dirs) {
    const text = readIfThere(join(dir, FILL_FILE))
    if (!text) continue
    const skill = basename(dir)
    const slice = realPath(skillDirOf(skill, ctx)) === realPath(dir) ? readStored('slice.json', skill, ctx) : undefined
    return { skill, dir, text, isOurs: slice !== undefined, path: slice?.path ?? null, origin: slice?.origin }
  }
  throw unknownSkill(given, ctx)
}

/** The page that a script is for. It is asked in a blank tab, since a skill's code belongs in the browser. */
export function readPageOfScript({ text, dir }: Script, blank: Tab): Promise<FillPage> {
  return blank.evaluate<FillPage>(`(${text}\n).page`).catch((cause: unknown) => {
    throw new UserError('skill.script', `${join(dir, FILL_FILE)} does not run: ${firstLine(cause)}`, {
      hint: 'Generate the skill again.',
      cause,
    })
  })
}

const NO_CHANGES = { unknown: [], labels: {}, options: [] }

/** A page that is on its way elsewhere has nothing to compare. */
export const readFormChanges = (tab: Tab, page: FillPage) =>
  tab.evaluate<FormChanges>(inPage('formChanges', page)).catch((): FormChanges => NO_CHANGES)

/** Runs the fill call. `changes` is how the page differed from the skill on each step or tab that was filled. */
export async function runScript(
  { text }: Script,
  tab: Tab,
  page: FillPage,
  values: object,
  options: FillOptions,
  { signal }: Context,
): Promise<{ report: FillReport; changes: FormChanges[] }> {
  try {
    const run = await tab.evaluateHandle<(...args: unknown[]) => { report: FillReport; changes: FormChanges[] }>(
      `((...args) => ${inspector()}.fillAndCompare((${text}\n), ...args))`,
    )
    return await run.evaluate((fill, args) => fill(...args), [page, values, options])
  } catch (error) {
    signal.throwIfAborted()
    const refused = `The fill was cut short, and some fields may be set: ${firstLine(error)}`
    return { report: { ...NOTHING_FILLED, ok: false, refused }, changes: [] }
  }
}

export function detailOf({ status, value, message = '', candidates = [] }: FieldReport): string {
  if (status === 'ok') return excerpt(JSON.stringify(value), 80)
  return candidates.length > 0 ? `${message}. Candidates: ${candidates.join(', ')}` : message
}

export function reportText(report: Omit<FillReport, 'ok' | 'refused'> & { refused: string | null }): string[] {
  const { refused, fields, required_empty, errors, warnings } = report
  const rows = Object.entries(fields).map(([key, field]) => [field.status, key, detailOf(field)])
  const lines = [
    refused,
    columns(rows),
    required_empty.length > 0 && `Required, and empty: ${required_empty.join(', ')}`,
    ...errors.map((error) => `The page says: ${error}`),
    ...warnings,
  ]
  return lines.flatMap((line) => (line ? printable(line) : []))
}
