// Answers are about a route. When a skill's name goes to another route, they are set aside in a file of their own.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { uniqueBy } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import { pageDir, readStored } from './workspace.ts'
import { type Answer, answersFormat } from './workspace-schema.ts'

const setAsideFile = (skill: string, route: string, ctx: Context) =>
  join(pageDir(skill, ctx), `answers.${sha256(route).slice(0, 8)}.json`)

export const readAnswers = (skill: string, ctx: Context): Answer[] =>
  readStored('answers.json', skill, ctx)?.answers ?? []

export const readSetAsideAnswers = (skill: string, route: string, ctx: Context): Answer[] =>
  readRecord(setAsideFile(skill, route, ctx), answersFormat)?.answers ?? []

/** Sets aside the answers about one route and brings back those about another. It gives what to tell the user. */
export function swapAnswers(skill: string, from: string, to: string, ctx: Context): string[] {
  const currentFile = join(pageDir(skill, ctx), 'answers.json')
  const [fromFile, toFile] = [setAsideFile(skill, from, ctx), setAsideFile(skill, to, ctx)]
  const [current, earlier, returning] = [currentFile, fromFile, toFile].map((file) => readRecord(file, answersFormat))
  const leaving = uniqueBy([...(current?.answers ?? []), ...(earlier?.answers ?? [])], ({ about }) => about)
  if (leaving.length > 0) writeRecord(fromFile, { format_version: 1, ...earlier, ...current, answers: leaving })
  if (returning) writeRecord(currentFile, returning)
  else rmSync(currentFile, { force: true })
  rmSync(toFile, { force: true })
  if (leaving.length === 0) return []
  const remedy = `If they hold for ${to}, rename it to answers.json and generate again.`
  return [`The answers about ${from} were set aside in ${fromFile}. ${remedy}`]
}
