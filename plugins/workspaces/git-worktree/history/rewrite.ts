// Writes the input for `git fast-import` that makes a history again without its hidden changes. A commit that holds
// none, and descends from none, is not made again and keeps its id.

import type { Ref } from '../../../../lib/scopes/git-listings.ts'
import { type Change, type Commit, DELETED } from './read.ts'

/** Commits must be made on some ref. This one is deleted afterwards. */
export const WORK_REF = 'refs/rewriting'

/** The ref that stands for the start commit until it is deleted too. */
export const START_REF = 'refs/start'

/** The commits that must be made again, parents first. */
export function findAffected(commits: Commit[], hidden: Set<Change>): Commit[] {
  const affected = new Map<string, Commit>()
  for (const commit of commits.toReversed()) {
    const { id, parents, changes } = commit
    const holdsHidden = changes.some((change) => hidden.has(change))
    if (holdsHidden || parents.some((parent) => affected.has(parent))) affected.set(id, commit)
  }
  return [...affected.values()]
}

const quote = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`

/** The wanted headers of a commit or a tag, and its message without a signature, which would no longer hold. */
function readObject(object: string, wanted: string[]): { headers: string[]; data: string } {
  const end = object.includes('\n\n') ? object.indexOf('\n\n') : object.length
  const lines = object.slice(0, end).split('\n')
  const message = object.slice(end + 2).replace(/^-----BEGIN (PGP|SSH) SIGNATURE-----\n.*/ms, '')
  return {
    headers: wanted.flatMap((key) => lines.find((line) => line.startsWith(`${key} `)) ?? []),
    data: `data ${message.length}\n${message}`,
  }
}

/** `objects` holds the affected commits and their tags, and `refs` are those that lead to an affected commit. */
export function importStream(
  affected: Commit[],
  hidden: Set<Change>,
  refs: Ref[],
  objects: Map<string, string>,
): string {
  const marks = new Map(affected.map(({ id }, at) => [id, `:${at + 1}`]))
  const nameOf = (id: string) => marks.get(id) ?? id
  const isGone = (change: Change) => change.mode === DELETED || hidden.has(change)

  const commits = affected.flatMap(({ id, parents, changes }) => {
    const { headers, data } = readObject(objects.get(id) ?? '', ['author', 'committer', 'encoding'])
    return [
      ...(parents.length === 0 ? [`reset ${WORK_REF}`] : []),
      `commit ${WORK_REF}`,
      `mark ${nameOf(id)}`,
      ...headers,
      data,
      ...parents.map((parent, at) => `${at === 0 ? 'from' : 'merge'} ${nameOf(parent)}`),
      // Deletions first, since a folder may take the place of a file.
      ...changes.filter(isGone).map(({ path }) => `D ${quote(path)}`),
      ...changes.filter((change) => !isGone(change)).map(({ mode, blob, path }) => `M ${mode} ${blob} ${quote(path)}`),
      '',
    ]
  })
  const pointers = refs.flatMap(({ name, id, commit }) => {
    if (id === commit || !name.startsWith('refs/tags/')) return [`reset ${name}`, `from ${nameOf(commit)}`, '']
    const { headers, data } = readObject(objects.get(id) ?? '', ['tagger'])
    return [`tag ${name.slice('refs/tags/'.length)}`, `from ${nameOf(commit)}`, ...headers, data]
  })
  return [...commits, ...pointers].map((line) => `${line}\n`).join('')
}
