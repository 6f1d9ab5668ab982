import { join } from 'node:path'
import { tryGit } from '../core/process/git.ts'
import { BRANCH_PREFIX } from '../scopes/scope.ts'
import type { Source } from '../scopes/setup.ts'

const listed = async ({ repo, ref }: Source, args: string[], separator: string) =>
  ref === 'HEAD' ? [] : (await tryGit(repo, args)).stdout.split(separator).filter(Boolean)

/** The branches, tags and stash, which every run's worktree shares with the others. */
export async function sharedRefs(source: Source): Promise<string[]> {
  const refs = await listed(
    source,
    ['for-each-ref', '--format=%(refname:short)', 'refs/heads', 'refs/tags', 'refs/stash'],
    '\n',
  )
  return refs.filter((ref) => !ref.startsWith(BRANCH_PREFIX))
}

/** The `evals` folders of the skill's committed copies, wherever they are. */
export async function committedRubrics(source: Source, names: string[]): Promise<string[]> {
  const files = await listed(source, ['ls-files', '-z', '--', ':(glob)**/evals/**'], '\0')
  const folders = files.flatMap((file) =>
    names.flatMap((name) => {
      const at = `/${file}`.indexOf(`/${name}/evals/`)
      return at < 0 ? [] : join(source.repo, file.slice(0, at), name, 'evals')
    }),
  )
  return [...new Set(folders)]
}
