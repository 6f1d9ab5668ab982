// What a suite knows of the repository that its skills lie in: what has changed, and which had an old version.

import { basename, dirname, join, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { sampleOf } from '../../core/text/text.ts'
import { findCommit, openRepository, type Repository, requireCommit } from '../../scopes/repository.ts'
import { skillFileAmong } from '../../skills/skill-file.ts'
import { listCommit } from '../commit-files.ts'
import type { SuiteInput } from '../input.ts'
import { isResult } from '../store.ts'
import { listChanges } from './diff.ts'
import { type ChangeIndex, indexChanges } from './touches.ts'

export interface History {
  repo: string
  /** The ref of the old arm, and the folders that held a skill then. */
  old: { ref: string; skillDirs: Set<string> }
  /** With --changed. `tracked` is all that git would tell of a change to. */
  changes?: { index: ChangeIndex; uncommitted: Set<string>; tracked: Set<string> }
  notes: string[]
}

const isSkillFile = (file: string) => skillFileAmong([basename(file)]) !== undefined

/** The id of a commit. `flag` is the one that named it. */
async function resolveCommit(repo: string, ref: string, flag: string): Promise<string> {
  const commit = await findCommit(repo, ref)
  if (commit) return commit
  throw new UserError('eval.bad-ref', `${flag} ${ref}: ${repo} has no such commit`, {
    hint: 'Name a branch, tag or commit. In CI, fetch it first.',
  })
}

/** `undefined` unless a flag names a ref. */
export async function readHistory(
  input: SuiteInput,
  repository: Repository | undefined,
  skillPaths: string[],
  ctx: Context,
): Promise<History | undefined> {
  const ref = input.baselineRef ?? input.changed
  if (ref === undefined) return undefined
  const flag = input.baselineRef === undefined ? '--changed' : '--baseline-ref'
  const found = repository ?? (await openRepository(dirname(skillPaths[0] ?? ctx.cwd)))
  const repo = found.root
  requireCommit(found)
  const stray = skillPaths.find((path) => !isInside(repo, realPath(dirname(path))))
  if (stray) {
    throw new UserError('usage', `${flag} needs all the skills in one repository, and ${stray} is not in ${repo}`, {
      hint: 'Name the folders of one repository, and run another suite for the rest.',
    })
  }
  const oldCommit = await resolveCommit(repo, ref, flag)
  const oldFiles = (await listCommit({ repo, ref: oldCommit })).map(({ path }) => join(repo, path))
  const old = { ref, skillDirs: new Set(oldFiles.filter(isSkillFile).map(dirname)) }
  if (input.changed === undefined) return { repo, old, notes: [] }

  const base = input.changed === ref ? oldCommit : await resolveCommit(repo, input.changed, '--changed')
  const { files, uncommitted } = await listChanges(repo, base)
  const head = await listCommit({ repo, ref: requireCommit(found) })
  const tracked = new Set([...head.map(({ path }) => join(repo, path)), ...files])
  const removed = files.filter((file) => isSkillFile(file) && !statOf(file)).map((file) => relative(repo, file))
  return {
    repo,
    old,
    changes: { index: indexChanges(files.filter((file) => !isResult(file))), uncommitted, tracked },
    notes: removed.length > 0 ? [`The change removes or moves ${sampleOf(removed)}.`] : [],
  }
}
