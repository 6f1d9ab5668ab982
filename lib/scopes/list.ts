import { describeCost } from '../core/agent/usage.ts'
import type { Context, Outcome } from '../core/context.ts'
import { describeError } from '../core/errors.ts'
import { columns } from '../core/text/text.ts'
import type { ScopesFields } from './output-schema.ts'
import { findScope, listScopeNames, pathFields, readStatus, scopePaths } from './scope.ts'

function render({ scopes }: ScopesFields, dir: string): string {
  if (scopes.length === 0) return `No scopes in ${dir}`
  const rows = scopes.map(({ scope, status, created_at, usage, repo }) => [
    scope,
    status,
    created_at.slice(0, 16).replace('T', ' '),
    describeCost(usage),
    repo,
  ])
  return columns([['SCOPE', 'STATUS', 'CREATED (UTC)', 'COST', 'REPOSITORY'], ...rows])
}

export function listScopes(ctx: Context): Outcome<ScopesFields> {
  const fields: ScopesFields = { scopes: [], problems: [] }
  for (const name of listScopeNames(ctx)) {
    try {
      const scope = findScope(scopePaths(name, ctx))
      if (!scope) continue
      const { created_at, usage } = scope.record
      fields.scopes.push({ ...pathFields(scope), status: readStatus(scope), created_at, usage })
    } catch (error) {
      const problem = describeError(error)
      fields.problems.push({ scope: name, ...problem })
      ctx.log.warn(`${problem.message}. ${problem.hint}`)
    }
  }
  return { fields, text: render(fields, ctx.config.scopes.dir) }
}
