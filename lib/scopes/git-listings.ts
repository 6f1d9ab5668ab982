// Lists a commit's files and a repository's refs. The caller runs git, and so chooses how its output is decoded.

import { BRANCH_PREFIX } from './scope.ts'

/** Runs git with these arguments, and gives what it printed. */
type ReadGit = (args: string[]) => Promise<string>

export interface CommittedFile {
  /** From the repository's root. */
  path: string
  mode: string
  /** The id of its content. */
  blob: string
}

export interface Ref {
  name: string
  /** What it points at: a commit, or an annotated tag. */
  id: string
  commit: string
}

export async function listCommittedFiles(commit: string, git: ReadGit): Promise<CommittedFile[]> {
  const entries = (await git(['ls-tree', '-r', '-z', '--full-tree', commit])).split('\0').filter(Boolean)
  return entries.map((entry) => {
    const tab = entry.indexOf('\t')
    const [mode = '', , blob = ''] = entry.slice(0, tab).split(' ')
    return { path: entry.slice(tab + 1), mode, blob }
  })
}

/**
 * The refs that a private repository has: the branches, remote branches and tags that lead to commits. Not the stash,
 * which is the user's own business, nor the branches of scopes.
 */
export async function listRefs(git: ReadGit): Promise<Ref[]> {
  const format = '--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype) %(symref)'
  const lines = (await git(['for-each-ref', format, 'refs/heads', 'refs/remotes', 'refs/tags'])).split('\n')
  return lines.flatMap((line) => {
    const [name = '', id = '', type, tagged, taggedType, symbolic] = line.split(' ')
    const isWanted = (taggedType || type) === 'commit' && !symbolic && !name.startsWith(`refs/heads/${BRANCH_PREFIX}`)
    return isWanted ? [{ name, id, commit: tagged || id }] : []
  })
}
