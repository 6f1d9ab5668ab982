import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { scopeOf } from '../evaluator/modules.ts'
import { chainOf, initialValue, packageOf } from '../evaluator/symbols.ts'
import { type FunctionValue, firstDefined, is, isScalar, member, type Tag, type Value } from '../evaluator/values.ts'
import type { Syntax } from '../parsers/source.ts'

export type PageFile = Pick<Route, 'entry' | 'component' | 'props'>

const firstPageOf = (values: Value[], app: App) => firstDefined(values, (value) => pageOf(value, app))

/** Whether a declaration is the function, or wraps it as `memo(…)` does. */
function declares(declaration: Syntax, node: Syntax): boolean {
  if (declaration.type === 'CallExpression') return declaration.arguments.some((given) => declares(given, node))
  return 'expression' in declaration && typeof declaration.expression === 'object'
    ? declares(declaration.expression, node)
    : declaration.start === node.start
}

/** The page that `() => import('./page')` loads, whatever the function is called and wherever it stands. */
function loadedBy(component: FunctionValue, code: string, app: App): PageFile | undefined {
  if (!/\b(import|require)\(/.test(code)) return undefined
  const result = component.call([])
  const isModule = is('object', result) || is('function', result) || packageOf(result).startsWith('?')
  return isModule ? pageOf(result, app) : undefined
}

function ofFunction(component: FunctionValue, app: App): PageFile | undefined {
  const { scope, node } = component
  if (!scope) return undefined
  const { file: entry, text, body } = scope.source
  if (!node) return { entry }
  const start = node.start ?? 0
  const end = 'end' in node ? (node.end ?? start) : start
  const loaded = node.type.includes('Function') ? loadedBy(component, text.slice(start, end), app) : undefined
  if (loaded) return loaded
  const same = (value: Value) =>
    is('function', value) && value.node?.start === node.start && value.scope?.source.file === entry
  const name = [...(scopeOf(entry, scope.evaluation)?.names ?? [])].find(
    ([other, thunk]) => /^[A-Z]/.test(other) && same(thunk()),
  )?.[0]
  if (name) return { entry, component: name }
  const exported = body.find((statement) => statement.type === 'ExportDefaultDeclaration')?.declaration
  if (exported && declares(exported, node)) return { entry }
  // Otherwise it is written in the route itself, as `() => <Page />` is.
  const isWithinExport = exported && (exported.start ?? 0) <= start && start < (exported.end ?? 0)
  const fallback = isWithinExport && exported.type !== 'ArrayExpression' ? { entry } : undefined
  return pageOf(component.call([]), app) ?? fallback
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
