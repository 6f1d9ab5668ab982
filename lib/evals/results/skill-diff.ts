// How the skill differs from its previous version, from the copies that the eval kept.

import { readFileSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { structuredPatch } from 'diff'
import type { SkillChange } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import { messageOf } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { failOnUnreadable, listFilesSync } from '../../core/files/walk.ts'
import { unique } from '../../core/lists.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { skillCopyOf } from '../../runs/store.ts'
import { readShownFile } from './shown-file.ts'

const MAX_CHANGED_LINES = 2000
const MAX_CHARACTERS = 1_000_000

const ABSENT = { text: '', note: '' }

const isExecutable = (stats?: Stats) => Boolean(stats && stats.mode & 0o100)

function diffTexts(before: string, after: string): Pick<SkillChange, 'diff' | 'note'> {
  const patch =
    before.length + after.length <= MAX_CHARACTERS &&
    structuredPatch('', '', before, after, '', '', { maxEditLength: MAX_CHANGED_LINES, stripTrailingCr: true })
  if (!patch) return { diff: '', note: 'The change is too large to show.' }
  const lines = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ])
  return { diff: lines.join('\n'), note: '' }
}

function compareFile(path: string, oldDir: string, newDir: string, secrets: Secrets): SkillChange | undefined {
  const [old, now] = [oldDir, newDir].map((dir) => statOf(join(dir, path)))
  const isSame =
    old?.isFile() && now?.isFile() && readFileSync(join(oldDir, path)).equals(readFileSync(join(newDir, path)))
  if (isSame) {
    const hasSameMode = isExecutable(old) === isExecutable(now)
    return hasSameMode ? undefined : { path, change: 'modified', diff: '', note: 'Only its executable bit differs.' }
  }
  // The eval keeps no copy of such a file of this version, so its absence tells nothing.
  if (old?.isFile() && !secrets.maskFile(path, readFileSync(join(oldDir, path))))
    return { path, change: 'unknown', diff: '', note: 'It holds a secret, and is never shown.' }
  const before = old?.isFile() ? readShownFile(oldDir, path, secrets) : ABSENT
  const after = now?.isFile() ? readShownFile(newDir, path, secrets) : ABSENT
  let change: SkillChange['change'] = 'modified'
  if (before === ABSENT) change = 'added'
  if (after === ABSENT) change = 'deleted'
  if (before.note || after.note) return { path, change, diff: '', note: before.note || after.note }
  const { diff, note } = diffTexts(before.text, after.text)
  if (diff || note || change !== 'modified') return { path, change, diff, note }
  if (isMasked(after.text)) return { path, change: 'unknown', diff, note: 'It is the same outside its masked secrets.' }
  return { path, change, diff, note: 'Only its line endings or its encoding differ.' }
}

function compareFolders(oldDir: string, newDir: string, secrets: Secrets): SkillChange[] {
  const files = [oldDir, newDir].flatMap((dir) =>
    statOf(dir) ? listFilesSync(dir, { onUnreadable: failOnUnreadable }) : [],
  )
  const paths = unique(files.map(({ path }) => path)).sort()
  return paths.flatMap((path) => compareFile(path, oldDir, newDir, secrets) ?? [])
}

/** The changed files of the skill in the eval at `dir`, and then those of the plugin around it. */
export function readSkillChanges(dir: string, secrets: Secrets): SkillChange[] {
  const unknown = (note: string): SkillChange[] => [{ path: 'The skill', change: 'unknown', diff: '', note }]
  const [oldDir, newDir] = [skillCopyOf(dir, 'previous'), skillCopyOf(dir)]
  if (!statOf(oldDir) || !statOf(newDir)) return unknown("The eval's copy of one version is gone.")
  try {
    const ofPlugin = compareFolders(skillCopyOf(dir, 'previous-plugin'), skillCopyOf(dir, 'plugin'), secrets)
    return [...compareFolders(oldDir, newDir, secrets), ...ofPlugin.map((change) => ({ ...change, inPlugin: true }))]
  } catch (error) {
    return unknown(`The eval's copies could not be read: ${messageOf(error)}`)
  }
}
