import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { UserError } from '../core/errors.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { perCommand, warnOnce } from '../core/surroundings.ts'
import { plural, sampleOf } from '../core/text/text.ts'
import { isExcluded } from '../skills/read/bundle.ts'

export interface Repository {
  root: string
  /** The git folder that all its worktrees share. */
  commonDir: string
  /** Absent before the first commit. */
  head?: string
}

/** Each git call costs a fifth of Node's start, and a repository's folders do not move during a command. */
const commonDirs = perCommand(() => new Map<string, string>())

export function checkFolder(dir: string): void {
  if (statOf(dir)?.isDirectory()) return
  throw new UserError('repo.missing', `${dir} is not a folder`, { hint: 'Give --dir the path of a git repository.' })
}

/** The checkout that `dir` is in. */
export async function openRepository(dir: string): Promise<Repository> {
  checkFolder(dir)
  const $ = shellIn(dir, { nothrow: true })
  const { stdout, stderr } = await $`git rev-parse --show-toplevel --git-common-dir --verify --quiet HEAD`
  const [root, common, head] = stdout.split('\n')
  if (!root || !common) {
    const plain = /not a git repository/i.test(stderr)
    throw new UserError('repo.not-git', plain ? `${dir} is not in a git repository` : `${dir}: ${stderr.trim()}`, {
      hint: 'Run the command in a git checkout, or name one with --dir.',
    })
  }
  const commonDir = resolve(realPath(dir), common)
  commonDirs().set(root, commonDir)
  return { root, commonDir, head: head || undefined }
}

export const findCommonDir = async (root: string) => commonDirs().get(root) ?? (await openRepository(root)).commonDir

export function requireCommit({ root, head }: Repository): string {
  if (head) return head
  throw new UserError('repo.no-commits', `${root} has no commits, so it cannot have a worktree`, {
    hint: 'Commit something first; `git commit --allow-empty -m start` will do.',
  })
}

/** The id of the commit that a branch, a tag or another revision names; `undefined` if there is none. */
export async function findCommit(root: string, ref: string): Promise<string | undefined> {
  // git would take a ref that starts with a dash for an option.
  const revision = `${ref.replace(/^-/, ' ')}^{commit}`
  const { stdout } = await shellIn(root, { nothrow: true })`git rev-parse --verify --quiet ${revision}`
  return stdout.trim() || undefined
}

/** What a worktree of this checkout will lack. The agent gets the `given` paths by another way. */
export async function findUncommittedWarnings(root: string, given: string[]): Promise<string[]> {
  const inside = given.map(realPath).filter((path) => path !== root && isInside(root, path))
  const excluded = inside.map((path) => `:(exclude,literal)${relative(root, path)}`)
  const $ = shellIn(root, { nothrow: true })
  const status =
    await $`git --no-optional-locks status --porcelain -z --no-renames --untracked-files=normal -- . ${excluded}`
  const paths = entriesOf(status).map((entry) => entry.slice(3))
  const notes: string[] = []
  if (paths.length > 0) {
    notes.push(
      `${root} has ${plural(paths.length, 'uncommitted change')} that the run will not see: ${sampleOf(paths)}`,
    )
  }
  if (existsSync(join(root, '.gitmodules'))) {
    notes.push(
      'Submodules are empty in a new worktree. The worktreeSetup plugin can run `git submodule update --init`.',
    )
  }
  return notes
}

/** The real paths in `dir` that git ignores, with a warning. None if it is in no repository, or is ignored whole. */
export async function listIgnored(dir: string): Promise<string[]> {
  const $ = shellIn(dir, { nothrow: true })
  const listed = entriesOf(await $`git ls-files -z --others --ignored --exclude-standard --directory`)
  const paths = listed.includes('./') ? [] : listed.filter((path) => !isExcluded(path))
  // Nobody misses the runs that we stored there.
  const named = paths.filter((path) => !/(^|\/)(runs|triggers|improve)\/($|\d{4}-)/.test(path))
  if (named.length > 0) warnOnce(`The runs will not have what git ignores in ${dir}: ${sampleOf(named)}`)
  return paths.map((path) => resolve(realPath(dir), path))
}
