// What the names in a piece of code stand for, and the budget of steps within which it is followed.

import type { App } from '../app/app.ts'
import type { Source, Syntax } from '../parsers/source.ts'
import { is, lazy, member, type ObjectValue, type Position, symbol, type Thunk, type Value } from './values.ts'

export interface Scope {
  source: Source
  evaluation: Evaluation
  parent?: Scope
  /** The evaluator's own, `%this` and `%props`, start with a character that no identifier can. */
  names: Map<string, Thunk>
  /** Within a Vue template, where a ref is read without `.value`. */
  unwraps?: boolean
}

export const innerScope = (parent: Scope, names: Iterable<[string, Thunk]> = []): Scope => ({
  ...parent,
  parent,
  names: new Map(names),
})

export const emptyScope = (source: Source, evaluation: Evaluation): Scope => ({ source, evaluation, names: new Map() })

export const positionOf = (node: Syntax, { source }: Scope): Position => ({ source, offset: node.start ?? 0 })

/** The nearest scope that declares a name. */
export const ownerOf = (name: string, scope: Scope | undefined): Scope | undefined =>
  scope === undefined || scope.names.has(name) ? scope : ownerOf(name, scope.parent)

export function lookUp(name: string, scope: Scope, at?: Position): Value {
  const thunk = ownerOf(name, scope)?.names.get(name)
  if (thunk) return thunk()
  // Svelte reads the store `form` as `$form`.
  const isStore = scope.source.flavor === 'svelte' && !/^\$(props|state|derived|bindable)$/.test(name)
  if (isStore && ownerOf(name.replace(/^\$/, ''), scope)) return lookUp(name.slice(1), scope, at)
  return name === 'undefined' ? undefined : symbol('global', name, undefined, [], at)
}

/** Gives a symbol the name of the first variable to hold it, since forms know their fields by such names. */
export function withAlias(value: Value, alias: string): Value {
  if (is('object', value) && value.isRef)
    return { ...value, members: new Map([['value', lazy(() => withAlias(member(value, 'value'), alias))]]) }
  return is('symbol', value) && !value.alias ? { ...value, alias } : value
}

/** One reading of an app. Nothing is shared between two, so the result does not depend on their order. */
export interface Evaluation {
  app: App
  modules: Map<string, ObjectValue>
  stepsLeft: number
  depth: number
}

class OutOfSteps extends Error {}

export const createEvaluation = (app: App, steps = 500_000): Evaluation => ({
  app,
  modules: new Map(),
  stepsLeft: steps,
  depth: 0,
})

export function spendSteps(evaluation: Evaluation, steps = 1): void {
  evaluation.stepsLeft -= steps
  if (evaluation.stepsLeft < 0) throw new OutOfSteps()
}

/** What `work` gives; `undefined` if the code is too large or too deeply nested to follow. */
export function withinLimits<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof OutOfSteps || error instanceof RangeError) return undefined
    throw error
  }
}
