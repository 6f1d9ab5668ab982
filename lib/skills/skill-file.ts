import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../core/errors.ts'
import { statOf } from '../core/files/paths.ts'
import { type DecodedText, decodeText, isBinary, notTextError, warnUnlessUnicode } from '../core/text/decode.ts'

export const SKILL_FILE = 'SKILL.md'
export const MAX_SKILL_MEGABYTES = 5

/** What belongs to a skill whose folder is a whole repository. */
export const ROOT_SKILL_PARTS = [SKILL_FILE, 'references', 'scripts', 'assets', 'chains']

/** The SKILL.md among a folder's entries, in whatever case it was saved. */
export const skillFileAmong = (entries: string[]) =>
  entries.includes(SKILL_FILE) ? SKILL_FILE : entries.find((entry) => entry.toLowerCase() === 'skill.md')

/** The SKILL.md that `path` means: that file, or the one in that folder. */
export function findSkillFile(path: string): string {
  const stats = statOf(path)
  if (stats?.isFile()) return path
  const entry = stats?.isDirectory() ? skillFileAmong(readdirSync(path)) : undefined
  if (entry && statOf(join(path, entry))?.isFile()) return join(path, entry)
  throw new UserError('skill.missing', stats ? `${path} holds no ${SKILL_FILE}` : `There is no skill at ${path}`, {
    hint: `Give the path of a ${SKILL_FILE}, or of the folder that holds it.`,
  })
}

/** Reads a SKILL.md, and leaves it to the caller to say if it is not Unicode. */
export function readSkillSource(file: string): DecodedText {
  const stats = statSync(file)
  // Reading a pipe would wait for ever.
  if (!stats.isFile())
    throw new UserError('skill.missing', `${file} is not a regular file`, { hint: 'Replace it with one.' })
  if (stats.size > MAX_SKILL_MEGABYTES * 2 ** 20) {
    throw new UserError('skill.too-large', `${file} is larger than ${MAX_SKILL_MEGABYTES} MB`, {
      hint: 'Move the bulk into files under references/, and link to them.',
    })
  }
  const source = decodeText(readFileSync(file))
  // Hosts load a skill in UTF-8 that has a stray zero in it.
  const isSkill = source.encoding === 'utf-8' && source.text.startsWith('---')
  if (!isSkill && isBinary(source)) throw notTextError(file)
  return source
}

/** Reads a SKILL.md for use, with a warning if it is not Unicode. */
export function readSkillText(file: string): DecodedText {
  const source = readSkillSource(file)
  warnUnlessUnicode(file, source)
  return source
}
