import type { Node, Statement } from '@babel/types'
import { isLocal } from '../app/app.ts'
import { lastName } from '../parsers/script.ts'
import type { Source } from '../parsers/source.ts'
import { evaluate, keyOf } from './evaluate.ts'
import type { Machine } from './machine.ts'
import { member, merged } from './operations.ts'
import { atOf, bind, declare, innerScope, lookUp, type Scope } from './scope.ts'
import { componentOf } from './single-file.ts'
import { type At, is, lazy, type Obj, object, symbol, type Thunk, type Value } from './values.ts'

export const emptyScope = (source: Source, machine: Machine): Scope => ({ source, machine, names: new Map() })

const scopes = new WeakMap<Obj, Scope>()

/** What `export *` offers is looked for only on demand, so that one name from a barrel does not load all its files. */
class Exports extends Map<string, Thunk> {
  stars: Thunk[] = []
  private searching = new Set<string>()

  override has(key: string): boolean {
    return this.get(key) !== undefined
  }

  override get(key: string): Thunk | undefined {
    if (super.has(key) || key === 'default' || this.searching.has(key)) return super.get(key)
    this.searching.add(key)
    const found = this.stars.find((star) => is('object', star()) && (star() as Obj).props.has(key))
    this.searching.delete(key)
    const library = found ?? this.stars.find((star) => is('symbol', star()))
    return library && (() => member(library(), key))
  }
}

function namesIn(declaration: Node | null | undefined, scope: Scope): string[] {
  const probe = innerScope(scope)
  const ids =
    declaration?.type === 'VariableDeclaration'
      ? declaration.declarations.map(({ id }) => id)
      : [declaration && 'id' in declaration ? declaration.id : null]
  for (const id of ids) bind(id ?? null, () => undefined, probe)
  return [...probe.names.keys()]
}

/** `module.exports = …`, `exports.name = …`, and `Form.Item = …`. */
function noteAssignment(statement: Statement, scope: Scope, exported: Exports): void {
  const node = statement.type === 'ExpressionStatement' ? statement.expression : undefined
  if (node?.type !== 'AssignmentExpression' || node.left.type !== 'MemberExpression') return
  const [owner = '', key = ''] = [lastName(node.left.object), lastName(node.left)]
  const value = lazy(() => evaluate(node.right, scope))
  const before = scope.names.get(owner)
  if (owner === 'exports') exported.set(key, value)
  else if (owner === 'module') {
    exported.set('default', value).set('%whole', value)
    exported.stars.push(value)
  } else if (before && /^[A-Z]/.test(key)) {
    const withStatic = (target: Value) =>
      is('function', target) ? { ...target, statics: merged([target.statics, object([[key, value]])]) } : target
    scope.names.set(
      owner,
      lazy(() => withStatic(before())),
    )
  }
}

function noteExport(node: Statement, scope: Scope, exported: Exports): void {
  const from = (specifier: string) => lazy(() => importOf(specifier, scope, atOf(node, scope)))
  if (node.type === 'ExportAllDeclaration') exported.stars.push(from(node.source.value))
  else if (node.type === 'ExportDefaultDeclaration') {
    const [name] = namesIn(node.declaration, scope).filter(() => node.declaration.type.endsWith('Declaration'))
    exported.set(
      'default',
      lazy(() => (name ? lookUp(name, scope) : evaluate(node.declaration, scope))),
    )
  } else if (node.type === 'ExportNamedDeclaration') {
    for (const name of namesIn(node.declaration, scope)) exported.set(name, () => lookUp(name, scope))
    const module = node.source && from(node.source.value)
    for (const specifier of node.specifiers) {
      const local = specifier.type === 'ExportSpecifier' ? specifier.local.name : undefined
      exported.set(String(keyOf({ key: specifier.exported }, scope)), () =>
        !module ? lookUp(local ?? '', scope) : local ? member(module(), local) : module(),
      )
    }
  } else noteAssignment(node, scope, exported)
}

/** A file's exports; `undefined` if it cannot be parsed. */
export function moduleOf(file: string, machine: Machine): Obj | undefined {
  const cached = machine.modules.get(file)
  const source = cached ? undefined : machine.app.source(file)
  if (!source) return cached
  const exported = new Exports()
  const module: Obj = { kind: 'object', props: exported, rest: [], at: { source, offset: 0 } }
  const scope = declare(source.body, emptyScope(source, machine))
  machine.modules.set(file, module)
  scopes.set(module, scope)
  for (const statement of source.body) noteExport(statement, scope, exported)
  if (source.template)
    exported.set(
      'default',
      lazy(() => componentOf(source, machine)),
    )
  return module
}

/** What the top of a file sees. */
export function scopeOf(file: string, machine: Machine): Scope | undefined {
  const module = moduleOf(file, machine)
  return module && scopes.get(module)
}

/** A file's exports, or else a symbol: of a package, or named `?FILE` for one of the app's that cannot be read. */
export function importOf(specifier: string, { source, machine }: Scope, at: At): Value {
  const file = machine.app.resolve(specifier, source.file)
  const module = file === undefined ? undefined : moduleOf(file, machine)
  return (
    module ??
    symbol('import', file !== undefined || isLocal(specifier) ? `?${file ?? specifier}` : specifier, undefined, [], at)
  )
}

export function requireOf(specifier: string, scope: Scope, at: At): Value {
  const module = importOf(specifier, scope, at)
  const whole = is('object', module) && (Map.prototype.get.call(module.props, '%whole') as Thunk | undefined)
  return whole ? whole() : module
}
