import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { messageOf, UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { uniqueBy } from '../core/lists.ts'
import { groupBy } from '../core/lookups.ts'
import { mappingOf } from '../core/mapping.ts'
import { violations } from '../core/schema/violations.ts'
import { parseJson } from '../core/text/json.ts'
import { excerpt } from '../core/text/text.ts'
import { hashOf } from '../evals/skill-copy.ts'
import { readSuiteFile } from '../evals/suite/scenario.ts'
import { type Query, queriesSchema } from './trigger-schema.ts'

const FILE = 'trigger-queries.json'
const MIN_OF_A_KIND = 4
const HELD_OUT = 0.4

/** Where a skill's queries are or, if it has none, where they belong. */
export function queriesFile(given: string | undefined, name: string, skillDir: string, ctx: Context): string {
  const own = join(skillDir, 'evals', FILE)
  return given === undefined
    ? ([own, join(ctx.config.evals.dir, name, FILE)].find(statOf) ?? own)
    : expandPath(given, ctx.cwd)
}

export async function readQueries(file: string): Promise<Query[]> {
  const refuse = (fault: string, hint = 'It should hold [{"query": "…", "should_trigger": true}, …].') =>
    new UserError('queries.invalid', `${file}: ${fault}`, { hint })
  if (!statOf(file)?.isFile()) throw refuse('there is no such file')
  const parsed = await parseJson(readSuiteFile(file)).catch((error: unknown) =>
    Promise.reject(refuse(messageOf(error))),
  )
  const list = mappingOf(parsed).queries ?? parsed
  const [violation] = violations(queriesSchema, list)
  if (violation) throw refuse(violation.message)
  const queries = (list as Query[]).map(({ query, should_trigger }) => ({ query: query.trim(), should_trigger }))
  const named = queries.find(({ query }) => query === '' || query.startsWith('/'))
  const [twice] =
    [...groupBy(queries, ({ query }) => query).values()].find((same) =>
      same.some(({ should_trigger }) => should_trigger !== same[0].should_trigger),
    ) ?? []
  if (queries.length === 0) throw refuse('it has no queries')
  if (named)
    throw refuse(
      `"${excerpt(named.query, 60)}" is empty or a slash command, so no model would choose`,
      'Write it as a user would ask.',
    )
  if (twice) throw refuse(`"${excerpt(twice.query, 60)}" both should and should not trigger`, 'Keep one of them.')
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
    throw new UserError(
      'queries.too-few',
      `improve needs at least ${MIN_OF_A_KIND} queries that should trigger and ${MIN_OF_A_KIND} that should not`,
      {
        hint: 'Ten of each is a good number: some are kept back to judge the result.',
      },
    )
  }
  const test = kinds.flatMap((kind) => kind.slice(0, Math.round(kind.length * HELD_OUT)))
  const heldOut = new Set(test)
  return { train: queries.filter((query) => !heldOut.has(query)), test }
}
