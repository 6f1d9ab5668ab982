// Builds the fill call as pieces, so that a skill's script can be put together from only the adapters that its page
// needs, with no bundler at hand. A piece is one top-level declaration of the bundle. They are minified together, so
// any set of them agrees on names.

import { parse } from '@babel/parser'
import { getBindingIdentifiers, isReferenced, type Node, traverse } from '@babel/types'
import { build } from 'rolldown'
import { minifySync } from 'rolldown/utils'
import type { FillRuntime } from '../lib/pages/skill/fill-script.ts'

/** The list in lib/pages/in-page/widgets/index.ts. */
const LIST = 'ADAPTERS'

const statementsOf = (code: string) => parse(code, { sourceType: 'module' }).program.body

/** A local variable that has the name of a declaration counts too, which only makes a script longer. */
function namesUsedIn(statement: Node): Set<string> {
  const names = new Set<string>()
  traverse(statement, (node, ancestors) => {
    const [parent, grandparent] = [ancestors.at(-1)?.node, ancestors.at(-2)?.node]
    if (node.type === 'Identifier' && parent && isReferenced(node, parent, grandparent)) names.add(node.name)
  })
  return names
}

function pieceOf(code: string) {
  const [statement] = statementsOf(code) as [Node]
  if (!statement.type.endsWith('Declaration')) return { code, declares: [], uses: namesUsedIn(statement) }
  return { code, declares: Object.keys(getBindingIdentifiers(statement, false, true)), uses: namesUsedIn(statement) }
}

/** The code of each item in the declaration of an array. */
function itemsIn(code: string): string[] {
  const [statement] = statementsOf(code)
  const array = statement?.type === 'VariableDeclaration' ? statement.declarations[0]?.init : undefined
  if (array?.type !== 'ArrayExpression') throw new Error(`${LIST} is not an array`)
  return array.elements.map((item) => code.slice(item?.start ?? 0, item?.end ?? 0))
}

/** Each piece's code, minified. A call of an unknown function between them is a mark that the minifier must keep. */
function minifyTogether(codes: string[]): string[] {
  const { code, errors } = minifySync('fill.js', codes.join('\n;PIECE_ENDS();\n'), {
    module: true,
    compress: { sequences: false },
  })
  const pieces = code.split('PIECE_ENDS();')
  if (errors.length > 0 || pieces.length !== codes.length) throw new Error('The fill call could not be minified')
  return pieces
}

export async function fillRuntime(): Promise<FillRuntime> {
  const { output } = await build({
    input: 'lib/pages/in-page/fill.ts',
    write: false,
    // A selector would be copied to each place that uses it.
    optimization: { inlineConst: false },
    output: { format: 'esm' },
  })
  const [{ code }] = output
  const declared = statementsOf(code)
    .filter(({ type }) => type !== 'ExportNamedDeclaration')
    .map(({ start, end }) => pieceOf(code.slice(start ?? 0, end ?? 0)))
  const declarationOf = (name: string) => declared.find(({ declares }) => declares.includes(name))
  const list = declarationOf(LIST)
  const sideEffect = declared.find(({ declares }) => declares.length === 0)
  if (!list) throw new Error(`The fill call has no list named ${LIST}`)
  if (sideEffect) throw new Error(`The fill call may only declare things at its top level: ${sideEffect.code}`)

  const adapters = itemsIn(list.code).map((item) => {
    // The bundler may have put the adapter itself in place of its variable.
    const name = /\bname: "([\w-]+)"/.exec(declarationOf(item)?.code ?? item)?.[1]
    if (!name) throw new Error(`An adapter has no name: ${item}`)
    return { name, piece: pieceOf(`${LIST}.push(${item})`) }
  })
  Object.assign(list, pieceOf(`const ${LIST} = []`))
  // templates/page-skill/fill.js.txt declares `runtime`.
  const entry = pieceOf('runtime.fill = fill;')
  const pieces = [...declared, ...adapters.map(({ piece }) => piece), entry]

  function neededBy(root: typeof entry): number[] {
    const needed = new Set([root])
    for (const { uses } of needed) for (const name of uses) needed.add(declarationOf(name) ?? root)
    return [...needed].map((piece) => pieces.indexOf(piece))
  }
  return {
    pieces: minifyTogether(pieces.map((piece) => piece.code)),
    core: neededBy(entry),
    adapters: Object.fromEntries(adapters.map(({ name, piece }) => [name, neededBy(piece)])),
  }
}
