import { parser } from '@lezer/python'
import { cached, countLeading, groupBy, remember } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { findModule, nameWithin } from '../app/imports.ts'

type Node = ReturnType<typeof parser.parse>['topNode']

export interface Call {
  /** As written, such as `bp.route`. */
  callee: string
  /** Each argument's code; a keyword's is under its name too. */
  args: string[]
  named: Record<string, string>
  from: number
  to: number
}

/** A function, a class or an assignment. */
export interface Definition {
  file: string
  name: string
  code: string
  decorators: Call[]
  calls: Call[]
}

export interface PythonFile {
  calls: Call[]
  definitions: Definition[]
  /** By local name: the dotted path that it was imported from. */
  imports: Map<string, string>
}

export const stringIn = (code: string | undefined) => /^[rubf]*(['"])(.*)\1$/is.exec(code ?? '')?.[2]

/** The calls that start in a range. They are listed in the order in which they start. */
export const callsWithin = (calls: Call[], from: number, to: number) =>
  calls.slice(
    countLeading(calls, (call) => call.from < from),
    countLeading(calls, (call) => call.from < to),
  )

const definitionsByName = cached(({ definitions }: PythonFile) => groupBy(definitions, ({ name }) => name))

function parse(file: string, text: string): PythonFile {
  const result: PythonFile = { calls: [], definitions: [], imports: new Map() }
  const codeOf = ({ from, to }: { from: number; to: number }) => text.slice(from, to)

  function callOf(node: Node): Call {
    const list = node.getChild('ArgList')
    const args = ['']
    for (let child = list?.firstChild?.nextSibling; child?.nextSibling; child = child.nextSibling) {
      if (child.name === ',') args.push('')
      else if (child.name !== 'Comment') args[args.length - 1] += codeOf(child)
    }
    const named = Object.fromEntries(
      args.flatMap((arg) => (/^\w+=/.test(arg) ? [[arg.split('=')[0], arg.slice(arg.indexOf('=') + 1)]] : [])),
    )
    const callee = text.slice(node.from, list?.from ?? node.to).replace(/^@/, '')
    return { callee: callee.trim(), args, named, from: node.from, to: node.to }
  }

  const defined: Node[] = []
  parser.parse(text).iterate({
    enter({ name, node }) {
      if (name === 'CallExpression') result.calls.push(callOf(node))
      else if (/^(FunctionDefinition|ClassDefinition|AssignStatement|UpdateStatement)$/.test(name)) defined.push(node)
      else if (name === 'ImportStatement') {
        const [, from, names = ''] = /^(?:from\s+(\S+)\s+)?import\s+(.*)/s.exec(codeOf(node).replace(/#.*/g, '')) ?? []
        for (const [, path = '', alias] of names.matchAll(/([\w.]+)(?:\s+as\s+(\w+))?/g))
          result.imports.set(alias ?? path, from ? nameWithin(from, path) : path)
      }
    },
  })
  result.definitions = defined.map((node) => ({
    file,
    name: codeOf(node.getChild('VariableName') ?? { from: 0, to: 0 }),
    code: codeOf(node),
    decorators: node.parent?.name === 'DecoratedStatement' ? node.parent.getChildren('Decorator').map(callOf) : [],
    calls: callsWithin(result.calls, node.from, node.to),
  }))
  return result
}

/** Python files, each parsed once, and what their names stand for. */
export function openPython(app: App) {
  const files = new Map<string, PythonFile>()
  const parsed = (file: string) => remember(files, file, () => parse(file, app.read(file) ?? ''))

  /** What a dotted name in a file is defined as, through its imports. */
  function find(name: string, file: string, depth = 0): Definition | undefined {
    const [first = '', ...rest] = name.split('.')
    const local = definitionsByName(parsed(file)).get(first)?.[0]
    const imported = [parsed(file).imports.get(first) ?? first, ...rest].join('.')
    if (local || depth > 5 || !imported.includes('.')) return local
    const cut = imported.lastIndexOf('.')
    // In `..name`, every dot belongs to the module.
    const prefix = imported.slice(0, cut + 1)
    const module = findModule(/^\.+$/.test(prefix) ? prefix : prefix.slice(0, -1), file, app)
    return module === undefined ? undefined : find(imported.slice(cut + 1), module, depth + 1)
  }
  return { parsed, find }
}

export type Python = ReturnType<typeof openPython>
