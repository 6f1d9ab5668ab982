// A file's exports and imports, in ES modules and CommonJS.

import type { Node, Statement } from '@babel/types'
import { isLocal } from '../app/app.ts'
import { lastName } from '../parsers/script.ts'
import { componentOf } from './components.ts'
import { evaluate, keyOf } from './expressions.ts'
import { type Evaluation, emptyScope, innerScope, lookUp, positionOf, type Scope } from './scope.ts'
import { bind, declare } from './statements.ts'
import {
  is,
  lazy,
  member,
  merged,
  type ObjectValue,
  object,
  type Position,
  setLazily,
  symbol,
  type Thunk,
  type Value,
} from './values.ts'

const scopes = new WeakMap<ObjectValue, Scope>()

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
    const found = this.stars.find((star) => is('object', star()) && (star() as ObjectValue).members.has(key))
    this.searching.delete(key)
    const library = found ?? this.stars.find((star) => is('symbol', star()))
    return library && (() => member(library(), key))
  }
}

function namesIn(declaration: Node | null | undefined, outer: Scope): string[] {
  const scope = innerScope(outer)
  if (declaration?.type === 'VariableDeclaration') {
    for (const { id } of declaration.declarations) bind(id, () => undefined, scope)
  } else if (declaration && 'id' in declaration) bind(declaration.id, () => undefined, scope)
  return [...scope.names.keys()]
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
    setLazily(scope.names, owner, () => withStatic(before()))
  }
}

function noteExport(node: Statement, scope: Scope, exported: Exports): void {
  const from = (specifier: string) => lazy(() => importOf(specifier, scope, positionOf(node, scope)))
  if (node.type === 'ExportAllDeclaration') exported.stars.push(from(node.source.value))
  else if (node.type === 'ExportDefaultDeclaration') {
    const [name] = node.declaration.type.endsWith('Declaration') ? namesIn(node.declaration, scope) : []
    setLazily(exported, 'default', () => (name ? lookUp(name, scope) : evaluate(node.declaration, scope)))
  } else if (node.type === 'ExportNamedDeclaration') {
    for (const name of namesIn(node.declaration, scope)) exported.set(name, () => lookUp(name, scope))
    const module = node.source && from(node.source.value)
    for (const specifier of node.specifiers) {
      const local = specifier.type === 'ExportSpecifier' ? specifier.local.name : undefined
      exported.set(String(keyOf({ key: specifier.exported }, scope)), () => {
        if (!module) return lookUp(local ?? '', scope)
        return local ? member(module(), local) : module()
      })
    }
  } else noteAssignment(node, scope, exported)
}

/** A file's exports; `undefined` if it cannot be parsed. */
export function moduleOf(file: string, evaluation: Evaluation): ObjectValue | undefined {
  const cached = evaluation.modules.get(file)
  const source = cached ? undefined : evaluation.app.source(file)
  if (!source) return cached
  const exported = new Exports()
  const module: ObjectValue = { kind: 'object', members: exported, rest: [], at: { source, offset: 0 } }
  const scope = declare(source.body, emptyScope(source, evaluation))
  evaluation.modules.set(file, module)
  scopes.set(module, scope)
  for (const statement of source.body) noteExport(statement, scope, exported)
  if (source.template) setLazily(exported, 'default', () => componentOf(source, evaluation))
  return module
}

/** What the top of a file sees. */
export function scopeOf(file: string, evaluation: Evaluation): Scope | undefined {
  const module = moduleOf(file, evaluation)
  return module && scopes.get(module)
}

/** A file's exports, or else a symbol: of a package, or named `?FILE` for one of the app's that cannot be read. */
export function importOf(specifier: string, { source, evaluation }: Scope, at: Position): Value {
  const file = evaluation.app.resolve(specifier, source.file)
  if (file !== undefined) return moduleOf(file, evaluation) ?? symbol('import', `?${file}`, undefined, [], at)
  return symbol('import', isLocal(specifier) ? `?${specifier}` : specifier, undefined, [], at)
}

export function requireOf(specifier: string, scope: Scope, at: Position): Value {
  const module = importOf(specifier, scope, at)
  const whole = is('object', module) && (Map.prototype.get.call(module.members, '%whole') as Thunk | undefined)
  return whole ? whole() : module
}
