import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Layout } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { parseJson } from '../../core/json.ts'
import { unique } from '../../core/lists.ts'
import { realPath } from '../../core/paths.ts'
import { sha256 } from '../../core/sha256.ts'
import { removeTree, writeAtomic } from '../../core/store.ts'
import { decodeText, withUnixLineEnds } from '../../core/text.ts'
import { checkSkill } from '../../skills/check/check.ts'
import { loadSkill } from '../../skills/read/load.ts'
import { findSecrets } from '../../skills/secrets.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { readVerified, skillDirOf } from '../model/workspace.ts'
import { bundledFiles, EVALS_FILE, FILL_FILE, LAYOUT_FILE } from './files.ts'
import { publicPage } from './public-page.ts'
import { isMarked, markVerified, skillText, splitSkill } from './skill-text.ts'

export const readIfThere = (file: string) =>
  existsSync(file) ? withUnixLineEnds(decodeText(readFileSync(file)).text) : undefined

/** A checksum of what we wrote of a skill's SKILL.md; `undefined` if it is gone. */
export function checksumOfSkill(dir: string): string | undefined {
  const text = readIfThere(join(dir, SKILL_FILE))
  return text && sha256(splitSkill(markVerified(text, false), join(dir, SKILL_FILE)).ours)
}

/** Whether a skill's fill script is the one that `verify` last proved. */
export const isVerified = (skill: string, ctx: Context) =>
  readVerified(skill, ctx) === sha256(readIfThere(join(skillDirOf(skill, ctx), FILL_FILE)) ?? '')

function writeAll(dir: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeAtomic(join(dir, name), text)
  }
}

/** Of a skill that we did not write, the files that have the names of ours, under other names. */
function displacedFiles(dir: string, ours: Record<string, string>): Record<string, string> {
  const names = unique([...Object.keys(ours), LAYOUT_FILE]).filter((name) => name !== EVALS_FILE)
  return Object.fromEntries(
    names.flatMap((name) => {
      const text = readIfThere(join(dir, name))
      return text === undefined || text === ours[name] ? [] : [[name.replace(/\.\w+$/, '.previous$&'), text]]
    }),
  )
}

async function render(
  page: Page,
  dir: string,
  layout: Layout | undefined,
  verified: string | undefined,
): Promise<Record<string, string>> {
  const [skill, evals] = [join(dir, SKILL_FILE), join(dir, EVALS_FILE)]
  const old = readIfThere(skill) ?? ''
  const { theirs } = splitSkill(old, skill)
  const oldEvals = await parseJson(readIfThere(evals) ?? '{}').catch((error: unknown) => {
    throw new UserError('skill.evals', `${evals} is ${messageOf(error)}, so regenerating could lose your scenarios`, {
      hint: 'Mend it, or delete it.',
    })
  })
  const files = bundledFiles(page, oldEvals, layout)
  return {
    ...(old && !isMarked(old) && displacedFiles(dir, files)),
    ...files,
    [SKILL_FILE]: markVerified(skillText(page, theirs), verified === sha256(files[FILL_FILE] ?? '')),
  }
}

/** Writes a page's skill if it passes validation and the secret scan. Otherwise it gives why not, and the old one stays. */
export async function writeSkill(
  page: Page,
  sourceFiles: string[],
  layout: Layout | undefined,
  ctx: Context,
): Promise<string[]> {
  const dir = skillDirOf(page.skill, ctx)
  const files = await render(publicPage(page, sourceFiles), dir, layout, readVerified(page.skill, ctx))
  mkdirSync(dirname(dir), { recursive: true })
  const scratch = mkdtempSync(join(dirname(dir), '.draft-'))
  const draft = join(scratch, page.skill)
  try {
    // With the user's own files, which their section may link to.
    if (existsSync(dir)) cpSync(realPath(dir), draft, { recursive: true, verbatimSymlinks: true })
    writeAll(draft, files)
    const errors = (await checkSkill(loadSkill(join(draft, SKILL_FILE)), undefined, ctx)).filter(
      ({ severity }) => severity === 'error',
    )
    const faults = [
      ...errors.map(({ file, line, message }) => `${relative(draft, file)}:${line}: ${message}`),
      ...Object.entries(files).flatMap(([name, text]) =>
        findSecrets(text).map(({ kind, line }) => `${name}:${line} would hold what looks like ${kind}`),
      ),
    ]
    if (faults.length > 0) return faults
    // A folder cannot be swapped in one act, so an old skill is replaced file by file, its SKILL.md last.
    if (existsSync(dir)) writeAll(dir, files)
    else renameSync(draft, dir)
    if (!layout) rmSync(join(dir, LAYOUT_FILE), { force: true })
    return []
  } finally {
    removeTree(scratch)
  }
}
