import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { warnOfLink, writablePath } from '../../core/files/links.ts'
import { realPath } from '../../core/files/paths.ts'
import { removeTree, writeAtomic } from '../../core/files/write.ts'
import { byLine, secretSpans } from '../../core/secrets/patterns.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { sha256 } from '../../core/sha256.ts'
import { parseJson } from '../../core/text/json.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { checkSkill } from '../../skills/check/check.ts'
import { loadSkill } from '../../skills/read/load.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { readStored, skillDirOf } from '../workspace/workspace.ts'
import { bundledFiles, EVALS_FILE, FILL_FILE, LAYOUT_FILE } from './files.ts'
import { publicPage } from './public-page.ts'
import { markVerified, skillText, splitSkill } from './skill-text.ts'
import { filesToKeep, generatedPart, readIfThere, readToRewrite } from './user-edits.ts'

const readProof = (skill: string, ctx: Context) => readStored('verified.json', skill, ctx)?.fill_sha256

/** Whether a skill's fill script is the one that `verify` last proved. */
export const isVerified = (skill: string, ctx: Context) =>
  readProof(skill, ctx) === sha256(readIfThere(join(skillDirOf(skill, ctx), FILL_FILE)) ?? '')

/** Writes files by their paths within `dir`. */
function writeAll(dir: string, files: [string, string | Buffer][]): void {
  for (const [name, content] of files) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeAtomic(join(dir, name), content)
  }
}

async function renderOverOld(
  page: Page,
  dir: string,
  layout: Layout | undefined,
  verified: string | undefined,
): Promise<Record<string, string>> {
  const [skill, evals] = [join(dir, SKILL_FILE), join(dir, EVALS_FILE)]
  const old = withUnixLineEnds(readToRewrite(skill) ?? '')
  const { theirs } = splitSkill(old, skill)
  const oldEvals = await parseJson(readToRewrite(evals) ?? '{}').catch((error: unknown) => {
    throw new UserError('skill.evals', `${evals} is ${messageOf(error)}, so regenerating could lose your scenarios`, {
      hint: 'Fix its JSON, or rename it so that a new one can be written beside it.',
    })
  })
  const files = bundledFiles(page, oldEvals, layout)
  const isProved = verified === sha256(files[FILL_FILE] ?? '')
  return { ...files, [SKILL_FILE]: markVerified(skillText(page, theirs), isProved) }
}

function secretsIn(files: Record<string, string>, ctx: Context): string[] {
  return Object.entries(files).flatMap(([name, text]) =>
    byLine(text, [...secretSpans(text), ...secretsOf(ctx).findCertain(text)]).map(
      ({ kind, line }) => `${name}:${line} would hold what looks like ${kind}. Take it out of the form's code`,
    ),
  )
}

export interface Written {
  /** Why the skill was not written. The old one then stays. */
  faults: string[]
  /** What its user should know of a skill that was written. */
  notes: string[]
  /** Of the generated files beside the SKILL.md, by path. */
  checksums: Record<string, string>
}

/** Writes a page's skill if it passes validation and the secret scan. */
export async function writeSkill(
  page: Page,
  sourceFiles: string[],
  layout: Layout | undefined,
  ctx: Context,
): Promise<Written> {
  const dir = skillDirOf(page.skill, ctx)
  const files = await renderOverOld(publicPage(page, sourceFiles), dir, layout, readProof(page.skill, ctx))
  // Each name with the links on its way resolved, which refuses one that leads out of the skill.
  const place = (name: string) => relative(realPath(dir), writablePath(dir, name))
  const generated = Object.entries(files).map(([name, text]): [string, string] => [place(name), text])
  // It may be removed below, so it must not lead out of the skill either.
  place(LAYOUT_FILE)
  const kept = filesToKeep(page.skill, files, ctx)
  const writes = [...kept.map(({ keptAs, content }): [string, Buffer] => [place(keptAs), content]), ...generated]
  mkdirSync(dirname(dir), { recursive: true })
  const scratch = mkdtempSync(join(dirname(dir), '.draft-'))
  const draft = join(scratch, page.skill)
  try {
    // With the user's own files, which their section may link to.
    if (existsSync(dir)) cpSync(realPath(dir), draft, { recursive: true, verbatimSymlinks: true })
    writeAll(draft, writes)
    const findings = await checkSkill(loadSkill(join(draft, SKILL_FILE)), undefined, ctx)
    const faults = [
      ...findings
        .filter(({ severity }) => severity === 'error')
        .map(({ file, line, message }) => `${relative(draft, file)}:${line}: ${message}`),
      ...secretsIn(files, ctx),
    ]
    if (faults.length > 0) return { faults, notes: [], checksums: {} }
    warnOfLink(dir, ctx)
    // A folder cannot be swapped in one act, so an old skill is replaced file by file, its SKILL.md last.
    if (existsSync(dir)) writeAll(realPath(dir), writes)
    else renameSync(draft, dir)
    if (!layout) rmSync(join(dir, LAYOUT_FILE), { force: true })
  } finally {
    removeTree(scratch)
  }
  const bundled = Object.entries(files).filter(([name]) => name !== SKILL_FILE)
  return {
    faults: [],
    notes: kept.map(({ name, keptAs }) => `${name} was not as skillgendev wrote it, so it is kept as ${keptAs}`),
    checksums: Object.fromEntries(bundled.map(([name, text]) => [name, sha256(generatedPart(name, text))])),
  }
}
