// What every type of check is made of. Each has a file in this folder, and a row in table.ts.

import type { FromSchema, JSONSchema } from 'json-schema-to-ts'
import type { Criterion, Grading } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { text } from '../../../hooks/shapes.ts'

export type Check = NonNullable<Criterion['check']>

/** `wasMissing` marks the failure of a command whose script is not there. That may be the run's fault, but proves nothing. */
export type Result = Parameters<Grading['grade']>[1] & { wasMissing?: boolean }

/** Gives the error for a check that cannot be used. */
export type Refuse = (fault: string, hint: string) => Error

/** Runs a check that is a part of another. */
export type RunPart = (check: Check) => Promise<Result>

/** What a check looks at. A known solution can show files and an answer, but no conduct: calls, or what they used. */
export type Subject = 'answer' | 'files' | 'conduct'

export interface CheckType<Fields = never> {
  schema: { required: readonly string[]; properties: object }
  /** The fields that its one-line form stands for. */
  short?(value: string, refuse: Refuse): object
  /** Throws for what its schema lets through, and could not run or could be misread. */
  verify?(check: Fields, refuse: Refuse): void
  /** The checks that it is made of. */
  parts?(check: Fields): Check[]
  /** Left out by a check that only combines its parts. */
  subject?(check: Fields): Subject
  /** Whether it only forbids something, so that a run which does nothing is meant to pass. */
  forbids?(check: Fields): boolean
  run(check: Fields, run: Grading, ctx: HookContext, runPart: RunPart): Result | Promise<Result>
}

export const fields = <const Properties extends Record<string, object>, const Required extends string[]>(
  required: Required,
  properties: Properties,
) => ({ type: 'object', additionalProperties: false, required, properties: { type: text, ...properties } }) as const

export type FieldsOf<Schema extends JSONSchema> = FromSchema<Schema>

const someText = { type: 'string', minLength: 1 } as const

/** One text or several. An empty one would be found anywhere. */
export const texts = { type: ['string', 'array'], minLength: 1, minItems: 1, items: someText } as const
