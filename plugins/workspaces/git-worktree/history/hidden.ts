// Decides which changes in a history hold a hidden skill or its criteria, under any name that they have had.

import { posix } from 'node:path'
import type { PrivateHistory } from '../../../../hooks/inventory.ts'
import { unique } from '../../../../lib/core/lists.ts'
import { decodeText } from '../../../../lib/core/text/decode.ts'
import { nameDeclaredIn } from '../../../../lib/skills/names.ts'
import { ROOT_SKILL_PARTS } from '../../../../lib/skills/skill-file.ts'
import { asBytes, type Change, type Commit, DELETED, type Reader } from './read.ts'

const { basename, dirname } = posix

/** The id of an empty file, in SHA-1 and in SHA-256. */
const EMPTY_BLOBS = [
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
]

const isSkillFile = (path: string) => /(^|\/)skill\.md$/i.test(path)

/** The folders in which a skill of one of these names has ever been, by its folder's name or its own. */
async function findSkillFolders(changes: Change[], names: string[], reader: Reader): Promise<string[]> {
  const files = changes.filter(({ path }) => isSkillFile(path))
  const texts = await reader.objects(unique(files.map(({ blob }) => blob)))
  const declared = (blob: string) => nameDeclaredIn(decodeText(Buffer.from(texts.get(blob) ?? '', 'latin1')).text)
  const isOurs = ({ path, blob }: Change) =>
    names.includes(basename(dirname(path))) || names.includes(asBytes(declared(blob) ?? ''))
  return files.filter(isOurs).flatMap(({ path }) => (path.includes('/') ? dirname(path) : [path, ...ROOT_SKILL_PARTS]))
}

function isUnder(places: Set<string>, path: string): boolean {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (places.has(path.slice(0, end))) return true
  }
  return false
}

/** The paths from which hidden files were moved, each with the position of the newest commit that moved it. */
function followRenames(commits: Commit[], isHidden: (path: string) => boolean): Map<string, number> {
  const earlierPaths = new Map<string, number>()
  for (const [at, { changes }] of commits.entries()) {
    for (const { path, renamedFrom } of changes) {
      if (renamedFrom === undefined || isHidden(renamedFrom) || earlierPaths.has(renamedFrom)) continue
      if (isHidden(path) || earlierPaths.has(path)) earlierPaths.set(renamedFrom, at)
    }
  }
  return earlierPaths
}

/** `commits` come children first, and `start` is the one that runs start from. */
export async function findHiddenChanges(
  commits: Commit[],
  start: string,
  { hiddenPaths, hiddenSkills }: PrivateHistory,
  reader: Reader,
): Promise<Set<Change>> {
  const names = hiddenSkills.map(asBytes)
  const given = new Set(hiddenPaths.map(asBytes))
  const written = commits.flatMap(({ changes }) => changes).filter(({ mode }) => mode !== DELETED)
  const places = new Set([...given, ...(await findSkillFolders(written, names, reader))])
  const isPackage = (path: string) => names.some((name) => [`${name}.skill`, `${name}.zip`].includes(basename(path)))
  const isHidden = (path: string) => isUnder(places, path) || (/\.(skill|zip)$/.test(path) && isPackage(path))

  const earlierPaths = followRenames(commits, isHidden)
  // Such a path may hold something else by now, which the runs need.
  const present = new Set(earlierPaths.size > 0 ? (await reader.files(start)).map(({ path }) => path) : [])
  const hidden = new Set<Change>()
  for (const [at, { changes }] of commits.entries()) {
    for (const change of changes.filter(({ mode }) => mode !== DELETED)) {
      const movedAt = earlierPaths.get(change.path)
      const wasMoved = movedAt !== undefined && (at > movedAt || !present.has(change.path))
      if (wasMoved || isHidden(change.path)) hidden.add(change)
    }
  }

  // Only the texts themselves count as copies: a skill's licence, or a test's input, may well be the project's own file.
  const isText = ({ path }: Change) => isSkillFile(path) || given.has(path) || path.includes('/graders/')
  const texts = new Set([...hidden].filter(isText).map(({ blob }) => blob))
  for (const empty of EMPTY_BLOBS) texts.delete(empty)
  for (const change of written) if (texts.has(change.blob)) hidden.add(change)
  return hidden
}
