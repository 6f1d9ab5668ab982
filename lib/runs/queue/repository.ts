// Packs a repository for workers that have no checkout: the start commit and, where that is possible, its history.

import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import { unique } from '../../core/lists.ts'
import { entriesOf, shellIn } from '../../core/process/git.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { plural, sampleOf } from '../../core/text/text.ts'
import { listCommittedFiles, listRefs } from '../../scopes/git-listings.ts'
import { findCommonDir } from '../../scopes/repository.ts'
import type { Source } from '../../scopes/setup.ts'
import type { ContentStore } from '../content.ts'
import { isRepository } from '../source.ts'
import type { SentRepository } from './message-schema.ts'
import { holdsSecret, secretError } from './screen.ts'

/** For a repository before it is compressed, and for the other files of one job. Each byte is searched for secrets. */
const MAX_MEGABYTES = 250
const MAX_COMMITS = 100_000

export const isTooLarge = (bytes: number) => bytes > MAX_MEGABYTES * 2 ** 20

export const tooLargeError = (what: string, bytes: number, remedy: string) =>
  new UserError(
    'queue.too-large',
    `${what} take ${Math.ceil(bytes / 2 ** 20)} MB, and a queue sends ${MAX_MEGABYTES}`,
    {
      hint: `${remedy}, or run without --queue.`,
    },
  )

export interface PackedRepository {
  repository: SentRepository
  /** What the runs will lack. */
  notes: string[]
}

interface GitObject {
  id: string
  type: string
  size: number
  /** One of the paths that a file has had. */
  path: string
}

const sizeOf = (objects: GitObject[]) => objects.reduce((sum, { size }) => sum + size, 0)
const readIfThere = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '')

function createGit(repo: string, scratch: string, ctx: Context) {
  // A replaced commit is not what a copy of the objects would hold.
  const $ = shellIn(repo, { signal: ctx.signal, env: { GIT_NO_REPLACE_OBJECTS: '1' } })
  const [input, output] = [join(scratch, 'input'), join(scratch, 'output')]

  /** Gives the file that holds the output, until the next call. */
  async function run(args: string[], lines: string[] = []): Promise<string> {
    writeFileSync(input, lines.map((line) => `${line}\n`).join(''))
    await $`git ${args} < ${input} > ${output}`
    return output
  }
  const read = async (args: string[], lines?: string[]) => readFileSync(await run(args, lines), 'utf8')
  const list = async (args: string[], lines?: string[]) => (await read(args, lines)).split('\n').filter(Boolean)

  return {
    run,
    read,
    list,
    settings: async (pattern: string) =>
      entriesOf(await shellIn(repo, { nothrow: true })`git config --local -z --get-regexp ${pattern}`),
    async objects(tips: string[], ...flags: string[]): Promise<GitObject[]> {
      const named = await list(['rev-list', '--objects', ...flags, '--stdin'], tips)
      const described = await list(
        ['cat-file', '--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)'],
        named,
      )
      return described.map((line) => {
        const [id = '', type = '', size, ...path] = line.split(' ')
        return { id, type, size: Number(size), path: path.join(' ') }
      })
    },
  }
}

type Git = ReturnType<typeof createGit>

/** Names the objects that hold a secret, in a file or in a commit's or a tag's message, and Git LFS's pointers. */
async function search(objects: GitObject[], git: Git, ctx: Context) {
  const found = { secrets: [] as string[], pointers: [] as string[] }
  const wanted = objects.filter(({ type }) => type !== 'tree')
  const ids = wanted.map(({ id }) => id)
  const file = await open(await git.run(['cat-file', '--batch=-'], ids))
  try {
    let position = 0
    for (const { id, type, size, path } of wanted) {
      ctx.signal.throwIfAborted()
      // Each object stands between the line "-" and a line break.
      const { buffer } = await file.read(Buffer.alloc(size), 0, size, position + 2)
      position += size + 3
      const name = type === 'blob' ? path : `the ${type} ${id.slice(0, 10)}`
      if (holdsSecret(name, buffer, ctx)) found.secrets.push(name)
      if (buffer.toString('latin1', 0, 24) === 'version https://git-lfs.') found.pointers.push(path)
    }
  } finally {
    await file.close()
  }
  return found
}

