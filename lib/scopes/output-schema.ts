import type { FromSchema } from 'json-schema-to-ts'
import { AGENT_OUTCOMES } from '../../hooks/agent.ts'
import {
  changeShape,
  count,
  flag,
  having,
  listOf,
  orNull,
  problemShape,
  shape,
  text,
  textOrNull,
  usageShape,
} from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { SCOPE_STATUSES } from './scope-schema.ts'

const place = { scope: text, scope_dir: text, worktree: text, history: text, branch: text, repo: text }
const status = { enum: [...SCOPE_STATUSES, 'killed'] } as const

const run = shape({
  ...place,
  agent: text,
  outcome: { enum: AGENT_OUTCOMES },
  text,
  usage: usageShape,
  conversation_id: text,
  model: textOrNull,
  resets_at: textOrNull,
  denials: listOf(shape({ tool: text, input: {} })),
  fallbacks: listOf(shape({ from: text, to: text })),
  replayed: flag,
})

const problems = listOf(shape({ scope: text, ...problemShape.properties }))
const clean = shape({ removed: listOf(text), problems })
const scopes = shape({ scopes: listOf(shape({ ...place, status, created_at: text, usage: usageShape })), problems })

const toolResult = shape({ text, failed: flag, omitted_characters: count })
const entry = {
  oneOf: [
    shape({ type: { const: 'message' }, role: { enum: ['user', 'assistant'] }, text, subagent: flag }),
    shape({
      type: { const: 'tool_call' },
      number: count,
      name: text,
      input: {},
      result: orNull(toolResult),
      subagent: flag,
    }),
    shape({ type: { const: 'failure' }, outcome: text, text }),
  ],
} as const
const history = shape({
  ...place,
  status,
  entries: listOf(entry),
  files_changed: { ...orNull(listOf(changeShape)), description: 'null where git cannot tell.' },
  usage: usageShape,
})

export type RunFields = FromSchema<typeof run>
export type CleanFields = FromSchema<typeof clean>
export type ScopesFields = FromSchema<typeof scopes>
export type HistoryFields = FromSchema<typeof history>
export type HistoryEntry = FromSchema<typeof entry>
export type FileChange = FromSchema<typeof changeShape>

export const testOutput = outputSchema('skill-writer', 'test', having(run.properties, { run_id: text }))
export const askOutput = outputSchema('skill-writer', 'ask', run)
export const cleanOutput = outputSchema('skill-writer', 'clean', clean)
export const scopesOutput = outputSchema('skill-writer', 'scopes', scopes)
export const historyOutput = outputSchema('skill-writer', 'history', history)
