// Records what an agent changed in its worktree, and makes the same changes again.

import { chmodSync, existsSync, lstatSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { AgentRequest, HookContext, Secrets } from '../../../hooks/index.ts'
import { tempOf } from '../options.ts'

interface MaskedFile {
  base64: string
  executable: boolean
}

export interface Changes {
  /** A git patch, in base64. */
  patch: string
  /** The files whose part of the patch would show a secret: each whole and masked, or null if deleted. */
  masked_files?: Record<string, MaskedFile | null>
}

/** Through an index of its own, which leaves the agent's alone. */
const SNAPSHOT =
  'dir=$(mktemp -d); trap \'rm -rf "$dir"\' EXIT; export GIT_INDEX_FILE="$dir/index"; git add --all && git write-tree'

/** The variables under which git keeps the snapshots. A run that starts in an empty folder has no repository for them. */
export type SnapshotStore = Record<string, string>

export const chooseStore = ({ cwd, home }: AgentRequest): SnapshotStore =>
  home === undefined || existsSync(join(cwd, '.git')) ? {} : { GIT_DIR: join(home, '.snapshots'), GIT_WORK_TREE: cwd }

/** The id of a git tree that holds the worktree as it is now. */
export async function takeSnapshot(
  { access, cwd, purpose }: AgentRequest,
  env: SnapshotStore,
  { exec }: HookContext,
): Promise<string | undefined> {
  // Nothing looks at what a trigger run has changed.
  if (access !== 'full' || purpose === 'trigger') return undefined
  const { exitCode, stdout } = await exec(env.GIT_DIR ? `git init --quiet; ${SNAPSHOT}` : SNAPSHOT, { cwd, env })
  return exitCode === 0 ? stdout.trim() : undefined
}

const NO_CONTENT = Buffer.alloc(0)

function readIfFile(file: string): Buffer | undefined {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined
}

function readMasked(cwd: string, path: string, secrets: Secrets): MaskedFile | null {
  const content = readIfFile(join(cwd, path))
  if (!content) return null
  // A binary file stays binary, so that a grader is told the same of it as when it was recorded.
  const standIn = content.includes(0) ? '[masked-secret]\0' : '[masked-secret]\n'
  return {
    base64: Buffer.from(secrets.maskFile(path, content) ?? standIn).toString('base64'),
    executable: (lstatSync(join(cwd, path)).mode & 0o100) !== 0,
  }
}

/** The changes between two snapshots, with no secret in them. */
export async function recordChanges(
  before: string,
  after: string,
  place: { cwd: string; env: SnapshotStore },
  ctx: HookContext,
): Promise<Changes> {
  const { cwd } = place
  const secrets = await ctx.secrets()
  const diff = `git diff-tree -r ${before} ${after}`
  const excluding = (paths: string[]) => paths.map((path) => `':(exclude,literal)${path.replaceAll("'", "'\\''")}'`)
  async function patchWithout(paths: string[]): Promise<Buffer> {
    const { stdout } = await ctx.exec(`${diff} -p --binary -- ${excluding(paths).join(' ')} | base64`, place)
    return Buffer.from(stdout, 'base64')
  }
  const holdsSecret = (path: string, content: Buffer = NO_CONTENT) => secrets.maskFile(path, content) !== content

  const changed = (await ctx.exec(`${diff} --relative --name-only -z`, place)).stdout.split('\0').filter(Boolean)
  let masked = changed.filter((path) => holdsSecret(path, readIfFile(join(cwd, path))))
  let patch = await patchWithout(masked)
  // A line that the agent removed is in the patch, and in no file.
  if (holdsSecret('', patch)) {
    masked = changed.filter((path) => !lstatSync(join(cwd, path), { throwIfNoEntry: false })?.isSymbolicLink())
    patch = await patchWithout(masked)
  }
  const copies = Object.fromEntries(masked.map((path) => [path, readMasked(cwd, path, secrets)]))
  return { patch: patch.toString('base64'), ...(masked.length > 0 && { masked_files: copies }) }
}

/** Makes the changes of the recording `file` in a worktree. */
export async function applyChanges(changes: Changes, file: string, cwd: string, ctx: HookContext): Promise<void> {
  const dir = mkdtempSync(join(tempOf(ctx), 'replay-'))
  const scratch = join(dir, 'content')
  try {
    if (changes.patch) {
      writeFileSync(scratch, Buffer.from(changes.patch, 'base64'))
      const { exitCode, stderr } = await ctx.exec('git apply --whitespace=nowarn "$PATCH"', {
        cwd,
        // With no ceiling, git could find a repository above an empty start, and apply nothing.
        env: { PATCH: scratch, GIT_CEILING_DIRECTORIES: dirname(cwd) },
        allowRead: [scratch],
      })
      if (exitCode !== 0)
        throw new Error(`the changes in ${file} no longer apply, so record it again: ${stderr.trim()}`)
    }
    const copies = Object.entries(changes.masked_files ?? {})
    for (const [path, content] of copies) {
      writeFileSync(scratch, Buffer.from(content?.base64 ?? '', 'base64'))
      chmodSync(scratch, content?.executable ? 0o755 : 0o644)
      // A file to delete is copied too, which makes sure that no link on its way leads out of the worktree.
      await ctx.copyInto(cwd, path, scratch)
      if (content === null) rmSync(join(cwd, path))
    }
    if (copies.length > 0)
      ctx.log.warn(
        `A recording holds no secret, so these are replayed masked: ${copies.map(([path]) => path).join(', ')}`,
      )
  } finally {
    rmSync(dir, { recursive: true })
  }
}
