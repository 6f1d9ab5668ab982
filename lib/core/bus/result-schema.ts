import { AGENT_OUTCOMES } from '../../../hooks/agent.ts'
import { MAX_TIMEOUT_SECONDS } from '../../../hooks/config-schema.ts'
import { amount, text } from '../../../hooks/shapes.ts'

const texts = { type: 'array', items: text } as const
const listOf = (properties: Record<string, object>) =>
  ({ type: 'array', items: { type: 'object', required: Object.keys(properties), properties } }) as const

export const answerSchema = { $id: 'internal/answer.json', type: 'boolean' } as const

export const promptSchema = {
  $id: 'internal/prompt.json',
  type: 'object',
  required: ['purpose', 'text'],
  properties: { purpose: text, text },
} as const

export const requestSchema = {
  $id: 'internal/agent-request.json',
  type: 'object',
  required: [
    'purpose',
    'prompt',
    'cwd',
    'env',
    'extraArgs',
    'access',
    'allowedTools',
    'skills',
    'conversationId',
    'signal',
  ],
  properties: {
    purpose: text,
    agentCli: text,
    prompt: text,
    systemPrompt: text,
    maxTurns: { type: 'integer', minimum: 1 },
    cwd: text,
    model: text,
    env: { type: 'object' },
    extraArgs: texts,
    access: { enum: ['full', 'read-only', 'none'] },
    permissionMode: text,
    allowedTools: texts,
    tools: texts,
    disallowedTools: texts,
    readDirs: texts,
    denyRead: texts,
    hidePaths: texts,
    agent: text,
    effort: text,
    skills: {
      type: 'object',
      required: ['load', 'hide'],
      properties: {
        load: listOf({ name: text, file: text }),
        hide: texts,
        install: listOf({ name: text, file: text }),
      },
    },
    conversationId: text,
    variant: text,
    logFile: text,
    timeoutSeconds: { type: 'number', exclusiveMinimum: 0, maximum: MAX_TIMEOUT_SECONDS },
    signal: { type: 'object' },
  },
} as const

const eventOf = (type: string, properties: Record<string, object>) => ({
  if: { type: 'object', properties: { type: { const: type } } },
  then: { type: 'object', required: Object.keys(properties), properties },
})

export const responseSchema = {
  $id: 'internal/agent-response.json',
  type: 'object',
  additionalProperties: false,
  required: ['outcome'],
  properties: {
    outcome: { enum: AGENT_OUTCOMES },
    text,
    answer: {},
    error: text,
    resetsAt: text,
    replayed: { type: 'boolean' },
    usage: {
      type: 'object',
      additionalProperties: false,
      properties: {
        inputTokens: amount,
        outputTokens: amount,
        cacheReadTokens: amount,
        cacheWriteTokens: amount,
        costUsd: amount,
        costKnown: { type: 'boolean' },
        turns: amount,
        durationMs: amount,
      },
    },
    conversationId: text,
    model: text,
    skills: texts,
    denials: listOf({ tool: text, input: {} }),
    fallbacks: listOf({ from: text, to: text }),
    transcript: {
      type: 'array',
      items: {
        type: 'object',
        required: ['type'],
        properties: { type: { enum: ['message', 'tool_call', 'tool_result'] } },
        allOf: [
          eventOf('message', { role: { enum: ['user', 'assistant'] }, text }),
          eventOf('tool_call', { id: text, name: text, input: {} }),
          eventOf('tool_result', { id: text, text, failed: { type: 'boolean' } }),
        ],
      },
    },
  },
} as const

export const processSchema = {
  $id: 'internal/process-request.json',
  type: 'object',
  required: ['purpose', 'bin', 'args', 'cwd', 'env', 'allowRead', 'allowWrite', 'hide'],
  properties: {
    purpose: text,
    bin: { ...text, minLength: 1 },
    args: texts,
    cwd: text,
    env: { type: 'object' },
    allowRead: texts,
    allowWrite: texts,
    hide: texts,
  },
} as const

export const personaSchema = {
  $id: 'internal/persona-answer.json',
  type: 'object',
  additionalProperties: false,
  minProperties: 1,
  maxProperties: 1,
  properties: { reply: text, done: { const: true } },
} as const

export const chainContentSchema = {
  $id: 'internal/chain-content.json',
  type: 'object',
  required: ['chain', 'node', 'content', 'variables'],
  properties: { chain: text, node: text, content: text, variables: { type: 'object' } },
} as const
