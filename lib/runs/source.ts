// The repository that runs start from.

import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { codeOf } from '../core/errors.ts'
import { expandPath } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { BRANCH_PREFIX } from '../scopes/scope.ts'
import { findSource, type Source } from '../scopes/setup.ts'
import { gitCanProvide, onlyGitProvides } from '../scopes/worktree.ts'

/** So that the user's own identity, signing and hooks play no part in the first commit of an empty repository. */
const COMMIT_SETTINGS = [
  'user.name=Developer',
  'user.email=developer@example.com',
  'commit.gpgSign=false',
  'core.hooksPath=/dev/null',
].flatMap((setting) => ['-c', setting])

/** A plugin may make worktrees from a plain folder, which has no commit to name. */
export const isRepository = ({ ref }: Source) => ref !== 'HEAD'

/** `null` where there is no repository, and runs get an empty one. */
export async function chooseSource(dir: string | undefined, ctx: Context): Promise<Source | null> {
  const needsGit = onlyGitProvides(ctx) || (dir === undefined && gitCanProvide(ctx))
  return findSource(expandPath(dir ?? '.', ctx.cwd), needsGit).catch((error: unknown) => {
    if (dir === undefined && codeOf(error) === 'repo.not-git') return null
    throw error
  })
}

/** Runs `work` on the source or, where there is none, on an empty repository. */
export async function withSource<T>(source: Source | null, work: (source: Source) => Promise<T>): Promise<T> {
  if (source) return work(source)
  return withScratchDir(async (repo) => {
    const { stdout } = await shellIn(repo)`git init --quiet &&
      git ${COMMIT_SETTINGS} commit --quiet --allow-empty -m Start && git rev-parse HEAD`
    return work({ repo, ref: stdout.trim() })
  })
}

/** The branches, tags and stash, which every run's worktree shares with the others. */
export async function listSharedRefs(source: Source): Promise<string[]> {
  if (!isRepository(source)) return []
  const $ = shellIn(source.repo, { nothrow: true })
  const { stdout } = await $`git for-each-ref ${'--format=%(refname:short)'} refs/heads refs/tags refs/stash`
  return stdout.split('\n').filter((ref) => ref !== '' && !ref.startsWith(BRANCH_PREFIX))
}

/** The `evals` folders of the skill's committed copies, wherever they are. */
export async function findCommittedRubrics(source: Source, names: string[]): Promise<string[]> {
  if (!isRepository(source)) return []
  const $ = shellIn(source.repo, { nothrow: true })
  const files = entriesOf(await $`git ls-files -z -- ${':(glob)**/evals/**'}`)
  return files.flatMap((file) =>
    names.flatMap((name) => {
      const at = `/${file}`.indexOf(`/${name}/evals/`)
      return at < 0 ? [] : join(source.repo, file.slice(0, at), name, 'evals')
    }),
  )
}
