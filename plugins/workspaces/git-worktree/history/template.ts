// Makes the repository from which every private one is copied: the user's history, less what is hidden, with objects
// of its own.

import { cpSync, existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { PrivateHistory } from '../../../../hooks/inventory.ts'
import type { HookContext } from '../../../../hooks/plugin.ts'
import { withScratchDir } from '../../../../lib/core/files/scratch.ts'
import { removeTree } from '../../../../lib/core/files/write.ts'
import { unique } from '../../../../lib/core/lists.ts'
import { shellIn } from '../../../../lib/core/process/git.ts'
import type { Ref } from '../../../../lib/scopes/git-listings.ts'
import { findCommonDir } from '../../../../lib/scopes/repository.ts'
import { findHiddenChanges } from './hidden.ts'
import { type Change, type Commit, createReader, type Reader } from './read.ts'
import { findAffected, importStream, START_REF, WORK_REF } from './rewrite.ts'

const MAX_COMMITS = 100_000

/** Those that decide what a checkout holds, and those that mark a partial clone. */
const SETTINGS = '^(core\\.(autocrlf|eol)|filter\\..*|extensions\\.partialclone|remote\\..*\\.promisor)$'

const shapesCheckout = (key: string) => /^(core|filter)\./.test(key)

interface History {
  refs: Ref[]
  commits: Commit[]
  /** Whether it is only the start commit, cut off from its parents. */
  isCut: boolean
}

async function readHistory(start: string, isPartial: boolean, reader: Reader, ctx: HookContext): Promise<History> {
  const refs = [...(await reader.refs()), { name: START_REF, id: start, commit: start }]
  const commits = isPartial ? [] : await reader.commits(unique(refs.map(({ commit }) => commit)), MAX_COMMITS + 1)
  if (!isPartial && commits.length <= MAX_COMMITS) return { refs, commits, isCut: false }
  const why = isPartial ? 'is a partial clone' : `has more than ${MAX_COMMITS} commits`
  ctx.log.warn(`The repository ${why}, so the runs get its files without their history. --workspace worktree has it.`)
  const only = { id: start, parents: [], changes: await reader.files(start) }
  return { refs: refs.filter(({ commit }) => commit === start), commits: [only], isCut: true }
}

/** What git needs to make the history in a new repository that can still read the user's objects. */
async function planImport({ refs, commits, isCut }: History, start: string, wanted: PrivateHistory, reader: Reader) {
  const hidesSomething = wanted.hiddenPaths.length + wanted.hiddenSkills.length > 0
  if (hidesSomething && !isCut) await reader.fillChanges(commits)
  const hidden = hidesSomething ? await findHiddenChanges(commits, start, wanted, reader) : new Set<Change>()
  const affected = findAffected(commits, hidden)
  const ids = new Set(affected.map(({ id }) => id))
  const moved = refs.filter(({ commit }) => ids.has(commit))
  const objects = await reader.objects(unique([...ids, ...moved.map(({ id }) => id)]))
  return {
    stream: importStream(affected, hidden, moved, objects),
    kept: refs.filter(({ commit }) => !ids.has(commit)).map(({ name, id }) => `create ${name} ${id}\n`),
    roots: commits.filter(({ id, parents }) => parents.length === 0 && !ids.has(id)).map(({ id }) => `${id}\n`),
  }
}

/** Makes the repository in `wanted.cacheDir`, with its HEAD at what `start` has become. */
export function buildTemplate(repo: string, start: string, wanted: PrivateHistory, ctx: HookContext): Promise<void> {
  return withScratchDir(async (scratch) => {
    const commonDir = await findCommonDir(repo)
    const reader = createReader(repo, scratch, ctx.signal)
    const settings = await reader.settings(SETTINGS)
    const isPartial = settings.some(([key, value]) => !shapesCheckout(key) && value !== 'false')
    const history = await readHistory(start, isPartial, reader, ctx)
    const { stream, kept, roots } = await planImport(history, start, wanted, reader)

    const gitDir = join(wanted.cacheDir, '.git')
    const [streamFile, refsFile, objects] = [
      join(scratch, 'stream'),
      join(scratch, 'refs'),
      join(gitDir, 'own-objects'),
    ]
    for (const dir of ['hooks', 'info', 'objects/info', 'own-objects/pack'])
      mkdirSync(join(gitDir, dir), { recursive: true })
    writeFileSync(streamFile, stream, 'latin1')
    writeFileSync(refsFile, kept.join(''), 'latin1')
    writeFileSync(join(gitDir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`)
    if (roots.length > 0 && (history.isCut || existsSync(join(commonDir, 'shallow'))))
      writeFileSync(join(gitDir, 'shallow'), roots.join(''))
    if (existsSync(join(commonDir, 'info/exclude')))
      cpSync(join(commonDir, 'info/exclude'), join(gitDir, 'info/exclude'), { dereference: true })

    const $ = shellIn(wanted.cacheDir, {
      signal: ctx.signal,
      env: { GIT_DEFAULT_HASH: start.length > 40 ? 'sha256' : 'sha1' },
    })
    // No reflog, which would keep the ids of the commits that were made again. No search for deltas, which is slow.
    const git = ['git', '-c', 'core.hooksPath=/dev/null', '-c', 'core.logAllRefUpdates=false']
    await $`${git} init --quiet --template= &&
      ${git} update-ref --stdin < ${refsFile} &&
      ${git} -c core.ignoreCase=false fast-import --quiet --force --date-format=raw-permissive < ${streamFile} &&
      ${git} update-ref --no-deref HEAD ${START_REF} &&
      printf 'delete %s\\n' ${START_REF} ${WORK_REF} | ${git} update-ref --stdin &&
      ${git} pack-refs --all &&
      ${git} pack-objects --quiet --all --window=0 --delta-base-offset ${join(objects, 'pack/pack')}`
    for (const [key, value] of settings.filter(([key]) => shapesCheckout(key))) await $`git config ${key} ${value}`
    removeTree(join(gitDir, 'objects'))
    renameSync(objects, join(gitDir, 'objects'))
  })
}
