import type { FromSchema } from 'json-schema-to-ts'
import { count, findingShape, flag, listOf, orNull, shape, text, textOrNull, usageShape } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'

const verdict = shape({
  host: text,
  state: {
    enum: ['whole', 'cut', 'name-only', 'misread', 'hidden', 'dropped'],
    description: 'What reaches the model, if the catalog has room and no other skill has the same name.',
  },
  reason: { ...textOrNull, description: 'null if the state is whole, or if the host gives only names.' },
  installed: { ...flag, description: 'The skill lies in a folder that the host reads when it is started here.' },
})
const result = shape({
  path: text,
  name: textOrNull,
  description: textOrNull,
  findings: listOf(findingShape),
  fixed: { ...listOf(text), description: 'The rules whose findings --fix fixed.' },
  hosts: { ...listOf(verdict), description: 'One for each target that loads skills.' },
})
const validate = shape({ results: listOf(result), errors: count, warnings: count })

const create = shape({ name: text, path: text, dir: text, files: listOf(text) })

const archiveFields = {
  path: { ...textOrNull, description: 'The archive; null if the skill was refused.' },
  files: listOf(text),
  dropped_keys: listOf(text),
  findings: listOf(findingShape),
} as const
const archive = shape(archiveFields)
const pack = shape({
  ...archiveFields,
  path: { ...textOrNull, description: 'null if the skill was refused, or if there are several.' },
  packages: listOf(
    shape({
      name: text,
      skill: { ...text, description: 'The path of its SKILL.md.' },
      ...archiveFields,
      error: orNull(shape({ code: text, message: text, hint: text })),
    }),
  ),
})

const collection = shape({
  dirs: { ...listOf(text), description: 'What skills.collectionDirs holds, from the folder of the config.' },
  dirs_to_add: { ...listOf(text), description: 'What a config that was there already lacks.' },
  skills: { ...listOf(text), description: 'The SKILL.md of each skill in dirs.' },
  unlisted: { ...listOf(text), description: 'Those of the skills that need dirs_to_add.' },
  left_out: listOf(shape({ path: text, reason: text })),
})

const source = { enum: ['bundled', 'extra', 'managed', 'project'] } as const
const catalogSkill = shape({
  name: text,
  description: text,
  source,
  in_collection: { ...flag, description: 'It was found through skills.collectionDirs. Its source is project.' },
  path: text,
  eligible: flag,
  broken: flag,
  reasons: listOf(text),
  install: listOf(text),
  shadows: listOf(shape({ source, path: text })),
  aliases: listOf(text),
  user_invocable: flag,
  model_invocable: flag,
  listed: {
    enum: ['whole', 'cut', 'name-only', 'over-budget', 'hidden'],
    description: 'How much of it the model sees.',
  },
})
const catalog = shape({
  host: textOrNull,
  skills: listOf(catalogSkill),
  size: shape({
    needed: count,
    budget: orNull(count),
    reserved: { ...count, description: "How much of the budget the host's own skills take." },
    unit: { enum: ['characters', 'bytes'] },
  }),
  warnings: listOf(text),
  prompt: text,
})

const show = shape({
  name: text,
  path: text,
  resource: textOrNull,
  content: text,
  tokens: shape({ catalog: count, body: count, resources: count }),
  resources: listOf(shape({ path: text, bytes: count, tokens: orNull(count) })),
})

const run = shape({
  name: text,
  path: text,
  dir: { ...text, description: "The skill's folder, where its relative paths start." },
  mode: { enum: ['inline', 'tool', 'fork'] },
  prompt: { ...textOrNull, description: 'inline: the prompt to follow.' },
  tool_call: orNull(shape({ tool: text, input: { type: 'object' } })),
  summary: { ...textOrNull, description: "fork: the subagent's last message." },
  model: textOrNull,
  usage: orNull(usageShape),
})

export type ReportedFinding = FromSchema<typeof findingShape>
export type Verdict = FromSchema<typeof verdict>
export type SkillResult = FromSchema<typeof result>
export type ValidateFields = FromSchema<typeof validate>
export type CreateFields = FromSchema<typeof create>
export type Archive = FromSchema<typeof archive>
export type InitCollection = FromSchema<typeof collection>
export type PackageFields = FromSchema<typeof pack>
export type Source = FromSchema<typeof source>
export type CatalogSkill = FromSchema<typeof catalogSkill>
export type CatalogFields = FromSchema<typeof catalog>
export type ShowFields = FromSchema<typeof show>
export type RunSkillFields = FromSchema<typeof run>

export const validateOutput = outputSchema('skill-writer', 'validate', validate)
export const createOutput = outputSchema('skill-writer', 'create', create)
export const packageOutput = outputSchema('skill-writer', 'package', pack)
export const catalogOutput = outputSchema('skill-writer', 'catalog', catalog)
export const showOutput = outputSchema('skill-writer', 'show', show)
export const runOutput = outputSchema('skill-writer', 'run', run)
export const initOutput = outputSchema(
  'skill-writer',
  'init',
  shape({
    config: text,
    skills_dir: { ...text, description: 'The first of skills_dirs.' },
    skills_dirs: listOf(text),
    written: listOf(text),
    unchanged: listOf(text),
    edited: listOf(text),
    collection,
  }),
)
