import type { FromSchema } from 'json-schema-to-ts'
import {
  amount,
  count,
  findingShape,
  flag,
  having,
  listOf,
  orNull,
  problemShape,
  shape,
  text,
  textOrNull,
} from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { variablesShape as variables } from './run/session-schema.ts'

const output = (command: string, fields: { properties: object; required: string[] }) =>
  outputSchema('chain-loader', command, fields)

const status = { enum: ['active', 'completed'] } as const
const position = {
  session_id: text,
  current_chain: text,
  current_node: text,
  node_status: status,
  visit: { ...count, description: 'Give it to done, and a retry is safe.' },
}
const news = { warnings: listOf(text), chain_changed: flag }

const outcome = {
  enum: ['succeeded', 'failed'],
  description: "Present once the chain's end has been reached.",
} as const

const checkResult = shape({
  command: text,
  passed: flag,
  exit_code: { ...orNull(count), description: 'null if it ran out of time, or a signal ended it.' },
  timed_out: flag,
  output: { ...text, description: 'The end of what it printed.' },
})

const node = having(
  { type: { enum: ['step', 'decision', 'delegate'] }, name: text },
  {
    content: text,
    link_folders: { ...listOf(text), description: 'Where the relative links in the content start, if it has any.' },
    prompt: text,
    choices: listOf(shape({ index: count, label: text, description: text, next: textOrNull })),
    default: textOrNull,
    chain: text,
    round: { ...count, description: 'For a node with max_visits: which visit to it this is.' },
    max_visits: count,
    check: { ...text, description: 'The command that done will run.' },
    check_timeout_seconds: amount,
    ends_in_failure: { ...flag, description: 'The session fails when this step is done.' },
  },
)

/** The current node or, with status `completed`, the summary. */
const walk = having(
  { session_id: text, status, variables },
  {
    ...position,
    ...node.properties,
    ...news,
    page: count,
    pages: count,
    delegate_depth: count,
    preloaded_keys: listOf(text),
    choice: text,
    default_taken: flag,
    routed_from: text,
    returned_from_delegate: flag,
    already_done: flag,
    summary: text,
    ended_early: flag,
    outcome,
    exhausted: { ...listOf(text), description: 'The nodes, as chain:node, that had had their max_visits.' },
    check_result: { ...checkResult, description: 'Of the check that this call ran.' },
    refusal: shape({ plugin: text, reason: text }),
  },
)

const outline = {
  skill: text,
  chain_id: text,
  name: text,
  description: text,
  node_count: count,
  entries: listOf(shape({ name: text, node: text, description: text })),
  path: text,
}
const triggers = { type: 'object' }
const broken = shape({ file: text, line: count, column: orNull(count), message: text })
const summary = { ...position, skill_name: text, status, ended_early: flag, started_at: text, updated_at: text }
const validation = shape({
  results: listOf(shape({ path: text, chain_id: text, skill: text, findings: listOf(findingShape) })),
  errors: count,
  warnings: count,
})
const authored = {
  chain_id: text,
  files: listOf(text),
  written: flag,
  nodes: shape({ step: count, decision: count, delegate: count }),
  validation,
}

export const listOutput = output('list', shape({ chains: listOf(having(outline, { triggers, broken })), total: count }))
export const inspectOutput = output(
  'inspect',
  having(
    {
      ...outline,
      nodes: listOf(
        having(
          { id: text, type: text, name: text, next: listOf(textOrNull) },
          { check: text, max_visits: count, ends_in_failure: flag },
        ),
      ),
      topology: text,
    },
    { triggers },
  ),
)
export const startOutput = output('start', walk)
export const nextOutput = output('next', walk)
export const doneOutput = output('done', walk)
export const setOutput = output('set', shape({ ...position, variables }))
export const statusOutput = output(
  'status',
  having(
    {
      ...summary,
      nesting_depth: count,
      current_chain_total_nodes: count,
      chain_stack_depth: count,
      history_length: count,
      loaded_count: count,
      preloaded_keys: listOf(text),
      variables,
    },
    { ...news, outcome },
  ),
)
export const contentOutput = output(
  'content',
  having(
    {
      session_id: text,
      entries: listOf(shape({ node_id: text, chain_id: text, content: text, loaded_at: text })),
      total: count,
      preloads: listOf(shape({ key: text, chain_id: text, source: text, content: text })),
    },
    { text: { ...text, description: 'With a page: that page, in place of the lists.' }, page: count, pages: count },
  ),
)
export const completeOutput = output(
  'complete',
  having({ status, session_id: text, summary: text, ended_early: flag, loaded_content_count: count }, { outcome }),
)
export const visualizeOutput = output(
  'visualize',
  having(
    {
      session_id: text,
      visualization: text,
      nesting_depth: count,
      progress: shape({ completed: count, total: count }),
    },
    { ...news, outcome },
  ),
)
export const sessionsOutput = output(
  'sessions',
  shape({
    sessions: listOf(having(summary, { outcome })),
    total: count,
    problems: listOf(shape({ session_id: text, ...problemShape.properties })),
  }),
)
export const cleanOutput = output('clean', shape({ removed: listOf(text), kept: count }))
export const validateOutput = output('validate', validation)
export const generateOutput = output(
  'generate',
  shape({
    ...authored,
    decision_hints: listOf(shape({ file: text, line: count, text })),
    phase_files: listOf(text),
    warnings: listOf(text),
  }),
)
export const newOutput = output('new', shape(authored))
export const graphOutput = output('graph', shape({ chain_id: text, mermaid: text }))

export type ShownNode = FromSchema<typeof node>
export type CheckResult = FromSchema<typeof checkResult>
