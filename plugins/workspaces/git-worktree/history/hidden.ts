// Decides which changes in a history hold a hidden skill or its criteria, under any name that they have had.

import { posix } from 'node:path'
import type { PrivateHistory } from '../../../../hooks/inventory.ts'
import { unique } from '../../../../lib/core/lists.ts'
import { decodeText } from '../../../../lib/core/text/decode.ts'
import { nameDeclaredIn } from '../../../../lib/skills/names.ts'
import { ROOT_SKILL_PARTS, SKILL_FILE } from '../../../../lib/skills/skill-file.ts'
import { asBytes, type Change, type Commit, DELETED, type Reader } from './read.ts'

const { basename, dirname } = posix

/** The id of an empty file, in SHA-1 and in SHA-256. */
const EMPTY_BLOBS = [
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
]

const isSkillFile = (path: string) => /(^|\/)skill\.md$/i.test(path)

const isPackageName = (path: string, names: string[]) =>
  /\.(skill|zip)$/.test(path) && names.includes(basename(path).replace(/\.\w+$/, ''))

/** Every version of a SKILL.md of one of these names, and of a package of it. */
async function findVersions(changes: Change[], names: string[], reader: Reader): Promise<Change[]> {
  const candidates = changes.filter(({ path }) => isSkillFile(path) || isPackageName(path, names))
  const contents = await reader.objects(unique(candidates.map(({ blob }) => blob)))
  return candidates.filter(({ path, blob }) => {
    const content = contents.get(blob) ?? ''
    // An archive holds its files' names in the clear.
    if (!isSkillFile(path)) return content.includes(SKILL_FILE)
    const declared = nameDeclaredIn(decodeText(Buffer.from(content, 'latin1')).text)
    return names.includes(declared === undefined ? basename(dirname(path)) : asBytes(declared))
  })
}

/** The paths that the skill of this SKILL.md takes up. */
const placesOf = (file: string) => (file.includes('/') ? [dirname(file)] : [file, ...ROOT_SKILL_PARTS])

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
  const versions = new Set(await findVersions(written, names, reader))
  const versionPaths = new Set([...versions].map(({ path }) => path))
  const startFiles =
    versions.size > 0 || written.some(({ renamedFrom }) => renamedFrom) ? await reader.files(start) : []
  const present = new Set(startFiles.map(({ path }) => path))
  const versionBlobs = new Set([...versions].map(({ blob }) => blob))
  const standing = startFiles.filter(
    ({ path, blob }) => isSkillFile(path) && versionPaths.has(path) && versionBlobs.has(blob),
  )
  const places = new Set([...given, ...standing.flatMap(({ path }) => placesOf(path))])

  const earlierPaths = followRenames(commits, (path) => isUnder(places, path) || versionPaths.has(path))
  const formerPlaces = new Set([...versionPaths, ...earlierPaths.keys()].filter(isSkillFile).flatMap(placesOf))
  const hidden = new Set<Change>()
  for (const [at, { changes }] of commits.entries()) {
    for (const change of changes.filter(({ mode }) => mode !== DELETED)) {
      const { path } = change
      const isBeforeMove = at > (earlierPaths.get(path) ?? Infinity)
      // A place that the skill has left may hold something else by now, which the runs need.
      const isLeftOver = !present.has(path) && (earlierPaths.has(path) || isUnder(formerPlaces, path))
      if (isUnder(places, path) || versions.has(change) || isBeforeMove || isLeftOver) hidden.add(change)
    }
  }

  // Only the texts themselves count as copies: a skill's licence, or a test's input, may well be the project's own file.
  const isText = ({ path }: Change) => isSkillFile(path) || given.has(path) || path.includes('/graders/')
  const texts = new Set([...hidden].filter(isText).map(({ blob }) => blob))
  for (const empty of EMPTY_BLOBS) texts.delete(empty)
  for (const change of written) if (texts.has(change.blob)) hidden.add(change)
  return hidden
}
