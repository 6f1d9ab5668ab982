import { NO_METHOD, run } from './methods.ts'
import { member, merged } from './operations.ts'
import { lookUp, type Scope } from './scope.ts'
import { propertyOf } from './symbols.ts'
import { type At, fn, is, lazy, type Obj, object, symbol, type Thunk, unknown, type Value } from './values.ts'

type Primitive = (args: Value[], scope: Scope, at: At) => Value | typeof NO_METHOD

const refTo = (value: Thunk): Obj => ({ ...object([['value', lazy(value)]]), isRef: true })
export const unref = (value: Value) => (is('object', value) && value.isRef ? member(value, 'value') : value)

const first: Primitive = ([value]) => value
const state: Primitive = ([initial], _, at) => symbol('state', '', initial, [], at)
const ref: Primitive = ([initial], _, at) => refTo(() => symbol('state', 'ref', initial, [], at))
const computed: Primitive = ([getter]) => refTo(() => unref(run(propertyOf(getter, 'get') ?? getter, [])))
const props: Primitive = (_, scope) => lookUp('%props', scope)
const refsOf: Primitive = ([source]) =>
  is('object', source)
    ? object(
        [...source.props].map(([key, thunk]) => [key, () => refTo(thunk)]),
        source.rest,
      )
    : source

/** A component that is loaded when it is first shown. */
const loaded: Primitive = ([loader]) => {
  const result = run(propertyOf(loader, 'loader') ?? loader, [])
  return is('object', result) && result.props.has('default') ? member(result, 'default') : result
}

const useState: Primitive = ([initial], _, at) => [
  symbol('state', 'hook', is('function', initial) ? initial.call([]) : initial, [], at),
  unknown(at),
]

/** What the frameworks' own functions mean, by name. Nuxt and Svelte import none, so the package is not asked. */
export const PRIMITIVES: Record<string, Primitive> = {
  useState: (args, scope, at) => (scope.source.flavor === 'vue' ? NO_METHOD : useState(args, scope, at)),
  useReducer: ([, initial], scope, at) => useState([initial], scope, at),
  useMemo: ([compute]) => run(compute, []),
  useCallback: first,
  memo: first,
  observer: first,
  forwardRef: ([render]) =>
    is('function', render) ? { ...render, call: ([given]) => render.call([given, unknown()]) } : render,
  cloneElement: ([tag, more]) => (is('tag', tag) ? { ...tag, props: merged([tag.props, more]) } : tag),
  lazy: loaded,
  dynamic: loaded,
  loadable: loaded,
  Loadable: loaded,
  lazyRouteComponent: loaded,
  defineAsyncComponent: loaded,

  defineComponent: first,
  defineNuxtComponent: first,
  markRaw: first,
  readonly: first,
  ref,
  shallowRef: ref,
  signal: ref,
  reactive: state,
  shallowReactive: state,
  computed,
  toRefs: refsOf,
  unref: ([value]) => unref(value),
  defineProps: props,
  withDefaults: ([given, defaults]) => merged([defaults, given]),
  defineModel: ([name], scope) =>
    refTo(() => member(lookUp('%props', scope), typeof name === 'string' ? name : 'modelValue')),
  defineEmits: () => fn(() => undefined),

  $state: state,
  writable: state,
  $derived: first,
  '$derived.by': ([compute]) => run(compute, []),
  $bindable: first,
  $props: props,
}
