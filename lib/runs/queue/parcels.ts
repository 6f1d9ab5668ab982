// Gathers what a job needs on another machine, refuses what may not be sent, and keeps the rest in Redis.

import { randomUUID } from 'node:crypto'
import type { Dirent } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { makeScratchDir } from '../../core/files/scratch.ts'
import { listFiles, TOOL_FOLDERS } from '../../core/files/walk.ts'
import { removeTree } from '../../core/files/write.ts'
import { remember } from '../../core/lookups.ts'
import { warnOnce } from '../../core/surroundings.ts'
import { sampleOf } from '../../core/text/text.ts'
import { type ContentStore, createContentStore, type Listing, putTree } from '../content.ts'
import type { Job, Origin, SentJobType } from '../executor.ts'
import { packagesOn } from '../packages.ts'
import { sum } from '../statistics.ts'
import { hashesIn } from './checks.ts'
import type { Connection } from './connection.ts'
import { INPUTS_KEPT_MS, KEYS } from './keys.ts'
import type { Parcel, SentSettings } from './message-schema.ts'
import { isTooLarge, type PackedRepository, packRepository, tooLargeError } from './repository.ts'
import { holdsSecret, isDeclaredHarmless, refuseSecretText, secretError } from './screen.ts'
import { countPieces, forEachFile, upload } from './transfer.ts'

/** Past these, a script's folder is taken for more than the script's own files. */
const MAX_NEIGHBOURS = 1000
const MAX_NEIGHBOUR_BYTES = 50 * 2 ** 20

/** The hooks that can change what a run does, or its grade. */
const RUN_HOOKS = [
  'worktreeCreate',
  'worktreeReady',
  'promptBuild',
  'claudePrepare',
  'claudeInvoke',
  'processPrepare',
  'personaReply',
  'evalGrade',
] as const

const listPluginsOn = (hooks: readonly (typeof RUN_HOOKS)[number][], { config, bus }: Context) =>
  config.plugins.map(({ name }) => name).filter((name) => hooks.some((hook) => bus.listeners(hook).includes(name)))

const settingsOf = ({ config }: Context): SentSettings => ({
  maxReplies: config.evals.maxReplies,
  models: Object.entries(config.agents ?? {}).flatMap(([agent, { model }]) => (model ? { agent, model } : [])),
})

/** A parcel that is ready to send: its own hash, and every file that it names with the store that has it. */
export interface Packed {
  hash: string
  files: Map<string, ContentStore>
}

/** The files in a script's folder that can be sent with it, and the names of those that cannot. */
async function listNeighbours(script: string, ctx: Context) {
  const dir = dirname(script)
  const left: string[] = []
  const folders: string[] = []
  function choose(folder: string, entries: Dirent[]): Dirent[] {
    const skipped = entries.filter(({ name }) => TOOL_FOLDERS.includes(name))
    folders.push(folder)
    // A script may lie at the top of its own repository. Any other .git is a fixture's.
    left.push(...skipped.map(({ name }) => join(folder, name)).filter((path) => path !== '.git'))
    return entries.filter((entry) => !skipped.includes(entry))
  }
  const found = await listFiles(dir, { choose, onUnreadable: (path) => left.push(path) }, ctx.signal)
  const bytes = sum(found.map(({ path }) => statOf(join(dir, path))?.size ?? 0))
  const fits = found.length <= MAX_NEIGHBOURS && bytes <= MAX_NEIGHBOUR_BYTES
  const listing: Listing = { folders: fits ? folders : [''], files: [{ path: basename(script), file: script }] }
  for (const { path } of found.filter(({ path }) => path !== basename(script))) {
    const file = join(dir, path)
    const isOwnFile = statOf(file)?.isFile() && isInside(realPath(dir), realPath(file))
    if (fits && isOwnFile && !holdsSecret(path, await readFile(file), ctx)) listing.files.push({ path, file })
    else left.push(path)
  }
  return { listing, left }
}

