// How a stored file grows. A release may add a field, which older releases keep as it is. Any other change takes a
// new `format_version` and an upgrade.
import type { FromSchema, JSONSchema } from 'json-schema-to-ts'
import { allowNewFields } from '../../../hooks/shapes.ts'

type VersionedSchema = { $id: string; properties: { format_version: { const: number } } }

/** Turns a record of one version into one of the next. */
export type Upgrade = (record: Record<string, unknown>) => object

export interface Format<Stored> {
  /** The version that this release writes. */
  version: number
  /** What a record must hold once it is upgraded. It allows fields that it does not name. */
  schema: { $id: string }
  /** The first takes version 1 to version 2, and so on. */
  upgrades: Upgrade[]
  /** Never set: it gives `readRecord` its type. */
  type?: Stored
}

/** Call it in a `*-schema.ts` file and export the result, so that the build compiles its validator. */
export function defineFormat<const Schema extends VersionedSchema & JSONSchema, Stored = FromSchema<Schema>>(
  schema: Schema,
  upgrades: Upgrade[] = [],
): Format<Stored> {
  const version = schema.properties.format_version.const
  if (upgrades.length !== version - 1) throw new Error(`${schema.$id} needs an upgrade for each earlier version`)
  return { version, schema: { ...allowNewFields(schema), $id: `stored/${schema.$id}` }, upgrades }
}
