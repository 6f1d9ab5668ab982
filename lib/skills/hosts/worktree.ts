import { basename, dirname, join, resolve } from 'node:path'
import { ancestors, statOf } from '../../core/files/paths.ts'
import { readTextFile } from '../../core/text/decode.ts'
import type { Root, Search, Where } from './host.ts'

/** The main checkout, if `top` is a linked worktree. A submodule's git folder has no `commondir`. */
function findMainCheckout(top: string): string | undefined {
  try {
    const gitDir = resolve(top, readTextFile(join(top, '.git')).replace('gitdir:', '').trim())
    const common = resolve(gitDir, readTextFile(join(gitDir, 'commondir')).trim())
    return basename(common) === '.git' ? dirname(common) : undefined
  } catch {
    // In the main checkout itself, .git is a folder.
    return undefined
  }
}

/** In a git worktree that has no `folder` at its top, that of the main checkout. */
export function mainCheckoutRoots({ cwd }: Where, folder: string, differences?: Partial<Search>): Root[] {
  const top = ancestors(cwd).find((dir) => statOf(join(dir, '.git')))
  const main = top && !statOf(join(top, folder)) ? findMainCheckout(top) : undefined
  return main ? [['project', join(main, folder), differences]] : []
}
