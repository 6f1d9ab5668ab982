// Gives a run a repository of its own, which shares nothing that git writes with the user's or with another run's.

import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { PrivateHistory, Worktree } from '../../../hooks/inventory.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { codeOf, messageOf, UserError } from '../../../lib/core/errors.ts'
import { remember } from '../../../lib/core/lookups.ts'
import { shellIn } from '../../../lib/core/process/git.ts'
import { perCommand } from '../../../lib/core/surroundings.ts'
import { findCommonDir } from '../../../lib/scopes/repository.ts'
import { buildTemplate } from './history/template.ts'

const templates = perCommand(() => new Map<string, Promise<void>>())

function explain(error: unknown): never {
  if (codeOf(error) !== 'git.failed') throw error
  // Without our own long command line, which comes first.
  const message = messageOf(error)
  const said = message.slice(message.indexOf(': ', message.indexOf(' failed in ')) + 2)
  throw new UserError('git.failed', `A private repository could not be made for the runs: ${said}`, {
    hint: 'Check the repository with `git fsck`. With --workspace worktree, runs share it in place of a copy.',
    cause: error,
  })
}

export async function addPrivateRepository(
  { repo, path, branch }: Worktree,
  commit: string,
  history: PrivateHistory,
  ctx: HookContext,
): Promise<void> {
  const { cacheDir } = history
  await remember(templates(), cacheDir, () => buildTemplate(repo, commit, history, ctx).catch(explain))
  const [shared, own] = [join(cacheDir, '.git/objects'), join(path, '.git/objects')]
  cpSync(join(cacheDir, '.git'), join(path, '.git'), { recursive: true, filter: (source) => source !== shared })
  // git reads these objects, and never writes there.
  mkdirSync(join(own, 'info'), { recursive: true })
  writeFileSync(join(own, 'info/alternates'), `${shared}\n`)
  const settings = ['core.hooksPath=/dev/null', `lfs.storage=${join(await findCommonDir(repo), 'lfs')}`]
  await shellIn(path, {
    signal: ctx.signal,
  })`git ${settings.flatMap((setting) => ['-c', setting])} checkout --quiet --force --no-recurse-submodules -B ${branch}`.catch(
    explain,
  )
}
