// In a new home, Codex first builds several databases, which takes a third as long as a short run. So empty ones are
// made once for each install of Codex, kept in our cache, and copied.

import { copyFileSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Environment } from '../../../hooks/plugin.ts'
import { findProgram, namesIn, statOf } from '../../../lib/core/files/paths.ts'
import { removeTree } from '../../../lib/core/files/write.ts'
import { cacheDir } from '../../../lib/core/surroundings.ts'
import type { Room } from '../common/adapter.ts'

/** Not the one for its log, which is never empty. */
function copyDatabases(from: string, to: string): void {
  const names = namesIn(from).filter((name) => /\.sqlite(?:-wal)?$/.test(name) && !name.startsWith('logs'))
  for (const name of names) copyFileSync(join(from, name), join(to, name))
}

function keepDatabases(home: string, kept: string): void {
  let draft: string | undefined
  try {
    mkdirSync(dirname(kept), { recursive: true })
    draft = mkdtempSync(`${kept}-`)
    copyDatabases(home, draft)
    renameSync(draft, kept)
  } catch {
    // The cache cannot be written to, or another run was first.
    if (draft) removeTree(draft)
  }
}

export async function startWithEmptyDatabases(home: string, env: Environment, { bin, ask }: Room): Promise<void> {
  const program = statOf(findProgram(bin) ?? '')
  if (!program) return
  const kept = join(cacheDir(), `codex-${program.ino}-${Math.round(program.mtimeMs)}`)
  if (statOf(kept)) return copyDatabases(kept, home)
  // With no input, its server opens the databases and ends, and calls no model.
  if ((await ask(['app-server'], env)).exitCode === 0) keepDatabases(home, kept)
}
