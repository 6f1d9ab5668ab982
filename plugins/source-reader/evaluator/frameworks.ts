// What the functions of React, Vue, Svelte and Angular mean to the evaluator.

import { callValue, NO_METHOD } from './javascript.ts'
import { lookUp, type Scope } from './scope.ts'
import { propertyOf } from './symbols.ts'
import {
  is,
  lazy,
  member,
  merged,
  type ObjectValue,
  object,
  type Position,
  symbol,
  type Thunk,
  unknown,
  type Value,
} from './values.ts'

type FrameworkFunction = (args: Value[], scope: Scope, at: Position) => Value | typeof NO_METHOD

const refTo = (value: Thunk): ObjectValue => ({ ...object([['value', lazy(value)]]), isRef: true })
export const unref = (value: Value) => (is('object', value) && value.isRef ? member(value, 'value') : value)

const first: FrameworkFunction = ([value]) => value
const state: FrameworkFunction = ([initial], _, at) => symbol('state', '', initial, [], at)
const ref: FrameworkFunction = ([initial], _, at) => refTo(() => symbol('state', 'ref', initial, [], at))
const computed: FrameworkFunction = ([getter]) => refTo(() => unref(callValue(propertyOf(getter, 'get') ?? getter, [])))
const props: FrameworkFunction = (_, scope) => lookUp('%props', scope)
const refsOf: FrameworkFunction = ([source]) => {
  if (!is('object', source)) return source
  const refs = [...source.members].map(([key, thunk]): [string, Thunk] => [key, () => refTo(thunk)])
  return object(refs, source.rest)
}

/** A component that is loaded when it is first shown. */
const loaded: FrameworkFunction = ([loader]) => {
  const result = callValue(propertyOf(loader, 'loader') ?? loader, [])
  return is('object', result) && result.members.has('default') ? member(result, 'default') : result
}

const useState: FrameworkFunction = ([initial], _, at) => [
  symbol('state', 'hook', is('function', initial) ? initial.call([]) : initial, [], at),
  unknown(at),
]

/** By name alone, whatever the package, since Nuxt and Svelte code uses them with no import. */
export const FRAMEWORK_FUNCTIONS: Record<string, FrameworkFunction> = {
  useState: (args, scope, at) => (scope.source.flavor === 'vue' ? NO_METHOD : useState(args, scope, at)),
  useReducer: ([, initial], scope, at) => useState([initial], scope, at),
  useMemo: ([compute]) => callValue(compute, []),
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
  defineEmits: () => ({ kind: 'function', call: () => undefined }),

  $state: state,
  writable: state,
  $derived: first,
  '$derived.by': ([compute]) => callValue(compute, []),
  $bindable: first,
  $props: props,
}
