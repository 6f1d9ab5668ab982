import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { uniqueBy } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import { pageDir, readAnswers } from './workspace.ts'
import { type Answer, answersFormat } from './workspace-schema.ts'

// Answers are about a route. When a skill's name goes to another route, they wait in a file of their own.

const shelfOf = (skill: string, route: string, ctx: Context) =>
  join(pageDir(skill, ctx), `answers.${sha256(route).slice(0, 8)}.json`)

export const shelvedAnswers = (skill: string, route: string, ctx: Context): Answer[] =>
  readRecord(shelfOf(skill, route, ctx), answersFormat)?.answers ?? []

/** Sets aside the answers about one route and brings back those about another. It gives what to tell the user. */
export function swapAnswers(skill: string, from: string, to: string, ctx: Context): string[] {
  const [current, shelf] = [join(pageDir(skill, ctx), 'answers.json'), shelfOf(skill, from, ctx)]
  const leaving = uniqueBy([...readAnswers(skill, ctx), ...shelvedAnswers(skill, from, ctx)], ({ about }) => about)
  const returning = shelvedAnswers(skill, to, ctx)
  if (leaving.length > 0) writeRecord(shelf, { format_version: 1, answers: leaving })
  if (returning.length > 0) writeRecord(current, { format_version: 1, answers: returning })
  else rmSync(current, { force: true })
  rmSync(shelfOf(skill, to, ctx), { force: true })
  return leaving.length > 0
    ? [
        `The answers about ${from} were set aside in ${shelf}. If they hold for ${to}, rename it to answers.json and generate again.`,
      ]
    : []
}
