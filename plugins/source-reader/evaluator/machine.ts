import type { App } from '../app/app.ts'
import type { Obj } from './values.ts'

/** One reading of an app. Nothing is shared between two, so the result does not depend on their order. */
export interface Machine {
  app: App
  modules: Map<string, Obj>
  stepsLeft: number
  depth: number
}

export const MAX_DEPTH = 48

export class OutOfSteps extends Error {}

export const createMachine = (app: App, steps = 500_000): Machine => ({
  app,
  modules: new Map(),
  stepsLeft: steps,
  depth: 0,
})

export function spend(machine: Machine, steps = 1): void {
  machine.stepsLeft -= steps
  if (machine.stepsLeft < 0) throw new OutOfSteps()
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
