import type { FromSchema } from 'json-schema-to-ts'
import { flag, listOf, text } from './shapes.ts'

const word = { type: 'string', minLength: 1 } as const
const target = {
  type: ['string', 'null'],
  minLength: 1,
  description: 'A node id, null for the end, or "->name" to jump to another chain.',
} as const

export const variableValue = { type: ['string', 'number', 'boolean'] } as const

/** Any node may bound the loop that it is in. */
const bound = {
  max_visits: { type: 'integer', minimum: 1, description: 'How often a session may arrive here.' },
  on_exhausted: { ...target, description: 'The target for every arrival past max_visits.' },
} as const

const step = {
  type: 'object',
  additionalProperties: false,
  required: ['type', 'name', 'next'],
  properties: {
    type: { const: 'step' },
    name: text,
    description: text,
    content_files: { ...listOf(word), description: 'References, which come first.' },
    content_ref: { ...word, description: 'A reference, such as "@phases/01-plan.md".' },
    content_inline: { ...text, description: 'Text, which comes last.' },
    next: target,
    check: { type: 'string', pattern: '\\S', description: 'A bash command that must exit 0 before done moves on.' },
    check_timeout_seconds: { type: 'number', exclusiveMinimum: 0, maximum: 86_400, description: 'Default: 600.' },
    outcome: { enum: ['succeeded', 'failed'], description: 'How a chain that ends here has turned out.' },
    ...bound,
  },
} as const

const decision = {
  type: 'object',
  additionalProperties: false,
  required: ['type', 'name', 'prompt', 'choices', 'default'],
  properties: {
    type: { const: 'decision' },
    name: text,
    description: text,
    prompt: text,
    choices: {
      type: 'array',
      minItems: 1,
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['label', 'next'],
        properties: { label: word, description: text, next: target },
      },
    },
    default: { ...target, description: 'The target, not the index, for a choice that matches nothing.' },
    ...bound,
  },
} as const

const delegate = {
  type: 'object',
  additionalProperties: false,
  required: ['type', 'name', 'chain'],
  properties: {
    type: { const: 'delegate' },
    name: text,
    description: text,
    chain: { ...word, description: 'The chain to run before going on.' },
    entry_name: word,
    pass_variables: { ...listOf(word), description: 'Default: all.' },
    receive_variables: { ...listOf(word), description: 'Default: none.' },
    next: target,
    ...bound,
  },
} as const

const head = {
  type: 'object',
  additionalProperties: false,
  required: ['chain_id', 'name', 'description', 'version', 'nodes'],
  properties: {
    $schema: text,
    chain_id: { ...word, description: 'The name of the file, without .json.' },
    name: text,
    description: text,
    version: { type: ['string', 'number'] },
    entry: { ...word, description: 'The first node. The first of "entries" outranks it.' },
    entries: listOf({
      type: 'object',
      additionalProperties: false,
      required: ['name', 'node'],
      properties: { name: word, node: word, description: text },
    }),
    triggers: {
      type: 'object',
      additionalProperties: false,
      properties: { task_types: listOf(text), keywords: listOf(text), scope: text },
    },
    preload: {
      description: 'Texts for the whole session: [{key, source, required}] or {key: source}.',
      type: ['array', 'object'],
      additionalProperties: word,
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['key', 'source'],
        properties: { key: word, source: word, required: flag },
      },
    },
    variables: {
      type: 'object',
      additionalProperties: {
        type: 'object',
        additionalProperties: false,
        required: ['type'],
        properties: { type: { enum: ['string', 'number', 'boolean'] }, default: variableValue, description: text },
      },
    },
    nodes: { type: 'object', minProperties: 1 },
  },
} as const

// The parts are checked one by one, so that a fault in one node blocks no other.
export const headSchema = { $id: 'internal/chain-head.json', ...head } as const
export const stepSchema = { $id: 'internal/chain-step.json', ...step } as const
export const decisionSchema = { $id: 'internal/chain-decision.json', ...decision } as const
export const delegateSchema = { $id: 'internal/chain-delegate.json', ...delegate } as const

const anyOfKeys = (...keys: string[]) => keys.map((key) => ({ type: 'object', required: [key] }))
const shapes = {
  step: { ...step, anyOf: anyOfKeys('content_files', 'content_ref', 'content_inline') },
  decision,
  delegate,
}

/** The whole file, for editors. */
export const chainSchema = {
  $id: 'chain.json',
  ...head,
  anyOf: anyOfKeys('entry', 'entries'),
  properties: {
    ...head.properties,
    nodes: {
      ...head.properties.nodes,
      additionalProperties: {
        type: 'object',
        required: ['type'],
        properties: { type: { enum: Object.keys(shapes) } },
        allOf: Object.entries(shapes).map(([type, shape]) => ({
          if: { type: 'object', required: ['type'], properties: { type: { const: type } } },
          then: shape,
        })),
      },
    },
  },
}

export type ChainHead = FromSchema<typeof head>
export type StepNode = FromSchema<typeof step>
export type DecisionNode = FromSchema<typeof decision>
export type DelegateNode = FromSchema<typeof delegate>
