// Writes a page's skill and its workspace, whichever sources the page was read from.

import { join } from 'node:path'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { checksumsOf } from '../app/slice.ts'
import type { PageResult } from '../output-schema.ts'
import { maskPage } from '../skill/public-page.ts'
import { readSkillChecksum } from '../skill/user-edits.ts'
import { describeManual } from '../skill/wording.ts'
import { isVerified, writeSkill } from '../skill/write.ts'
import type { CodeSource } from '../sources/code.ts'
import { openQuestions } from '../sources/developer.ts'
import { layoutOf } from '../sources/live.ts'
import type { Sources } from '../sources/merge.ts'
import { fieldsByKey } from '../sources/page.ts'
import { readAnswers, readSetAsideAnswers, swapAnswers } from '../workspace/answers.ts'
import { pageDir, readStored, readToReplace, skillDirOf, writeStored } from '../workspace/workspace.ts'
import { pageFormat, type SliceRecord } from '../workspace/workspace-schema.ts'

export type Progress = Partial<PageResult> & { need?: Need }

/** What the workspace holds under a skill's name. Read it first, so that a newer release's is refused untouched. */
export function readEarlier({ route }: Route, skill: string, ctx: Context) {
  const record = readStored('slice.json', skill, ctx)
  const isMoved = (record?.route.route ?? route) !== route
  return {
    record,
    page: readToReplace(join(pageDir(skill, ctx), 'page.json'), pageFormat),
    live: isMoved ? undefined : readStored('live.json', skill, ctx),
    answers: isMoved ? readSetAsideAnswers(skill, route, ctx) : readAnswers(skill, ctx),
  }
}

interface Generated {
  page: Page
  sources: Sources & { code?: CodeSource }
  basis: Pick<SliceRecord, 'route' | 'path' | 'origin'>
  earlier: ReturnType<typeof readEarlier>
}

/** Stores the page model and what it was made from. A field keeps what a later release added to it. */
function writeWorkspace(
  { page, sources, basis, earlier }: Generated,
  checksums: Record<string, string>,
  ctx: Context,
): void {
  const { code, model, live, developer } = sources
  const record = {
    origin: undefined,
    ...basis,
    files: code ? checksumsOf(code.slice) : [],
    facts_sha256: code?.fingerprint ?? live?.fingerprint ?? '',
    answers_sha256: developer.fingerprint,
    parsed_whole: !model && !code?.reading.unresolved?.length,
    skill_sha256: readSkillChecksum(skillDirOf(page.skill, ctx)) ?? '',
    written_sha256: checksums,
  }
  const masked = maskPage(page, secretsOf(ctx))
  const before = earlier.page && fieldsByKey(earlier.page)
  const fields = masked.fields.map((field) => ({
    ...before?.get(field.key),
    adapter: undefined,
    page_label: undefined,
    section: undefined,
    ...field,
  }))
  if (live) writeStored('live.json', page.skill, live.reading, ctx)
  if (developer.reading !== earlier.answers)
    writeStored('answers.json', page.skill, { answers: developer.reading }, ctx)
  writeStored('slice.json', page.skill, record, ctx)
  writeStored('page.json', page.skill, { manual: undefined, address: undefined, ...masked, fields }, ctx)
}

export async function writeGenerated(generated: Generated, ctx: Context): Promise<Progress & { problems: string[] }> {
  const { page, sources, earlier } = generated
  const { code, live, developer } = sources
  const sourceFiles = code?.slice.files.map(({ file }) => file) ?? []
  const layout = live?.reading.sightings.length ? layoutOf(page, live.reading) : undefined
  const { faults, notes, checksums } = await writeSkill(page, sourceFiles, layout, ctx)
  if (faults.length > 0) return { status: 'invalid', problems: faults }
  const formerRoute = earlier.record?.route.route ?? page.route
  if (formerRoute !== page.route) notes.push(...swapAnswers(page.skill, formerRoute, page.route, ctx))
  writeWorkspace(generated, checksums, ctx)
  return {
    status: 'written',
    problems: [...(live?.reading.form?.gaps ?? []), ...notes],
    fields: page.fields.length,
    incomplete: page.incomplete,
    open_questions: openQuestions(page, developer.reading).length,
    verified: isVerified(page.skill, ctx),
    measured_fields: live?.reading.sightings.length ?? 0,
    manual: page.manual?.map(describeManual),
  }
}
