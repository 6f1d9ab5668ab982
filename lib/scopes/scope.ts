// A scope is a named folder that holds one conversation: its record, its logs and its worktree.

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

/** Where a scope's parts are. All of it follows from the name, but for an empty start's workspace. */
export interface ScopePaths {
  name: string
  dir: string
  worktree: string
  history: string
  transcript: string
  branch: string
}

export interface Scope extends ScopePaths {
  record: ScopeRecord
}

export function scopePaths(name: string, ctx: Context): ScopePaths {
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

/** The paths for a name that a user gave. It has to serve as one folder and as the end of a branch name. */
export function checkedScopePaths(name: string, ctx: Context): ScopePaths {
  const suitsFolder = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,59}$/u.test(name)
  const suitsGit = !/\.\.|\.$|\.lock$/.test(name)
  if (suitsFolder && suitsGit) return scopePaths(name, ctx)
  throw new UserError('scope.bad-name', `${JSON.stringify(name)} cannot be the name of a scope`, {
    hint: 'Use up to 60 letters, digits, - and _, with single dots inside, such as "commit-style". It cannot end in .lock.',
  })
}

/** A working file beside the scope's folder. No scope's name starts with a dot. */
const fileBeside = (paths: ScopePaths, kind: string) => join(dirname(paths.dir), `.${paths.name}+${kind}`)

/** The scratch folder that stands in for the user's home, if the scope has one. */
export const homeOf = ({ dir, record }: Pick<Scope, 'dir' | 'record'>) =>
  record.empty || record.conditions?.sandbox ? join(dir, 'home') : undefined

function scopeAt(paths: ScopePaths, record: ScopeRecord): Scope {
  // With no repository, the agent looks for skills in every folder up to its home, and would find the user's. In a
  // sandbox it sees none of those, and must not be able to put a link in place of its workspace.
  const home = record.conditions?.sandbox ? undefined : homeOf({ ...paths, record })
  return { ...paths, ...(home && { worktree: join(home, 'workspace') }), record }
}

/** The scope at these paths. Its record is the proof that the folder is ours. */
export function findScope(paths: ScopePaths): Scope | undefined {
  const record = readRecord(join(paths.dir, RECORD_FILE), scopeFormat)
  return record && scopeAt(paths, record)
}

/** Like `findScope`, for a command that would delete the folder. */
export function findOwnScope(paths: ScopePaths): Scope | undefined {
  const scope = findScope(paths)
  if (scope || !lstatSync(paths.dir, { throwIfNoEntry: false })) return scope
  throw new UserError('scope.foreign-folder', `${paths.dir} exists, but skill-writer did not make it`, {
    hint: 'Choose another scope name, or move that folder away yourself.',
  })
}

export function listScopeNames(ctx: Context): string[] {
  const { dir } = ctx.config.scopes
  const entries = existsSync(dir) ? readdirSync(dir) : []
  return entries.filter((name) => !name.startsWith('.') && existsSync(join(dir, name, RECORD_FILE))).sort()
}

export function requireScope(paths: ScopePaths, ctx: Context): Scope {
  const scope = findScope(paths)
  if (scope) return scope
  const start = `Start one with: ${commandLine(ctx, 'test', '--scope', paths.name)} "…"`
  throw new UserError('scope.missing', `There is no scope "${paths.name}" in ${ctx.config.scopes.dir}`, {
    hint: didYouMean(paths.name, listScopeNames(ctx), start),
  })
}

/** Runs `work` as the only command on this scope; a second one is refused. */
export function withScopeLock<T>(paths: ScopePaths, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(paths.dir), { recursive: true })
  return withLock(fileBeside(paths, 'lock'), { subject: `Scope "${paths.name}"`, waitMs: 0 }, () => {
    removeTree(fileBeside(paths, 'draft'))
    return work()
  })
}

/** The folder appears and disappears whole, by renaming, so that it is never there without its record. */
export function createScopeFolder(paths: ScopePaths, record: ScopeRecord): Scope {
  const draft = fileBeside(paths, 'draft')
  // The history holds all that the agent read, and the worktree may hold copies of credentials.
  mkdirSync(draft, { mode: 0o700 })
  ignoreFolder(draft)
  writeFileSync(join(draft, HISTORY_FILE), '')
  writeRecord(join(draft, RECORD_FILE), record)
  renameSync(draft, paths.dir)
  return scopeAt(paths, record)
}

export function removeScopeFolder(scope: Scope): void {
  renameSync(scope.dir, fileBeside(scope, 'draft'))
  removeTree(fileBeside(scope, 'draft'))
}

export function updateScope(scope: Scope, changes: Partial<ScopeRecord>): void {
  Object.assign(scope.record, changes)
  writeRecord(join(scope.dir, RECORD_FILE), scope.record)
}

/** A run that is on record as running, with nobody holding its lock, was killed. */
export function readStatus(scope: Scope) {
  if (scope.record.status !== 'running' || isLocked(fileBeside(scope, 'lock'))) return scope.record.status
  // It may have ended well since the record was read.
  const { status } = findScope(scope)?.record ?? scope.record
  return status === 'running' ? 'killed' : status
}

type Origin = Pick<ScopeRecord, 'repo' | 'ref' | 'conditions' | 'empty'>

/** What the scope's workspace is meant to be, unless it is a worktree of the user's repository. */
export function kindOf({ conditions, empty }: Origin): Worktree['kind'] {
  if (empty) return 'empty'
  return conditions?.workspace === 'private' ? 'private' : undefined
}

export const toWorktree = (paths: ScopePaths, origin: Origin): Worktree => ({
  scope: paths.name,
  repo: origin.repo,
  path: paths.worktree,
  branch: paths.branch,
  ref: origin.ref,
  ...(kindOf(origin) && { kind: kindOf(origin) }),
})

/** The folder in which a scope keeps its own copy of a skill, laid out as a plugin. */
export const pluginDirOf = ({ dir }: ScopePaths) => join(dir, 'plugin')

/** Where the history of a scope's private repository is, unless it shares one with other runs. */
export const historyDirOf = ({ dir }: ScopePaths) => join(dir, 'repository')

/** The fields by which every command's JSON names a scope. */
export const pathFields = ({ name, dir, worktree, history, branch, record }: Scope) => ({
  scope: name,
  scope_dir: dir,
  worktree,
  history,
  branch,
  repo: record.repo,
})
