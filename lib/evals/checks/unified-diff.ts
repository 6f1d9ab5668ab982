// What a run changed, in the form of `git diff`. Git is not asked: the agent may have committed, inputs and set-up
// are no changes of the agent's, and a workspace need not be a repository.

import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Grading, RunRecord } from '../../../hooks/eval.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { decodeText, isBinary } from '../../core/text/decode.ts'
import { maskedIn } from './search.ts'
import { matchingOrBelow } from './workspace-files.ts'

const MAX_BYTES = 50 * 2 ** 20
const MAX_MS = 10_000

interface Version {
  /** As git writes it. */
  mode: string
  bytes: Buffer
}

/** A link's content is where it leads, as in git. */
export function readVersion(dir: string, path: string): Version | undefined {
  const file = join(dir, path)
  const stats = lstatSync(file, { throwIfNoEntry: false })
  if (stats?.isSymbolicLink()) return { mode: '120000', bytes: readlinkSync(file, 'buffer') }
  if (!stats?.isFile()) return undefined
  if (stats.size > MAX_BYTES) throw new Error(`${path} is larger than 50 MB, which is too large to compare`)
  return { mode: stats.mode & 0o100 ? '100755' : '100644', bytes: readFileSync(file) }
}

async function readVersions(run: Grading, { path, change }: RunRecord['files'][number]) {
  let before: Version | undefined
  let after: Version | undefined
  if (change !== 'added') {
    before = run.originals && readVersion(await run.originals(), path)
    if (!before)
      throw new Error(
        `it is not known what ${path} held before the run, as when set-up writes it differently each time`,
      )
  }
  if (change !== 'deleted') {
    after = readVersion(run.filesDir, path) ?? readVersion(await run.worktree(), path)
    if (!after) throw new Error(`it is not known what ${path} held after the run`)
  }
  return { before, after }
}

function describeModes(before?: Version, after?: Version): string[] {
  if (!before) return [`new file mode ${after?.mode}`]
  if (!after) return [`deleted file mode ${before.mode}`]
  return before.mode === after.mode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`]
}

async function describeContent(path: string, before?: Version, after?: Version): Promise<string[]> {
  const oldBytes = before?.bytes ?? Buffer.alloc(0)
  const newBytes = after?.bytes ?? Buffer.alloc(0)
  if (oldBytes.equals(newBytes)) return []
  const oldName = before ? `a/${path}` : '/dev/null'
  const newName = after ? `b/${path}` : '/dev/null'
  const [old, now] = [decodeText(oldBytes), decodeText(newBytes)]
  if (isBinary(old) || isBinary(now)) return [`Binary files ${oldName} and ${newName} differ`]
  // The mask itself would show as a change.
  if (before && isMasked(now.text) && !isMasked(old.text)) throw maskedIn(path)
  const { structuredPatch } = await import('diff')
  const patch = structuredPatch(oldName, newName, old.text, now.text, '', '', { context: 3, timeout: MAX_MS })
  if (!patch) throw new Error(`the two versions of ${path} took more than ${MAX_MS / 1000} seconds to compare`)
  const range = (start: number, lines: number) => (lines === 1 ? start : `${lines === 0 ? start - 1 : start},${lines}`)
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ])
  return [`--- ${oldName}`, `+++ ${newName}`, ...hunks]
}

/** The diff of each changed file that matches the glob. A file that was only written again as it was has none. */
export async function* diffFiles(run: Grading, glob?: string): AsyncGenerator<{ path: string; text: string }> {
  const paths = run.files.map(({ path }) => path)
  const wanted = new Set(glob === undefined ? paths : matchingOrBelow(paths, glob))
  for (const file of run.files.filter(({ path }) => wanted.has(path))) {
    const { path } = file
    const { before, after } = await readVersions(run, file)
    const lines = [...describeModes(before, after), ...(await describeContent(path, before, after))]
    if (lines.length > 0) yield { path, text: `diff --git a/${path} b/${path}\n${lines.join('\n')}\n` }
  }
}

export async function readDiff(run: Grading, glob?: string): Promise<string> {
  let whole = ''
  for await (const { text } of diffFiles(run, glob)) whole += text
  return whole
}
