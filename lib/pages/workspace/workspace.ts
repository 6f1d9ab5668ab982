import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { writablePath } from '../../core/files/links.ts'
import { writeIfAbsent } from '../../core/files/write.ts'
import { withLock } from '../../core/store/lock.ts'
import { readRecord } from '../../core/store/records.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { FILL_FILE } from '../skill/files.ts'
import { type Answer, answersFormat, liveFormat, pageFormat, sliceFormat, verifiedFormat } from './workspace-schema.ts'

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
export const withPage = <T>(skill: string, ctx: Context, work: () => T | Promise<T>) =>
  withLock(
    join(makeFolder(ctx, 'locks'), skill),
    { subject: `The skill ${skill}`, waitMs: 10_000, signal: ctx.signal },
    work,
  )

/** The skills that have been generated here. */
export function generatedSkills(ctx: Context): string[] {
  const dir = workspaceOf(ctx, 'pages')
  return existsSync(dir)
    ? readdirSync(dir)
        .filter((name) => existsSync(join(dir, name, 'page.json')))
        .sort()
    : []
}

export function unknownSkill(name: string | undefined, ctx: Context): UserError {
  // Its workspace is there, so what was looked for is its script.
  if (name !== undefined && generatedSkills(ctx).includes(name))
    return new UserError('skill.missing', `${join(skillDirOf(name, ctx), FILL_FILE)} is gone`, {
      hint: `\`skillgendev check ${name}\` prints the command that writes it again.`,
    })
  const message =
    name === undefined
      ? `No skill has been generated in ${ctx.root}`
      : `No skill "${name}" has been generated in ${ctx.root}`
  return new UserError('skill.missing', message, {
    hint: didYouMean(name ?? '', generatedSkills(ctx), 'Check --root, or run `skillgendev generate` first.'),
  })
}

export function readPage(skill: string, ctx: Context): Page {
  const page = /^[^./][^/]*$/.test(skill) ? readRecord(join(pageDir(skill, ctx), 'page.json'), pageFormat) : undefined
  if (page) return page
  throw unknownSkill(skill, ctx)
}

export const readSlice = (skill: string, ctx: Context) =>
  readRecord(join(pageDir(skill, ctx), 'slice.json'), sliceFormat)

export const readLive = (skill: string, ctx: Context) => readRecord(join(pageDir(skill, ctx), 'live.json'), liveFormat)

export const readVerified = (skill: string, ctx: Context) =>
  readRecord(join(pageDir(skill, ctx), 'verified.json'), verifiedFormat)?.fill_sha256

export const readAnswers = (skill: string, ctx: Context): Answer[] =>
  readRecord(join(pageDir(skill, ctx), 'answers.json'), answersFormat)?.answers ?? []

export const chosenForm = (answers: Answer[]) =>
  answers.find(({ fact }) => fact === 'form')?.value as string | undefined