/** All the objects of the history, or why they cannot be sent. `searched` are known to hold no secret. */
async function findHistory(tips: string[], searched: GitObject[], git: Git, ctx: Context) {
  const partial = await git.settings('^(extensions\\.partialclone|remote\\..*\\.promisor)$')
  if (partial.some((setting) => !setting.endsWith('\nfalse'))) return 'it is a partial clone'
  const [commits] = await git.list(['rev-list', '--count', `--max-count=${MAX_COMMITS + 1}`, '--stdin'], tips)
  if (Number(commits) > MAX_COMMITS) return `it has more than ${MAX_COMMITS} commits`
  const objects = await git.objects(tips)
  if (isTooLarge(sizeOf(objects))) return `that takes more than ${MAX_MEGABYTES} MB`
  const known = new Set(searched.map(({ id }) => id))
  const { secrets } = await search(
    objects.filter(({ id }) => !known.has(id)),
    git,
    ctx,
  )
  return secrets.length > 0 ? `that seems to hold a secret (${sampleOf(unique(secrets))})` : objects
}

/** Searches the start commit. Its files are taken by path, since one content may stand under two names. */
async function checkStart(commit: string, objects: GitObject[], git: Git, ctx: Context): Promise<string[]> {
  if (isTooLarge(sizeOf(objects)))
    throw tooLargeError("The repository's files", sizeOf(objects), 'Name a smaller repository with --dir')
  const byId = new Map(objects.map((object) => [object.id, object]))
  // A submodule has no object here.
  const files = (await listCommittedFiles(commit, git.read)).flatMap(({ blob, path }) => {
    const object = byId.get(blob)
    return object?.type === 'blob' ? [{ ...object, path }] : []
  })
  const { secrets, pointers } = await search([...objects.filter(({ type }) => type === 'commit'), ...files], git, ctx)
  if (secrets.length > 0) throw secretError("the repository's committed files", secrets)
  const filters = unique((await git.settings('^filter\\.')).map((setting) => setting.split('.')[1] ?? ''))
  const others = filters.filter((name) => name !== 'lfs')
  return [
    ...(pointers.length > 0
      ? [`had only Git LFS's pointers for ${plural(pointers.length, 'file')}: ${sampleOf(pointers)}`]
      : []),
    ...(others.length > 0 ? [`had a checkout without this clone's git filters: ${sampleOf(others)}`] : []),
  ]
}

export async function packRepository(source: Source, content: ContentStore, ctx: Context): Promise<PackedRepository> {
  const { repo, ref: commit } = source
  if (!isRepository(source)) {
    throw new UserError('repo.not-git', `${repo} is no git repository, so it cannot be sent to workers`, {
      hint: 'Name one with --dir, or run without --queue.',
    })
  }
  await secretsOf(ctx).learnFolder(repo)
  return withScratchDir(async (scratch) => {
    const git = createGit(repo, scratch, ctx)
    const commonDir = await findCommonDir(repo)
    const atStart = await git.objects([commit], '--no-walk')
    const notes = await checkStart(commit, atStart, git, ctx)
    const refs = (await listRefs(git.read)).map(({ name, id }) => ({ name, id }))
    const history = await findHistory([commit, ...refs.map(({ id }) => id)], atStart, git, ctx)
    const isCut = typeof history === 'string'
    if (isCut) notes.push(`had the repository's files without its history, since ${history}`)

    const objects = isCut ? atStart : history
    const ids = new Set(objects.map(({ id }) => id))
    const named = objects.map(({ id, path }) => `${id} ${path}`)
    const pack = await git.run(['pack-objects', '--quiet', '--stdout', '--delta-base-offset'], named)
    ctx.log.debug(`The repository is sent as ${statSync(pack).size} bytes.`)
    const repository = {
      pack: await content.put(pack),
      commit,
      refs: refs.filter(({ id }) => ids.has(id)),
      shallow: isCut
        ? [commit]
        : readIfThere(join(commonDir, 'shallow'))
            .split('\n')
            .filter((id) => ids.has(id)),
      exclude: readIfThere(join(commonDir, 'info/exclude')),
    }
    return { repository, notes }
  })
}
