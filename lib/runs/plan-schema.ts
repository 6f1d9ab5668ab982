import type { FromSchema } from 'json-schema-to-ts'
import { amount, listOf, orNull, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'

/** The schema of a stored file at format version 1. */
export const stored = <const Properties extends Record<string, object>>($id: string, properties: Properties) =>
  ({ $id, ...shape({ format_version: { const: 1 }, ...properties }) }) as const

/** A schema with more fields, which files from an earlier release lack. */
export const withOptional = <const Schema extends { properties: object }, const Optional extends object>(
  schema: Schema,
  optional: Optional,
) => ({ ...schema, properties: { ...schema.properties, ...optional } }) as Schema & { properties: Optional }

/** What every plan has. */
export const basePlan = {
  run_id: text,
  created_at: text,
  source: orNull(shape({ repo: text, ref: text })),
  rubric_paths: { ...listOf(text), description: 'Where the criteria lie, including those of scenarios left out.' },
  permission_mode: textOrNull,
  allowed_tools: listOf(text),
  timeout_seconds: amount,
}

export const originalsSchema = stored('eval-originals.json', {
  files: listOf(
    shape({
      copy: { ...text, description: "A file in the eval's folder that was masked or left out, as it holds a secret." },
      original: { ...text, description: 'Where the runs get it from.' },
      hash: { ...textOrNull, description: 'Of the original; null for a credential file, which may change.' },
    }),
  ),
})

export type BasePlan = FromSchema<ReturnType<typeof stored<typeof basePlan>>>
export type Originals = FromSchema<typeof originalsSchema>

export const basePlanFormat = defineFormat(stored('internal/base-plan.json', basePlan))
export const originalsFormat = defineFormat(originalsSchema)
