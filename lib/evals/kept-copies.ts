// An eval keeps a copy of the skill and of each input, so that an edit cannot change it midway. Its folder is made to
// be shared, so the copy of a file that holds a secret is masked or left out, and the runs get the original.

import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Secrets } from '../../hooks/plugin.ts'
import { UserError } from '../core/errors.ts'
import { isInside, statOf } from '../core/files/paths.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { type Originals, originalsFormat } from './plan-schema.ts'
import { hashOf, type SkillFile, writeSkillFiles } from './skill-copy.ts'
import { inputCopyOf, skillCopyOf } from './store.ts'

const ORIGINALS_FILE = 'originals.json'

/** A larger input is data, and is copied without a search. */
const MAX_SEARCHED_BYTES = 100 * 2 ** 20

export interface Sources {
  skillDir: string
  files: SkillFile[]
  /** Input files and folders, by absolute path. */
  inputs?: string[]
}

/** Copies the skill and the inputs into an eval's folder. */
export function keepCopies(dir: string, { skillDir, files, inputs = [] }: Sources, secrets: Secrets): void {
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

  const skillCopy = skillCopyOf(dir, 'skill')
  const isMasked = ({ path, content }: SkillFile) =>
    path !== SKILL_FILE && keepMasked(join(skillDir, path), join(skillCopy, path), content)
  for (const from of [skillDir, ...inputs]) secrets.learn({ dir: from })
  writeSkillFiles(
    skillCopy,
    files.filter((file) => !isMasked(file)),
  )
  for (const from of new Set(inputs)) {
    function filter(source: string, copy: string): boolean {
      const stats = statSync(source)
      return !stats.isFile() || stats.size > MAX_SEARCHED_BYTES || !keepMasked(source, copy, readFileSync(source))
    }
    cpSync(from, inputCopyOf(dir, from), { recursive: true, dereference: true, filter })
  }
  if (originals.length > 0) writeRecord(join(dir, ORIGINALS_FILE), { format_version: 1, files: originals })
}

/** The files that a kept copy lacks or has masked, by their path within it, each with where the real one is. */
export function originalsOf(dir: string, copy: string): { path: string; original: string }[] {
  const { files = [] } = readRecord(join(dir, ORIGINALS_FILE), originalsFormat) ?? {}
  return files
    .filter((file) => isInside(copy, join(dir, file.copy)))
    .map(({ copy: kept, original, hash }) => {
      const isThere = statOf(original)?.isFile()
      if (isThere && (hash === null || hash === hashOf(readFileSync(original))))
        return { path: relative(copy, join(dir, kept)), original }
      throw new UserError(
        'eval.changed',
        `${original} ${isThere ? 'has changed' : 'is gone'}. It holds a secret, so the eval kept no whole copy of it`,
        { hint: 'Put it back as it was, or run the eval anew.' },
      )
    })
}

/** Gives a run its own, whole copy of a kept skill. */
export function copySkillOut(dir: string, copy: string, to: string): void {
  cpSync(copy, to, { recursive: true })
  for (const { path, original } of originalsOf(dir, copy)) cpSync(original, join(to, path), { dereference: true })
}
