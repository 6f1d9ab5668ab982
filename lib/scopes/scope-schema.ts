import type { FromSchema } from 'json-schema-to-ts'
import { AGENT_OUTCOMES } from '../../hooks/agent.ts'
import { conditionsShape } from '../../hooks/results-schema.ts'
import { flag, having, listOf, shape, text, usageShape } from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'

export const SCOPE_STATUSES = ['running', 'interrupted', 'crashed', ...AGENT_OUTCOMES] as const

const skills = listOf(shape({ name: text, file: text }))

const settings = having(
  { load: skills, hide: listOf(text) },
  {
    install: skills,
    plugin: shape({ name: text, dir: text }),
    permission_mode: text,
    allowed_tools: listOf(text),
    timeout_seconds: { type: 'number' },
  },
)

export const scopeSchema = {
  $id: 'scope.json',
  ...having(
    {
      format_version: { const: 1 },
      created_at: text,
      repo: text,
      ref: text,
      status: { enum: SCOPE_STATUSES },
      asked: { ...listOf(text), description: 'The plugins that were asked to make the worktree.' },
      conversation_id: text,
      process_tag: { type: 'string', pattern: '^SKILLWRIGHT_RUN_[0-9a-f]{32}$' },
      settings,
      usage: usageShape,
    },
    {
      temporary: { type: 'boolean', description: 'Nobody wants it once its command has ended.' },
      config_file: text,
      agent: { ...text, description: 'The agent that holds its conversation. Default: claude.' },
      conditions: conditionsShape,
      empty: { ...flag, description: 'Its workspace started as an empty folder.' },
      pinned: {
        ...shape({ names: listOf(text), dir: text }),
        description: 'The one version of a skill that it may reach.',
      },
      provider: { ...text, description: 'The plugin that made the worktree.' },
      prepared_files: {
        type: 'object',
        additionalProperties: text,
        description: 'What worktreeReady changed, with a stamp of each file as it was left.',
      },
    },
  ),
} as const

export type ScopeRecord = FromSchema<typeof scopeSchema>

export const scopeFormat = defineFormat(scopeSchema)
