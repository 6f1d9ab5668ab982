import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { scopeOf } from '../evaluator/modules.ts'
import { chainOf, initialValue, packageOf } from '../evaluator/symbols.ts'
import { type FunctionValue, firstDefined, is, isScalar, member, type Tag, type Value } from '../evaluator/values.ts'

export type PageFile = Pick<Route, 'entry' | 'component' | 'props'>

const firstPageOf = (values: Value[], app: App) => firstDefined(values, (value) => pageOf(value, app))

function ofFunction(component: FunctionValue, app: App): PageFile | undefined {
  const { scope, node } = component
  if (!scope) return undefined
  const entry = scope.source.file
  if (!node) return { entry }
  const holds = ({ start, end }: { start?: number | null; end?: number | null }) =>
    (start ?? 0) <= (node.start ?? 0) && (node.start ?? 0) < (end ?? 0)
  const same = (value: Value) =>
    is('function', value) && value.node?.start === node.start && value.scope?.source.file === entry
  const name = [...(scopeOf(entry, scope.evaluation)?.names ?? [])].find(
    ([other, thunk]) => /^[A-Z]/.test(other) && same(thunk()),
  )?.[0]
  if (name) return { entry, component: name }
  const isDefault = scope.source.body.some(
    (statement) =>
      statement.type === 'ExportDefaultDeclaration' &&
      holds(statement) &&
      statement.declaration.type !== 'ArrayExpression',
  )
  // Otherwise it is written in the route itself: `() => import('./page')`, or `() => <Page />`.
  return isDefault ? { entry } : pageOf(component.call([]), app)
}

/** The innermost of the app's components, since those around it guard it or lay it out. */
function ofTag({ props, component }: Tag, app: App): PageFile | undefined {
  const held = ['children', 'component', 'element'].map((key) => props.members.get(key)?.())
  const inner = firstPageOf(held, app)
  if (inner) return inner
  const page = pageOf(component, app)
  const given = [...props.members]
    .map(([key, thunk]) => [key, thunk()] as const)
    .filter(([, value]) => isScalar(value) && value !== undefined && value !== null)
  return page && { ...page, props: Object.fromEntries(given) as Route['props'] }
}

/** The file and name of the component that a route's value comes down to. */
export function pageOf(given: Value, app: App): PageFile | undefined {
  const value = is('symbol', given) && given.op === 'state' ? initialValue(given) : given
  if (Array.isArray(value)) return firstPageOf(value.toReversed(), app)
  if (is('function', value)) return ofFunction(value, app)
  if (is('tag', value)) return ofTag(value, app)
  if (is('either', value)) return firstPageOf([value.yes, value.no], app)
  if (is('object', value)) {
    const exported = ['default', 'Component', 'element'].map((key) => member(value, key))
    return firstPageOf(exported, app)
  }
  const unread = packageOf(value).slice(1)
  if (app.has(unread)) return { entry: unread }
  const wrapped = chainOf(value).steps.flatMap(({ args = [] }) => args)
  return firstPageOf(wrapped.toReversed(), app)
}
