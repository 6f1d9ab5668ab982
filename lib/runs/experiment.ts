// What a feature supplies so that its work can be planned, stored, done and resumed.

import type { Outcome } from '../core/context.ts'
import type { Need } from '../core/next.ts'
import type { Format } from '../core/store/format.ts'
import type { Copies } from './kept-copies.ts'
import type { Subject } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'
import type { Session } from './session.ts'

/** A plan that has not been agreed to yet. */
export interface Draft<Plan> extends Copies {
  plan: Plan
  /** What the plan holds word for word, each with the file that it is from. */
  quoted: { source: string; content: unknown }[]
  /** Other paths whose files reach the agent, committed or not. */
  givenPaths?: string[]
}

/** What `eval`, `trigger` or `improve` adds to the life cycle. */
export interface Experiment<Plan extends BasePlan> {
  subject: Subject
  /** The folder of its runs, among the skill's results. */
  folder: string
  format: Format<Plan>
  /** A new plan, or how the command ends if there is nothing to plan from. */
  draftPlan(): Promise<Draft<Plan> | Outcome>
  /** A stored plan with what this command may change in it. It throws on any other change. */
  resumePlan(stored: Plan, hasResults: boolean): Promise<Plan>
  /** Whether a run has finished whose result counts. */
  hasResults(plan: Plan, dir: string): boolean
  /** What the developer is asked to agree to. `totals` completes "May I start …". */
  describePlan(plan: Plan): { fields: object; totals: string; text: string; emptyStarts?: 'some' | 'all' }
  localPaths?(plan: Plan): Record<string, string>
  /** Does the work that is left, and reports on all of it. */
  measure(session: Session<Plan>): Promise<Outcome>
  /** The most runs still to go, where `measure` hands its jobs over in stages. */
  countRunsLeft?(session: Session<Plan>): number
  /** What can be said of work that stopped short. */
  reportUnfinished(session: Session<Plan>, need: Need): Promise<Outcome>
}
