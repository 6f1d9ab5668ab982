// A worker keeps its copies of repositories and jobs in one folder, so that the next one can clear up after a kill.

import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { messageOf } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { ignoreFolder, removeLargeTree } from '../core/files/write.ts'
import { withLock } from '../core/store/lock.ts'

const whileOwning = <T>(dir: string, work: () => Promise<T>) =>
  withLock(`${dir}.lock`, { subject: `The folder ${dir}`, waitMs: 0 }, work)

/** A new private folder in `parent`. */
export const makeFolderIn = (parent: string) => mkdtempSync(join(parent, 'work-'))

/** Runs `work` with a folder of its own, after removing those of this machine's workers that were killed. */
export async function withWorkerFolder<T>(id: string, ctx: Context, work: (dir: string) => Promise<T>): Promise<T> {
  const all = realPath(join(ctx.config.scopes.dir, '.workers', hostname()))
  mkdirSync(all, { recursive: true, mode: 0o700 })
  ignoreFolder(all)
  for (const entry of readdirSync(all, { withFileTypes: true }).filter((one) => one.isDirectory())) {
    const other = join(all, entry.name)
    await whileOwning(other, () => removeLargeTree(other)).catch((error) => ctx.log.debug(messageOf(error)))
  }
  const dir = join(all, id)
  return whileOwning(dir, () => {
    mkdirSync(dir)
    return work(dir).finally(() => removeLargeTree(dir))
  })
}