/** One for a command, so that a repository is packed and sent once, however many experiments use it. */
export function createParcels(ctx: Context) {
  const command = randomUUID()
  const dir = makeScratchDir()
  const own = createContentStore(dir)
  const repositories = new Map<string, Promise<PackedRepository>>()
  const scripts = new Map<string, ReturnType<typeof packScript>>()
  const searched = new Map<string, Promise<boolean>>()
  const sending = new Map<string, Promise<void>>()
  const sent = new Set<string>()

  async function packScript(script: string) {
    const { listing, left } = await listNeighbours(script, ctx)
    const notes = left.length > 0 ? [`had a set-up script without these files beside it: ${sampleOf(left)}`] : []
    if (/\.\.[/"')\s]/.test(await readFile(script, 'utf8')))
      notes.push('had a set-up script that names "..", and a worker gets nothing above the folder of the script')
    return { file: basename(script), folder: await putTree(listing, own), notes }
  }

  async function checkFiles<OwnJob extends Job>(
    type: SentJobType<OwnJob, unknown>,
    job: OwnJob,
    content: ContentStore,
  ) {
    const trees = type.shipping.treesOf(job)
    const sizes = await Promise.all(hashesIn(trees.map(({ tree }) => tree)).map((hash) => content.sizeOf(hash)))
    const bytes = sum(sizes)
    if (isTooLarge(bytes))
      throw tooLargeError(`The files of "${job.tasks[0]?.label}"`, bytes, 'Have a set-up command fetch large inputs')
    const withSecrets: string[] = []
    for (const { root, tree } of trees.filter(({ isMasked }) => !isMasked)) {
      for (const { path, hash } of tree.files) {
        const name = join(root, path)
        const search = async () =>
          content.isSecret(hash) ? !isDeclaredHarmless(name, ctx) : holdsSecret(name, await content.read(hash), ctx)
        if (await remember(searched, `${hash} ${name}`, search)) withSecrets.push(name)
      }
    }
    if (withSecrets.length > 0) throw secretError("the skill's files or a scenario's", withSecrets)
  }

  /** Throws if the job may not be sent. Nothing reaches Redis yet. */
  async function pack<OwnJob extends Job>(
    type: SentJobType<OwnJob, unknown>,
    job: OwnJob,
    origin: Origin,
    content: ContentStore,
  ): Promise<Packed> {
    const { shipping } = type
    const source = { repo: origin.repo, ref: job.commit }
    const packed = shipping.needsRepository(job)
      ? await remember(repositories, `${job.commit} ${origin.repo}`, () => packRepository(source, own, ctx))
      : undefined
    refuseSecretText(shipping.textOf(job), ctx)
    await checkFiles(type, job, content)
    const parcel: Parcel = {
      type: type.name,
      job: job as unknown as Parcel['job'],
      repository: packed?.repository ?? null,
      scripts: [],
      notes: [...(packed?.notes ?? [])],
      plugins: listPluginsOn(RUN_HOOKS, ctx),
      graders: listPluginsOn(['evalGrade'], ctx),
      settings: settingsOf(ctx),
    }
    if (packagesOn(origin).length > 0) parcel.notes.push("lacked the skill's node_modules, which a worker does not get")
    for (const name of shipping.scriptsOf(job)) {
      const script = origin.localPaths[name]
      if (!script || !statOf(script)?.isFile()) continue
      const { notes, ...rest } = await remember(scripts, script, () => packScript(script))
      parcel.scripts.push({ name, ...rest })
      parcel.notes.push(...notes)
    }
    for (const note of parcel.notes) warnOnce(`The report will say that runs ${note}.`)

    const hash = await own.putBytes(Buffer.from(JSON.stringify(parcel)))
    const ours = [
      hash,
      ...(packed ? [packed.repository.pack] : []),
      ...hashesIn(parcel.scripts.map(({ folder }) => folder)),
    ]
    const theirs = hashesIn(shipping.treesOf(job).map(({ tree }) => tree))
    const files = new Map<string, ContentStore>()
    for (const one of theirs) files.set(one, content)
    for (const one of ours) files.set(one, own)
    return { hash, files }
  }

  async function sendFile(hash: string, content: ContentStore, connection: Connection): Promise<void> {
    const { redis, askAll } = connection
    const key = KEYS.input(command, hash)
    sent.add(key)
    const [pieces] = await askAll(redis.pipeline().hlen(key).pexpire(key, INPUTS_KEPT_MS))
    if (pieces !== countPieces(await content.sizeOf(hash)))
      await upload(connection, key, await content.read(hash), INPUTS_KEPT_MS)
  }

  return {
    command,
    pack,
    /** Uploads whatever Redis lacks of a parcel, and renews the rest. */
    async send({ files }: Packed, connection: Connection): Promise<void> {
      await forEachFile([...files.keys()], (hash) =>
        remember(sending, hash, () =>
          sendFile(hash, files.get(hash) ?? own, connection).finally(() => sending.delete(hash)),
        ),
      )
    },
    /** What cannot be deleted now will expire. */
    async close(connection: Connection | undefined): Promise<void> {
      removeTree(dir)
      await connection?.askAll(connection.redis.pipeline([...sent].map((key) => ['unlink', key]))).catch(() => {})
    },
  }
}
