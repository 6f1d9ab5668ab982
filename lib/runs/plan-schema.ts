import type { FromSchema } from 'json-schema-to-ts'
import { agentsShape, conditionsShape } from '../../hooks/results-schema.ts'
import { amount, flag, having, listOf, orNull, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'

/** The schema of a stored file at format version 1. Files from an earlier release lack the `optional` fields. */
export const stored = <const Fields extends Record<string, object>, const Optional extends Record<never, object>>(
  $id: string,
  fields: Fields,
  optional = {} as Optional,
) => ({ $id, ...having({ format_version: { const: 1 }, ...fields }, optional) }) as const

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

/** A plan that lacks these shares a worktree of the repository, attaches the skill, and is all Claude Code's. */
export const planOptions = {
  conditions: conditionsShape,
  agents: agentsShape,
  skill_places: { ...listOf(text), description: "The skill's folders in the repository, relative to it." },
  other_skills: { ...listOf(text), description: 'The folders of other skills that the runs do not get, likewise.' },
  partial_skill: { ...flag, description: "Some of the skill's files could not be listed." },
  plugin: { ...shape({ root: text, skill_path: text, hash: text }), description: 'The plugin that ships the skill.' },
  user_setup: { ...listOf(text), description: "What the runs will have of the user's own set-up." },
} as const

export const originalsSchema = stored('eval-originals.json', {
  files: listOf(
    shape({
      copy: { ...text, description: "A file in the eval's folder that was masked or left out, as it holds a secret." },
      original: { ...text, description: 'Where the runs get it from.' },
      hash: { ...textOrNull, description: 'Of the original; null for a credential file, which may change.' },
    }),
  ),
})

const basePlanSchema = stored('internal/base-plan.json', basePlan, planOptions)

export type BasePlan = FromSchema<typeof basePlanSchema>
export type Originals = FromSchema<typeof originalsSchema>

export const basePlanFormat = defineFormat(basePlanSchema)
export const originalsFormat = defineFormat(originalsSchema)
