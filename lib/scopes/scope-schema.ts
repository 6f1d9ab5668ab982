import type { FromSchema } from 'json-schema-to-ts'
import { AGENT_OUTCOMES } from '../../hooks/agent.ts'
import { listOf, shape, text, usageShape } from '../../hooks/shapes.ts'
import { defineFormat } from '../core/store/format.ts'

export const SCOPE_STATUSES = ['running', 'interrupted', 'crashed', ...AGENT_OUTCOMES] as const

export const scopeSchema = {
  $id: 'scope.json',
  type: 'object',
  additionalProperties: false,
  required: [
    'format_version',
    'created_at',
    'repo',
    'ref',
    'status',
    'asked',
    'conversation_id',
    'process_tag',
    'settings',
    'usage',
  ],
  properties: {
    format_version: { const: 1 },
    created_at: text,
    repo: text,
    ref: text,
    status: { enum: SCOPE_STATUSES },
    temporary: { type: 'boolean', description: 'Nobody wants it once its command has ended.' },
    config_file: text,
    provider: { ...text, description: 'The plugin that made the worktree.' },
    asked: { ...listOf(text), description: 'The plugins that were asked to make it.' },
    conversation_id: text,
    process_tag: { type: 'string', pattern: '^SKILLWRIGHT_RUN_[0-9a-f]{32}$' },
    settings: {
      type: 'object',
      additionalProperties: false,
      required: ['load', 'hide'],
      properties: {
        permission_mode: text,
        allowed_tools: listOf(text),
        timeout_seconds: { type: 'number' },
        load: listOf(shape({ name: text, file: text })),
        hide: listOf(text),
      },
    },
    prepared_files: {
      type: 'object',
      additionalProperties: text,
      description: 'What worktreeReady changed, with a stamp of each file as it was left.',
    },
    usage: usageShape,
  },
} as const

export type ScopeRecord = FromSchema<typeof scopeSchema>

export const scopeFormat = defineFormat(scopeSchema)
