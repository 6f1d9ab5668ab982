// Reads a repository's refs, commits and changes. Paths and messages are bytes to git, so they are read as Latin-1,
// which gives back the same bytes.

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { entriesOf, shellIn } from '../../../../lib/core/process/git.ts'
import { listCommittedFiles, listRefs } from '../../../../lib/scopes/git-listings.ts'

export interface Change {
  path: string
  /** Zeros, both, where the file is deleted. */
  mode: string
  blob: string
  /** The path that the file had before this commit, if git takes it for renamed. */
  renamedFrom?: string
}

export interface Commit {
  id: string
  parents: string[]
  /** Against its first parent. */
  changes: Change[]
}

export const DELETED = '000000'

export const asBytes = (text: string) => Buffer.from(text).toString('latin1')

/** `scratch` is a folder for the input and output of git. */
export function createReader(repo: string, scratch: string, signal: AbortSignal) {
  // A replaced commit is not what a copy of the objects would hold.
  const $ = shellIn(repo, { signal, env: { GIT_NO_REPLACE_OBJECTS: '1' } })

  async function git(args: string[], lines: string[] = []): Promise<string> {
    const [input, output] = [join(scratch, 'input'), join(scratch, 'output')]
    writeFileSync(input, lines.map((line) => `${line}\n`).join(''))
    await $`git ${args} < ${input} > ${output}`
    return readFileSync(output, 'latin1')
  }

  return {
    async settings(pattern: string): Promise<[key: string, value: string][]> {
      const found = await shellIn(repo, { nothrow: true })`git config --local -z --get-regexp ${pattern}`
      return entriesOf(found).map((entry) => [entry.split('\n')[0] ?? '', entry.split('\n')[1] ?? 'true'])
    },

    refs: () => listRefs(git),

    /** Children come before their parents. The changes are not filled in. */
    async commits(tips: string[], most: number): Promise<Commit[]> {
      const listed = await git(['rev-list', '--topo-order', '--parents', `--max-count=${most}`, '--stdin'], tips)
      return listed
        .trim()
        .split('\n')
        .map((line) => {
          const [id = '', ...parents] = line.split(' ')
          return { id, parents, changes: [] }
        })
    },

    async fillChanges(commits: Commit[]): Promise<void> {
      const pairs = commits.map(({ id, parents }) => [id, ...parents.slice(0, 1)].join(' '))
      const flags = ['--stdin', '--root', '-r', '-z', '-M', '--no-abbrev', '--ignore-submodules=none']
      const fields = (await git(['diff-tree', ...flags], pairs)).split('\0').values()
      const byId = new Map(commits.map((commit) => [commit.id, commit.changes]))
      const take = () => fields.next().value ?? ''
      let changes: Change[] | undefined
      for (const field of fields) {
        if (!field.startsWith(':')) {
          changes = byId.get(field)
          continue
        }
        const [, mode = '', , blob = '', status = ''] = field.split(' ')
        const renamedFrom = status.startsWith('R') ? take() : undefined
        if (renamedFrom !== undefined) changes?.push({ path: renamedFrom, mode: DELETED, blob: '' })
        changes?.push({ path: take(), mode, blob, renamedFrom })
      }
    },

    /** Every file of a commit, as if it had no parent. */
    files: (commit: string): Promise<Change[]> => listCommittedFiles(commit, git),

    /** The content of each object, by id. */
    async objects(ids: string[]): Promise<Map<string, string>> {
      const contents = new Map<string, string>()
      const output = ids.length > 0 ? await git(['cat-file', '--batch'], ids) : ''
      for (let at = 0; at < output.length; ) {
        const start = output.indexOf('\n', at) + 1
        const [id = '', , size] = output.slice(at, start - 1).split(' ')
        // A submodule's commit is "missing", and has no content.
        at = size === undefined ? start : start + Number(size) + 1
        contents.set(id, output.slice(start, at - 1))
      }
      return contents
    },
  }
}

export type Reader = ReturnType<typeof createReader>
