import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { writablePath } from '../../core/files/links.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { gitEntries, tryGit } from '../../core/process/git.ts'
import { shellWord } from '../../core/process/quote.ts'
import { hasCredentialName } from '../../core/secrets/credential-files.ts'
import { isOnlySettings } from '../../core/secrets/values.ts'
import { excerpt } from '../../core/text/text.ts'
import { originalsOf } from '../kept-copies.ts'
import type { Scenario } from '../plan-schema.ts'
import { hashOf } from '../skill-copy.ts'
import { inputCopyOf } from '../store.ts'
import { readTextUnder } from '../transcript.ts'
import type { Session } from './session.ts'

export const MAX_SAVED_FILES = 500
const MAX_SAVED_BYTES = 50 * 2 ** 20
const UNWATCHED = ['.git', 'node_modules', '__pycache__', '.venv']

type Stamps = Map<string, string>

/** Takes the committed criteria out of a worktree, in a way that `git status` does not show. */
export async function hideRubric(
  worktree: string,
  { plan, source }: Pick<Session, 'source'> & { plan: { rubric_paths: string[] } },
): Promise<void> {
  const committed = plan.rubric_paths
    .filter((path) => path !== source.repo && isInside(source.repo, path))
    .map((path) => relative(source.repo, path))
  const real = committed.map((path) => realPath(join(worktree, path)))
  // A link may lead out of the worktree, to the user's own files.
  const paths = [...new Set(real)].filter((path) => existsSync(path) && isInside(realPath(worktree), path))
  if (paths.length === 0) return
  if (existsSync(join(worktree, '.git'))) {
    const files = await gitEntries(worktree, ['--literal-pathspecs', 'ls-files', '-z', '--', ...paths])
    while (files.length > 0) await tryGit(worktree, ['update-index', '--skip-worktree', '--', ...files.splice(0, 200)])
  }
  for (const path of paths) rmSync(path, { recursive: true, force: true })
}

/** Tells one set of a scenario's input files and set-up from another. */
export function inputsHash({ task }: Scenario, { dir }: Session): string {
  const filesAt = (root: string) =>
    statOf(root)?.isDirectory() ? [...stampTree(root).keys()].sort().map((file) => join(root, file)) : [root]
  const inputFiles = task.inputs.flatMap(({ from }) => {
    const copy = inputCopyOf(dir, from)
    // What is masked in a copy depends on the machine's secrets, and this hash must not.
    const originals = new Map(originalsOf(dir, copy).map(({ path, original }) => [join(copy, path), original]))
    return unique([...filesAt(copy), ...originals.keys()])
      .sort()
      .map((file) => originals.get(file) ?? file)
  })
  const files = [...inputFiles, ...(task.setup_script ? filesAt(task.setup_script) : [])]
  return hashOf(
    task.persona,
    ...files.filter((file) => statOf(file)?.isFile()).map((file) => readFileSync(file)),
  ).slice(0, 12)
}

/** Readies a worktree for a scenario, in the same way for every arm. */
export async function furnish(worktree: string, { id, task }: Scenario, session: Session, ctx: Context): Promise<void> {
  await hideRubric(worktree, session)
  for (const { from, to } of task.inputs) {
    // A case may name its own folder as /data or ../case/data, and neither may lead out of the worktree.
    const name = relative('/', join('/', to))
    const copy = inputCopyOf(session.dir, from)
    const originals = originalsOf(session.dir, copy)
    if (originals[0]?.path !== '') await ctx.copyInto(worktree, name, copy)
    for (const { path, original } of originals) await ctx.copyInto(worktree, join(name, path), original)
  }
  if (!task.setup_script) return
  const { exitCode, stderr } = await ctx.exec(`bash ${shellWord(task.setup_script)}`, { cwd: worktree, env: task.env })
  if (exitCode === 0) return
  throw new UserError(
    'scenario.setup-failed',
    `The set-up script of "${id}" exited with code ${exitCode}: ${excerpt(stderr, 500)}`,
    {
      hint: `Fix ${task.setup_script}.`,
    },
  )
}

/** Every file's size and time. Not git's view: that misses ignored files, and needs a git worktree. */
export function stampTree(root: string, stamps: Stamps = new Map(), prefix = ''): Stamps {
  try {
    for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
      if (UNWATCHED.includes(entry.name)) continue
      const path = prefix + entry.name
      const stats = entry.isDirectory() ? undefined : lstatSync(join(root, path))
      if (stats) stamps.set(path, `${stats.size}:${stats.mtimeMs}:${stats.mode}`)
      else stampTree(root, stamps, `${path}/`)
    }
  } catch {
    // The agent made a folder unreadable, or something of its is still deleting one.
  }
  return stamps
}

function saveFile(from: string, to: string, room: number): number | undefined {
  try {
    const stats = lstatSync(from)
    if (!stats.isFile() || stats.size > room) return undefined
    cpSync(from, to)
    return stats.size
  } catch {
    return undefined
  }
}

/**
 * Lists what has changed since `before`, and copies it to `filesDir`, shallow paths first if there is too much.
 * Credential files are listed and not copied, since a grader is sent what is there.
 */
export function saveChanges(
  worktree: string,
  before: Stamps,
  filesDir: string,
): { files: RunRecord['files']; complete: boolean; credentials: string[] } {
  const after = stampTree(worktree)
  const depth = (path: string) => path.split('/').length
  const changed = [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1))
  const isNewSettings = (path: string) => !before.has(path) && isOnlySettings(readTextUnder(worktree, path) ?? '?')
  const credentials: string[] = []
  let complete = true
  let room = MAX_SAVED_BYTES
  mkdirSync(filesDir, { recursive: true })
  const files = changed.map((path, at) => {
    if (!after.has(path)) return { path, change: 'deleted' as const }
    const file = { path, change: before.has(path) ? ('modified' as const) : ('added' as const) }
    if (hasCredentialName(path) && !isNewSettings(path)) {
      credentials.push(path)
      return file
    }
    const size = at < MAX_SAVED_FILES ? saveFile(join(worktree, path), join(filesDir, path), room) : undefined
    complete &&= size !== undefined
    room -= size ?? 0
    return file
  })
  return { files, complete, credentials }
}

/** Puts a run's saved files into a fresh worktree. */
export function restoreChanges(worktree: string, { files, filesDir }: RunRecord): void {
  for (const { path, change } of files) {
    const target = join(writablePath(worktree, dirname(path)), basename(path))
    rmSync(target, { recursive: true, force: true })
    if (change !== 'deleted') cpSync(join(filesDir, path), target)
  }
}
