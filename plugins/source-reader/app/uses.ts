// The part of a script that one of its components needs. A router's file also holds or imports every other page.

import type { Node, Statement } from '@babel/types'
import { indexBy } from '../../../lib/core/lookups.ts'
import { walk } from '../parsers/script.ts'

function namesIn(node: Node): string[] {
  const names: string[] = []
  walk(node, (inner) => {
    if (inner.type === 'Identifier' || inner.type === 'JSXIdentifier') names.push(inner.name)
  })
  return names
}

function declaredBy(node: Node | null | undefined): string[] {
  if (node?.type === 'ImportDeclaration') return node.specifiers.map(({ local }) => local.name)
  if (node?.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesIn(id))
  if (node?.type === 'ExportNamedDeclaration' || node?.type === 'ExportDefaultDeclaration')
    return declaredBy(node.declaration)
  return node && 'id' in node && node.id ? namesIn(node.id) : []
}

/** The statement that declares a name, and those that it leads to. An import keeps only the names that are used. */
export function statementsUsedBy(name: string, body: Statement[]): Statement[] {
  const byName = indexBy(body, declaredBy)
  const names = new Set([name])
  const used = new Set<Statement>()
  for (const next of names) {
    for (const statement of byName.get(next) ?? []) {
      if (!used.has(statement) && statement.type !== 'ImportDeclaration')
        for (const inner of namesIn(statement)) names.add(inner)
      used.add(statement)
    }
  }
  return [...used].map((statement) =>
    statement.type === 'ImportDeclaration'
      ? { ...statement, specifiers: statement.specifiers.filter(({ local }) => names.has(local.name)) }
      : statement,
  )
}
