import type { Source } from '../parsers/source.ts'
import { evaluate } from './evaluate.ts'
import type { Machine } from './machine.ts'
import { emptyScope } from './modules.ts'
import { merged } from './operations.ts'
import { unref } from './primitives.ts'
import { declare, innerScope, named, type Scope } from './scope.ts'
import { propertyOf } from './symbols.ts'
import { type Fn, is, lazy, type Obj, object, objectOf, symbol, type Thunk, type Value } from './values.ts'

const entriesOf = (value: Value) => [...merged([value]).props]

/** `this` in a Vue component that is written with options. */
function instanceOf(options: Value, props: Obj): Obj {
  const self = merged([props])
  const call = (method: Value, ...args: Value[]) => (is('function', method) ? method.call(args, self) : undefined)
  const bound = (method: Value): Value =>
    is('function', method)
      ? {
          ...method,
          call: (args) => method.call(args, self),
          scope: method.scope && innerScope(method.scope, [['%this', () => self]]),
        }
      : method
  const add = (from: Value, wrap: (value: Value, key: string) => Value) => {
    for (const [key, thunk] of entriesOf(from))
      self.props.set(
        key,
        lazy(() => wrap(thunk(), key)),
      )
  }
  add(propertyOf(options, 'components'), (component) => component)
  add(propertyOf(options, 'methods'), bound)
  add(propertyOf(options, 'computed'), (getter) => call(propertyOf(getter, 'get') ?? getter))
  add(call(propertyOf(options, 'setup'), props), unref)
  const data = call(propertyOf(options, 'data'))
  add(data, (initial, key) => named(symbol('state', '', initial, [], is('object', data) ? data.at : undefined), key))
  return self
}

/** The names that the props of `defineProps` and `props:` would have even if nobody passed them. */
function absentProps({ text }: Source): [string, Thunk][] {
  const declared =
    /(?:defineProps\s*[<(]|\bprops\s*:|(?:interface|type) \w*Props\b)(.{0,3000}?)(?:\n\}|\}>\(|\]\)?|\}\))/s.exec(
      text,
    )?.[1] ?? ''
  return [...declared.matchAll(/\b(\w+)\??\s*:|['"](\w+)['"]/g)].map(([, typed, listed]) => [
    typed ?? listed ?? '',
    () => undefined,
  ])
}

function templateScope(source: Source, machine: Machine, props: Obj): Scope {
  const ours: [string, Thunk][] = [
    ['%props', () => props],
    ['Astro', () => objectOf({ props })],
    ...['$attrs', '$props', '$$restProps', '$$props'].map((name): [string, Thunk] => [name, () => props]),
  ]
  if (source.flavor !== 'vue')
    return declare(
      source.body,
      innerScope(
        emptyScope(source, machine),
        ours.filter(([name]) => name !== '$props'),
      ),
    )
  const given = innerScope(emptyScope(source, machine), [...absentProps(source), ...props.props, ...ours])
  const script = declare(source.body, given)
  const options = source.body.find((statement) => statement.type === 'ExportDefaultDeclaration')
  const self = options ? instanceOf(evaluate(options.declaration, script), props) : object()
  return { ...innerScope(script, self.props), unwraps: true }
}

/** A Vue, Svelte, Astro or HTML file as a function from props to markup. */
export const componentOf = (source: Source, machine: Machine): Fn => ({
  kind: 'function',
  scope: emptyScope(source, machine),
  call: ([props]) => source.template && evaluate(source.template, templateScope(source, machine, merged([props]))),
})
