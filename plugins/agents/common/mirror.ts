// A run gets a mirror of the user's config folder: links to what it may use, and copies of what must differ.
// So the agent has the user's settings and sign-in, but changes no setting, and shares no history with another run.

import { lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SkillToLoad } from '../../../hooks/agent.ts'
import { UserError } from '../../../lib/core/errors.ts'
import { isInside, namesIn, realPath, shortPath, statOf } from '../../../lib/core/files/paths.ts'
import { writeAtomic } from '../../../lib/core/files/write.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { readTextFile } from '../../../lib/core/text/decode.ts'
import { reparseJson } from '../../../lib/core/text/json-syntax.ts'
import type { Fields } from './fields.ts'

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false })

/** The paths in `dir` whose names match. */
export const pathsIn = (dir: string, pattern: RegExp) =>
  namesIn(dir).flatMap((name) => (pattern.test(name) ? join(dir, name) : []))

/**
 * Makes `to` a folder of links to all that is in `from`, but for `leftOut`. Each folder on the way to a path of
 * `leftOut` is a real one, so a file can be put there. What the agent made in `to` on an earlier turn stays.
 */
export function mirror(from: string, to: string, leftOut: string[]): void {
  if (entryAt(to)?.isSymbolicLink()) rmSync(to)
  mkdirSync(to, { recursive: true, mode: 0o700 })
  for (const name of namesIn(to)) if (entryAt(join(to, name))?.isSymbolicLink()) rmSync(join(to, name))
  for (const name of namesIn(from)) {
    const [source, link] = [join(from, name), join(to, name)]
    if (leftOut.includes(source)) continue
    const below = leftOut.filter((path) => isInside(source, path))
    if (below.length > 0) mirror(source, link, below)
    else if (!entryAt(link)) symlinkSync(source, link)
  }
}

/** Writes a file of the mirror's own. It may hold keys from the user's settings. */
export function writeOwn(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true })
  // Never through a link, which would lead to the user's file.
  rmSync(file, { force: true })
  writeFileSync(file, content, { mode: 0o600 })
}

/** Gives the mirror the user's file of instructions, if that is named, with more of them after it. */
export function writeInstructions(file: string, usersFile: string | undefined, more: string | undefined): void {
  const usual = usersFile && statOf(usersFile)?.isFile() ? readTextFile(usersFile) : ''
  if (usual || more) writeOwn(file, [usual, more].filter(Boolean).join('\n\n'))
}

/** Installs skills in a folder of the mirror's own, as links. */
export function linkSkills(dir: string, skills: SkillToLoad[]): void {
  mkdirSync(dir, { recursive: true })
  for (const { name, file } of skills) {
    const link = join(dir, name.replaceAll('/', '-'))
    rmSync(link, { recursive: true, force: true })
    symlinkSync(dirname(file), link)
  }
}

/** Stands for a folder's contents in `leftOut`, so that the folder is a real one even if nothing in it is left out. */
export const ownFolder = (dir: string) => join(dir, '.none')

export const badSettings = (file: string, fault: string) =>
  new UserError('agent.bad-settings', `${shortPath(file)} cannot be read: ${fault}`, {
    hint: "Fix it. A run gets a copy of the agent's settings, and will not go without them.",
  })

/** A file of settings in JSON, with or without comments. */
export const readSettings = (file: string) => parseSettings(statOf(file)?.isFile() ? readTextFile(file) : '', file)

/** `file` names where the text is from. */
export function parseSettings(text: string, file: string): Fields {
  if (text.trim() === '') return {}
  const { value, fault } = reparseJson(text, true)
  if (fault) throw badSettings(file, `${fault.words} at line ${fault.line}`)
  return mappingOf(value)
}

export const pick = (settings: Fields, keys: RegExp): Fields =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => keys.test(key)))

/** A CLI that renews a sign-in may save it in place of the link. The user's old token may no longer work then. */
export function keepRenewedSignIn([original, link]: [original: string, link: string]): void {
  if (!entryAt(link)?.isFile() || !statOf(original)?.isFile()) return
  writeAtomic(realPath(original), readFileSync(link, 'utf8'))
  rmSync(link)
}
