import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Page as Tab } from 'playwright-core'
import type { FieldReport, FillField, FillPage } from '../../../hooks/fill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { realPath } from '../../core/files/paths.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { unique } from '../../core/lists.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { sha256 } from '../../core/sha256.ts'
import { decodeText } from '../../core/text/decode.ts'
import { printable, withUnixLineEnds } from '../../core/text/text.ts'
import { encode } from '../../skills/check/fix.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { inFirstRow, sampleRounds, type Values } from '../browser/rounds.ts'
import { NOTHING_FILLED, readPageOfScript, readScript, reportText, type Script } from '../browser/script.ts'
import { type BrowserInput, type BrowserSetup, prepareBrowser } from '../browser/setup.ts'
import { readSignIn } from '../browser/sign-in.ts'
import { describeChanges, fillPages } from '../browser/steps.ts'
import { readValues, sampleFile, withFiles } from '../browser/values.ts'
import { addressOf, launchBrowser, openContext, visit } from '../browser/visit.ts'
import { createWriteGuard } from '../browser/writes.ts'
import { markVerified } from '../skill/skill-text.ts'
import { readToRewrite } from '../skill/user-edits.ts'
import { describeManual } from '../skill/wording.ts'
import { pageDir, readStored, withPageLock, writeStored } from '../workspace/workspace.ts'
import { staleText } from './stale.ts'

export interface VerifyInput extends BrowserInput {
  skill: string
  values?: string
  wait?: number
}

const NO_SAMPLE: FieldReport = {
  status: 'manual',
  value: null,
  message: 'No valid sample could be made up. Give one with --values',
}

const NOT_IN_SKILL: FieldReport = {
  status: 'unknown',
  value: null,
  message: 'The form has it, and the skill does not. Generate it again with --live',
}

/** Sets or takes away the mark. It touches nothing else, so what the user has edited stays. */
async function recordVerdict({ skill, dir, text, isOurs }: Script, isVerified: boolean, ctx: Context): Promise<void> {
  const file = join(dir, SKILL_FILE)
  function write(): void {
    const before = withUnixLineEnds(readToRewrite(file) ?? '')
    const after = markVerified(before, isVerified)
    if (after === before) return
    const source = decodeText(readFileSync(file))
    warnOfLink(file, ctx, dir)
    writeAtomic(realPath(file), encode(source.text.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after, source))
  }
  if (!isOurs) return write()
  await withPageLock(skill, ctx, () => {
    if (isVerified) writeStored('verified.json', skill, { fill_sha256: sha256(text) }, ctx)
    else rmSync(join(pageDir(skill, ctx), 'verified.json'), { force: true })
    write()
  })
}

/** Fills the form as often as it takes to show every field. A field holds only if it does each time. */
async function tryRounds(
  script: Script,
  tab: Tab,
  page: FillPage,
  given: Values,
  input: VerifyInput,
  setup: BrowserSetup,
  ctx: Context,
) {
  const keys = page.fields.map(({ key }) => key)
  const stray = Object.keys(given).find((key) => !keys.includes(key))
  if (stray !== undefined)
    throw new UserError('values.unknown-key', `${script.skill} has no key ${JSON.stringify(stray)}`, {
      hint: `Give --values by these keys: ${keys.join(', ')}.`,
    })
  const address = addressOf(setup.url, page, script.path)
  if (typeof address !== 'string') return address
  const result = {
    refused: page.fields.length === 0 ? 'The skill has no fields' : null,
    fields: new Map<string, FieldReport>(),
    required_empty: [] as string[],
    errors: [] as string[],
    warnings: [] as string[],
    stale: [] as string[],
  }
  for (const round of sampleRounds(page.fields, given)) {
    const need = await visit(tab, address, page, setup, ctx)
    if (need) return need
    const sampleFor = (field?: FillField) => (field?.type === 'file' ? sampleFile(field) : undefined)
    const entries = Object.entries(round).map(
      ([key, value]) => [inFirstRow(key), value ?? sampleFor(page.fields.find((field) => field.key === key))] as const,
    )
    const settable = Object.fromEntries(entries.filter(([, value]) => value !== undefined))
    const values = withFiles(settable, page.fields, ctx.cwd) as object
    const options = { passwords: true, timeoutMs: (input.wait ?? 5) * 1000 }
    const report = await fillPages(script, tab, page, values, options, ctx)
    if (report.refused) return { ...result, refused: report.refused }
    for (const [name] of entries)
      if ((result.fields.get(name)?.status ?? 'ok') === 'ok') result.fields.set(name, report.fields[name] ?? NO_SAMPLE)
    for (const { key } of report.changes.unknown) result.fields.set(key, NOT_IN_SKILL)
    result.stale = unique([...result.stale, ...describeChanges(report.changes, page)])
    for (const list of ['required_empty', 'errors', 'warnings'] as const)
      result[list] = unique([...result[list], ...report[list]])
  }
  return result
}

/** Proves a skill against the running app, and marks it verified only if every field holds its sample. */
export async function verifySkill(input: VerifyInput, ctx: Context): Promise<Outcome> {
  const script = readScript(input.skill, ctx)
  const given = input.values === undefined ? {} : await readValues(input.values, ctx.cwd)
  const guard = createWriteGuard(input.allow, ctx)
  const withNeed = async (need: Need) => ({
    fields: { skill: script.skill, ...NOTHING_FILLED, verified: false, blocked_requests: guard.blocked },
    next: await buildNext(ctx, need),
  })
  const setup = await prepareBrowser({ ...input, url: input.url ?? ctx.config.pages.url ?? script.origin }, ctx)
  if ('need' in setup) return withNeed(setup)
  const signIn = await readSignIn(input.storageState, setup.url, ctx)
  const browser = await launchBrowser(setup, ctx)
  try {
    const tab = await (await openContext(browser, signIn, guard)).newPage()
    const page = await readPageOfScript(script, tab)
    const result = await tryRounds(script, tab, page, given as Values, input, setup, ctx)
    if ('need' in result) return await withNeed(result)
    const isIncomplete = script.isOurs && Boolean(readStored('live.json', script.skill, ctx)?.form?.gaps.length)
    if (isIncomplete)
      result.warnings.push('A part of the form could not be read when the skill was made, so it may lack fields')
    const allHold = [...result.fields.values()].every(({ status }) => status === 'ok')
    const verified = result.refused === null && allHold && result.stale.length === 0 && !isIncomplete
    await recordVerdict(script, verified, ctx)
    const report = { ...result, fields: Object.fromEntries(result.fields) }
    const fields = {
      skill: script.skill,
      url: tab.url(),
      ...report,
      verified,
      blocked_requests: guard.blocked,
      manual: page.manual?.map(describeManual) ?? [],
    }
    const lines = [
      ...reportText(fields),
      ...fields.manual.map((line) => printable(`Manual: ${line}`)),
      ...staleText(result.stale, script, setup.url, ctx),
      ...fields.blocked_requests.map((request) => `Blocked: ${request}`),
      `${script.skill} is ${verified ? '' : 'not '}verified.`,
    ]
    return { fields, text: lines.join('\n'), failed: !verified }
  } finally {
    await browser.close()
  }
}
