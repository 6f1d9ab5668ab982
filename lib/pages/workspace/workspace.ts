// The .skillgendev folder: what each skill was made from, and what its developer has answered.

import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { writablePath } from '../../core/files/links.ts'
import { writeIfAbsent } from '../../core/files/write.ts'
import type { Format } from '../../core/store/format.ts'
import { withLock } from '../../core/store/lock.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { FILL_FILE } from '../skill/files.ts'
import {
  answersFormat,
  fingerprintFormat,
  liveFormat,
  pageFormat,
  sliceFormat,
  verifiedFormat,
} from './workspace-schema.ts'

/** The rest is meant to be committed, so that `check` works in CI. */
const IGNORED = ['/secrets/', '/locks/', '*.png', '*.jsonl', '*.tmp', 'analysis.previous.json']

/** A path in the workspace. The repository may have come with a link in there, and none may lead out of it. */
export function workspaceOf({ root }: Context, ...path: string[]): string {
  const workspace = join(root, '.skillgendev')
  writablePath(workspace, join('.', ...path))
  return join(workspace, ...path)
}

export const pageDir = (skill: string, ctx: Context) => workspaceOf(ctx, 'pages', skill)
export const skillDirOf = (skill: string, { config }: Context) => join(config.pages.skillsDir, skill)

/** Makes a folder in the workspace, and gives it. */
export function makeFolder(ctx: Context, ...path: string[]): string {
  mkdirSync(workspaceOf(ctx, ...path), { recursive: true })
  writeIfAbsent(join(workspaceOf(ctx), '.gitignore'), `${IGNORED.join('\n')}\n`)
  return workspaceOf(ctx, ...path)
}

/** Runs `work` while no other command changes this skill or its workspace. */
export const withPageLock = <T>(skill: string, ctx: Context, work: () => T | Promise<T>) =>
  withLock(
    join(makeFolder(ctx, 'locks'), skill),
    { subject: `The skill ${skill}`, waitMs: 10_000, signal: ctx.signal },
    work,
  )

/** The skills that have been generated here. */
export function generatedSkills(ctx: Context): string[] {
  const dir = workspaceOf(ctx, 'pages')
  const names = existsSync(dir) ? readdirSync(dir) : []
  return names.filter((name) => existsSync(join(dir, name, 'page.json'))).sort()
}

export function unknownSkill(name: string | undefined, ctx: Context): UserError {
  // Its workspace is there, so what was looked for is its script.
  if (name !== undefined && generatedSkills(ctx).includes(name))
    return new UserError('skill.missing', `${join(skillDirOf(name, ctx), FILL_FILE)} is gone`, {
      hint: `\`skillgendev check ${name}\` prints the command that writes it again.`,
    })
  const subject = name === undefined ? 'No skill' : `No skill "${name}"`
  return new UserError('skill.missing', `${subject} has been generated in ${ctx.root}`, {
    hint: didYouMean(name ?? '', generatedSkills(ctx), 'Check --root, or run `skillgendev generate` first.'),
  })
}

const FORMATS = {
  'page.json': pageFormat,
  'slice.json': sliceFormat,
  'live.json': liveFormat,
  'answers.json': answersFormat,
  'fingerprint.json': fingerprintFormat,
  'verified.json': verifiedFormat,
}
type FileName = keyof typeof FORMATS
type Stored<Name extends FileName> = NonNullable<(typeof FORMATS)[Name]['type']>

/** One of the files in a skill's workspace; `undefined` if it is not there. */
export const readStored = <Name extends FileName>(name: Name, skill: string, ctx: Context) =>
  readRecord<unknown>(join(pageDir(skill, ctx), name), FORMATS[name]) as Stored<Name> | undefined

/** A record that is about to be made anew. One that is damaged has nothing to keep; a newer one is still refused. */
export function readToReplace<Record>(file: string, format: Format<Record>): Record | undefined {
  try {
    return readRecord(file, format)
  } catch (error) {
    if (error instanceof UserError && error.code === 'store.damaged') return undefined
    throw error
  }
}

/** Writes one of those files, and keeps the fields that a later release added to it. */
export function writeStored<Name extends FileName>(
  name: Name,
  skill: string,
  record: Omit<Stored<Name>, 'format_version'>,
  ctx: Context,
): void {
  const file = join(makeFolder(ctx, 'pages', skill), name)
  writeRecord(file, { format_version: FORMATS[name].version, ...readToReplace<object>(file, FORMATS[name]), ...record })
}

export function readPage(skill: string, ctx: Context): Page {
  const page = /^[^./][^/]*$/.test(skill) ? readStored('page.json', skill, ctx) : undefined
  if (page) return page
  throw unknownSkill(skill, ctx)
}
