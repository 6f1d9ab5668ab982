import type { Class } from '@babel/types'
import { lastName, walk } from '../parsers/script.ts'
import type { Source, Syntax } from '../parsers/source.ts'
import { evaluate, keyOf } from './evaluate.ts'
import { run } from './methods.ts'
import { member, merged } from './operations.ts'
import { atOf, innerScope, named, type Scope, scopeWithin } from './scope.ts'
import { functionOf } from './statements.ts'
import { chainOf, propertyOf } from './symbols.ts'
import { type Fn, is, lazy, type Obj, object, objectOf, symbol, type Thunk, type Value } from './values.ts'

const SETS_UP = /^(constructor|ngOnInit|(init|build|create|setup)\w*)$/

/** A property may be bound to a control or changed by a method, so it is state, unless it is plainly something else. */
function asState(value: Value, key: string, node: Syntax, scope: Scope): Value {
  const isFixed = is('function', value) || is('symbol', value) || (is('object', value) && value.isRef)
  return named(isFixed ? value : symbol('state', '', value, [], atOf(node, scope)), key)
}

function instanceOf(node: Class, outer: Scope, props: Obj): Obj {
  const self = object([['props', () => props]], [symbol('unknown', '', undefined, [], atOf(node, outer))])
  const scope = innerScope(outer, [['%this', () => self]])
  const started = new Set<string>()
  for (const part of node.body.body) {
    if (part.type !== 'ClassMethod' && part.type !== 'ClassProperty') continue
    const key = String(keyOf(part, scope))
    if (part.type === 'ClassMethod') {
      self.props.set(
        key,
        lazy(() => (part.kind === 'get' ? functionOf(part, scope, self).call([]) : functionOf(part, scope, self))),
      )
      continue
    }
    const value = lazy(() => (part.value ? evaluate(part.value, scope) : undefined))
    const isSignalInput = () => ['input', 'model'].includes(chainOf(value()).steps[0]?.name ?? '')
    const isInput = part.decorators?.some(
      ({ expression }) => expression.type === 'CallExpression' && lastName(expression.callee) === 'Input',
    )
    self.props.set(
      key,
      lazy(() =>
        isInput || isSignalInput()
          ? (member(props, key) ?? (isInput ? value() : chainOf(value()).steps[0]?.args?.[0]))
          : asState(value(), key, part, scope),
      ),
    )
    // An empty form group is only there for the compiler.
    const written = outer.source.text.slice(part.value?.start ?? 0, part.value?.end ?? 0)
    if (part.value && !/^(null|[\w. ]+\((\{\s*\})?\))$/.test(written) && !/FormControl\((''|"")\)/.test(written))
      started.add(key)
  }
  // What a property starts as is often said where the component sets itself up.
  const methods = node.body.body.filter((part) => part.type === 'ClassMethod')
  const setsUp = ({ key }: (typeof methods)[number]) => SETS_UP.test(lastName(key) ?? '')
  walk([...methods.filter(setsUp), ...methods.filter((method) => !setsUp(method))], (line, parents) => {
    if (
      line.type !== 'AssignmentExpression' ||
      line.left.type !== 'MemberExpression' ||
      line.left.object.type !== 'ThisExpression'
    )
      return
    const key = lastName(line.left) ?? ''
    const isForm = /^[^;]{0,80}(group|FormGroup)\b/.test(
      outer.source.text.slice(line.right.start ?? 0, (line.right.start ?? 0) + 100),
    )
    const [method] = parents
    const isStart = isForm || (method?.type === 'ClassMethod' && setsUp(method) && parents.length <= 3)
    if (started.has(key) || !isStart) return
    const inner = scopeWithin(parents, scope)
    started.add(key)
    self.props.set(
      key,
      lazy(() => asState(evaluate(line.right, inner), key, line, scope)),
    )
  })
  return self
}

function angularTemplate(node: Class, meta: Value, { source, machine }: Scope): Source | undefined {
  const url = propertyOf(meta, 'templateUrl')
  if (typeof url === 'string') {
    const file = machine.app.resolve(`./${url}`, source.file)
    const text = file && machine.app.read(file)
    return file && text !== undefined
      ? { file, text, flavor: 'angular', body: [], template: source.parseAngular?.(text, 0) }
      : undefined
  }
  const text = propertyOf(meta, 'template')
  if (typeof text !== 'string') return undefined
  return {
    ...source,
    flavor: 'angular',
    template: source.parseAngular?.(text, Math.max(0, source.text.indexOf(text, node.start ?? 0))),
  }
}

/** A class as a component: Angular's by its decorator, and React's by its `render`. */
export function classOf(node: Class, scope: Scope): Fn {
  const decorator = node.decorators?.[0]?.expression
  const meta =
    decorator?.type === 'CallExpression' && decorator.arguments[0] ? evaluate(decorator.arguments[0], scope) : undefined
  function call([given]: Value[]): Value {
    const props = merged([given])
    const self = instanceOf(node, scope, props)
    if (meta === undefined) return run(member(self, 'render'), [])
    let source: Source | undefined
    try {
      source = angularTemplate(node, meta, scope)
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error
    }
    const at = atOf(node, scope)
    if (!source?.template)
      return {
        kind: 'tag',
        name: '#gap',
        component: undefined,
        props: objectOf({ name: 'a template that is missing or does not parse' }),
        at,
      }
    const ours: [string, Thunk][] = [
      ['%props', () => props],
      ['%this', () => self],
    ]
    return evaluate(source.template, { ...innerScope(scope, [...self.props, ...ours]), source })
  }
  return { kind: 'function', call, node, scope, meta }
}
