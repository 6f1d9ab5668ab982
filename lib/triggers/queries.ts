import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { messageOf, UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { uniqueBy } from '../core/lists.ts'
import { mappingOf } from '../core/mapping.ts'
import { violations } from '../core/schema/violations.ts'
import { parseJson } from '../core/text/json.ts'
import { excerpt } from '../core/text/text.ts'
import { hashOf } from '../runs/content.ts'
import { readTestFile } from '../runs/test-files.ts'
import { type Query, queriesSchema } from './trigger-schema.ts'

const FILE = 'trigger-queries.json'
const MIN_OF_A_KIND = 4
const HELD_OUT = 0.4

/** Where a skill's queries are or, if it has none, where they belong. */
export function queriesFile(given: string | undefined, name: string, skillDir: string, ctx: Context): string {
  const own = join(skillDir, 'evals', FILE)
  if (given !== undefined) return expandPath(given, ctx.cwd)
  return [own, join(ctx.config.evals.dir, name, FILE)].find(statOf) ?? own
}

export async function readQueries(file: string): Promise<Query[]> {
  const refuse = (fault: string, hint = 'It should hold [{"query": "…", "should_trigger": true}, …].') =>
    new UserError('queries.invalid', `${file}: ${fault}`, { hint })
  if (!statOf(file)?.isFile()) throw refuse('there is no such file')
  const text = readTestFile(file, 'Use fewer or shorter queries.')
  const parsed = await parseJson(text).catch((error: unknown) => Promise.reject(refuse(messageOf(error))))
  const list = mappingOf(parsed).queries ?? parsed
  const [violation] = violations(queriesSchema, list)
  if (violation) throw refuse(violation.message)
  const queries = (list as Query[]).map(({ query, should_trigger }) => ({ query: query.trim(), should_trigger }))
  if (queries.length === 0) throw refuse('it has no queries')
  const kinds = new Map<string, boolean>()
  for (const { query, should_trigger } of queries) {
    const quoted = `"${excerpt(query, 60)}"`
    if (query === '' || query.startsWith('/'))
      throw refuse(`${quoted} is empty or a slash command, so no model would choose`, 'Write it as a user would ask.')
    if (kinds.get(query) === !should_trigger)
      throw refuse(`${quoted} both should and should not trigger`, 'Keep one of them.')
    kinds.set(query, should_trigger)
  }
  return uniqueBy(queries, ({ query }) => query)
}

/** Those to choose a description on, and those to judge it by. Both have both kinds, whatever the file's order. */
export function splitQueries(queries: Query[]): { train: Query[]; test: Query[] } {
  const kinds = [true, false].map((kind) =>
    queries
      .filter(({ should_trigger }) => should_trigger === kind)
      .sort((a, b) => hashOf(a.query).localeCompare(hashOf(b.query))),
  )
  if (kinds.some(({ length }) => length < MIN_OF_A_KIND)) {
    const message = `improve needs at least ${MIN_OF_A_KIND} queries that should trigger and ${MIN_OF_A_KIND} that should not`
    const hint = 'Ten of each is a good number: some are kept back to judge the result.'
    throw new UserError('queries.too-few', message, { hint })
  }
  const test = kinds.flatMap((kind) => kind.slice(0, Math.round(kind.length * HELD_OUT)))
  const heldOut = new Set(test)
  return { train: queries.filter((query) => !heldOut.has(query)), test }
}
