// A run keeps a copy of the skill and of each input, so that an edit cannot change it midway. Its folder is made to
// be shared, so the copy of a file that holds a secret is masked or left out, and the agents get the original.

import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Secrets } from '../../hooks/plugin.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { hashOf, type Listing, listTree } from './content.ts'
import { type Originals, originalsFormat } from './plan-schema.ts'
import { inputCopyOf, skillCopyOf } from './store.ts'

const ORIGINALS_FILE = 'originals.json'

/** A larger input is data, and is copied without a search. */
const MAX_SEARCHED_BYTES = 100 * 2 ** 20

export interface SkillFile {
  path: string
  content: Buffer
  executable: boolean
}

/** What a run keeps. */
export interface Copies {
  files: SkillFile[]
  /** Those of the version that the skill is compared with. */
  previousFiles?: SkillFile[]
  /** Input files and folders, by absolute path. */
  inputs?: string[]
}

/** The files that an agent gets: what a package would hold, less anything that holds criteria. */
export function readSkillFiles(skill: LoadedSkill, rubricPaths: string[]): SkillFile[] {
  const bundled = skill.bundle.files.filter(
    ({ path }) => !rubricPaths.some((rubric) => isInside(rubric, realPath(join(skill.dir, path)))),
  )
  return [
    { path: SKILL_FILE, content: Buffer.from(skill.text), executable: false },
    ...bundled.map(({ path, executable }) => ({ path, executable, content: readFileSync(join(skill.dir, path)) })),
  ]
}

function writeSkillFiles(dir: string, files: SkillFile[]): void {
  for (const { path, content, executable } of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), content, { mode: executable ? 0o755 : 0o644 })
  }
}

/** Copies the skill in `skillDir` and the inputs into the run's folder, `dir`. */
export function keepCopies(dir: string, skillDir: string, copies: Copies, secrets: Secrets): void {
  const { files, previousFiles = [], inputs = [] } = copies
  const originals: Originals['files'] = []

  /** Keeps what may be shared of a file that holds a secret, and says whether this file does. */
  function keepMasked(original: string, copy: string, content: Buffer): boolean {
    const masked = secrets.maskFile(original, content)
    if (masked === content) return false
    // A credential may be renewed between two runs, and its checksum would help to guess it.
    originals.push({ copy: relative(dir, copy), original, hash: masked ? hashOf(content) : null })
    mkdirSync(dirname(copy), { recursive: true })
    if (masked) writeFileSync(copy, masked)
    return true
  }

  function isCopiedWhole(source: string, copy: string): boolean {
    const stats = statSync(source)
    return !stats.isFile() || stats.size > MAX_SEARCHED_BYTES || !keepMasked(source, copy, readFileSync(source))
  }

  for (const from of [skillDir, ...inputs]) secrets.learn({ dir: from })
  const skillCopy = skillCopyOf(dir)
  const withoutSecrets = files.filter(
    ({ path, content }) => path === SKILL_FILE || !keepMasked(join(skillDir, path), join(skillCopy, path), content),
  )
  writeSkillFiles(skillCopy, withoutSecrets)
  writeSkillFiles(skillCopyOf(dir, 'previous'), previousFiles)
  for (const from of new Set(inputs))
    cpSync(from, inputCopyOf(dir, from), { recursive: true, dereference: true, filter: isCopiedWhole })
  if (originals.length > 0) writeRecord(join(dir, ORIGINALS_FILE), { format_version: 1, files: originals })
}

const changedFault = (message: string) => ({
  code: 'eval.changed',
  message,
  hint: 'Put it back as it was, or start a new run.',
})

/** Lists a kept copy, with the original in the place of each file that was masked or left out. */
export async function listKeptCopy(dir: string, copy: string): Promise<Listing> {
  const listing = await listTree(copy)
  const files = new Map(listing.files.map((file) => [file.path, file]))
  for (const { copy: kept, original, hash } of readRecord(join(dir, ORIGINALS_FILE), originalsFormat)?.files ?? []) {
    if (!isInside(copy, join(dir, kept))) continue
    const path = relative(copy, join(dir, kept))
    const isThere = statOf(original)?.isFile()
    if (isThere && (hash === null || hash === hashOf(readFileSync(original)))) {
      files.set(path, { path, file: original, secret: true })
    } else {
      const state = isThere ? 'has changed' : 'is gone'
      listing.fault ??= changedFault(`${original} ${state}. It holds a secret, so the run kept no whole copy of it`)
    }
  }
  if (files.size + listing.folders.length === 0) listing.fault ??= changedFault(`The run's copy ${copy} is gone`)
  return { ...listing, files: [...files.values()] }
}

/** Whether `files` differ from the copy of the skill that the run in `dir` keeps. */
export async function differsFromKept(dir: string, files: SkillFile[]): Promise<boolean> {
  const kept = await listKeptCopy(dir, skillCopyOf(dir))
  const contents = new Map(files.map(({ path, content }) => [path, content]))
  if (kept.files.length !== files.length) return true
  return kept.files.some(({ path, file }) => !contents.get(path)?.equals(readFileSync(file)))
}
