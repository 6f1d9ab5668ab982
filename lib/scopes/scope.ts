import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Worktree } from '../../hooks/inventory.ts'
import { type Context, commandLine } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { ignoreFolder, removeTree } from '../core/files/write.ts'
import { isLocked, withLock } from '../core/store/lock.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { type ScopeRecord, scopeFormat } from './scope-schema.ts'

export const BRANCH_PREFIX = 'skill-writer/'

const RECORD_FILE = 'scope.json'
const HISTORY_FILE = 'history.jsonl'

/** Where a scope's parts are. All of it follows from the name. */
export interface Place {
  name: string
  dir: string
  worktree: string
  history: string
  transcript: string
  branch: string
}

export interface Scope extends Place {
  record: ScopeRecord
}

export function placeOf(name: string, ctx: Context): Place {
  const dir = join(ctx.config.scopes.dir, name)
  return {
    name,
    dir,
    worktree: join(dir, 'worktree'),
    history: join(dir, HISTORY_FILE),
    transcript: join(dir, 'transcript.jsonl'),
    branch: BRANCH_PREFIX + name,
  }
}

/** The place for a name that a user gave. It has to serve as one folder and as the end of a branch name. */
export function checkedPlace(name: string, ctx: Context): Place {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,59}$/u.test(name) && !/\.\.|\.$|\.lock$/.test(name))
    return placeOf(name, ctx)
  throw new UserError('scope.bad-name', `${JSON.stringify(name)} cannot be the name of a scope`, {
    hint: 'Use up to 60 letters, digits, - and _, with single dots inside, such as "commit-style". It cannot end in .lock.',
  })
}

/** A working file beside the scope's folder. No scope's name starts with a dot. */
const sibling = (place: Place, kind: string) => join(dirname(place.dir), `.${place.name}+${kind}`)

/** The scope at this place. Its record is the proof that the folder is ours. */
export function findScope(place: Place): Scope | undefined {
  const record = readRecord(join(place.dir, RECORD_FILE), scopeFormat)
  return record && { ...place, record }
}

/** Like `findScope`, for a command that would delete the folder. */
export function findOwnScope(place: Place): Scope | undefined {
  const scope = findScope(place)
  if (scope || !lstatSync(place.dir, { throwIfNoEntry: false })) return scope
  throw new UserError('scope.foreign-folder', `${place.dir} exists, but skill-writer did not make it`, {
    hint: 'Choose another scope name, or move that folder away yourself.',
  })
}

export function scopeNames(ctx: Context): string[] {
  const { dir } = ctx.config.scopes
  const entries = existsSync(dir) ? readdirSync(dir) : []
  return entries.filter((name) => !name.startsWith('.') && existsSync(join(dir, name, RECORD_FILE))).sort()
}

export function requireScope(place: Place, ctx: Context): Scope {
  const scope = findScope(place)
  if (scope) return scope
  const start = `Start one with: ${commandLine(ctx, 'test', '--scope', place.name)} "…"`
  throw new UserError('scope.missing', `There is no scope "${place.name}" in ${ctx.config.scopes.dir}`, {
    hint: didYouMean(place.name, scopeNames(ctx), start),
  })
}

/** Runs `work` as the only command on this scope; a second one is refused. */
export function withScopeLock<T>(place: Place, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(place.dir), { recursive: true })
  return withLock(sibling(place, 'lock'), { subject: `Scope "${place.name}"`, waitMs: 0 }, () => {
    removeTree(sibling(place, 'draft'))
    return work()
  })
}

/** The folder appears and disappears whole, by renaming, so that it is never there without its record. */
export function createScopeFolder(place: Place, record: ScopeRecord): Scope {
  const draft = sibling(place, 'draft')
  // The history holds all that the agent read, and the worktree may hold copies of credentials.
  mkdirSync(draft, { mode: 0o700 })
  ignoreFolder(draft)
  writeFileSync(join(draft, HISTORY_FILE), '')
  writeRecord(join(draft, RECORD_FILE), record)
  renameSync(draft, place.dir)
  return { ...place, record }
}

export function removeScopeFolder(scope: Scope): void {
  renameSync(scope.dir, sibling(scope, 'draft'))
  removeTree(sibling(scope, 'draft'))
}

export function updateScope(scope: Scope, changes: Partial<ScopeRecord>): void {
  Object.assign(scope.record, changes)
  writeRecord(join(scope.dir, RECORD_FILE), scope.record)
}

/** A run that is on record as running, with nobody holding its lock, was killed. */
export function statusOf(scope: Scope) {
  if (scope.record.status !== 'running' || isLocked(sibling(scope, 'lock'))) return scope.record.status
  // It may have ended well since the record was read.
  const { status } = findScope(scope)?.record ?? scope.record
  return status === 'running' ? 'killed' : status
}

export const worktreeAt = (place: Place, { repo, ref }: { repo: string; ref: string }): Worktree => ({
  scope: place.name,
  repo,
  path: place.worktree,
  branch: place.branch,
  ref,
})

/** The fields by which every command's JSON names a scope. */
export const placeFields = ({ name, dir, worktree, history, branch, record }: Scope) => ({
  scope: name,
  scope_dir: dir,
  worktree,
  history,
  branch,
  repo: record.repo,
})
