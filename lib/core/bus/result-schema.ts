// What the handlers of users' plugins may return.

import { AGENT_OUTCOMES } from '../../../hooks/agent.ts'
import { MAX_TIMEOUT_SECONDS } from '../../../hooks/config-schema.ts'
import { amount, flag, having, listOf, text } from '../../../hooks/shapes.ts'

const texts = listOf(text)
const object = { type: 'object' }

/** Like `having`, but a plugin may add fields of its own. */
const atLeast = (fields: Record<string, object>, optional: Record<string, object> = {}) => ({
  ...having(fields, optional),
  additionalProperties: true,
})

export const answerSchema = { $id: 'internal/answer.json', ...flag }

export const promptSchema = { $id: 'internal/prompt.json', ...atLeast({ purpose: text, text }) }

const skillFiles = listOf(atLeast({ name: text, file: text }))

export const requestSchema = {
  $id: 'internal/agent-request.json',
  ...atLeast(
    {
      purpose: text,
      prompt: text,
      cwd: text,
      env: object,
      extraArgs: texts,
      access: { enum: ['full', 'read-only', 'none'] },
      allowedTools: texts,
      skills: atLeast(
        { load: skillFiles, hide: texts },
        { install: skillFiles, plugin: atLeast({ name: text, dir: text }) },
      ),
      conversationId: text,
      signal: object,
    },
    {
      agentCli: text,
      systemPrompt: text,
      maxTurns: { type: 'integer', minimum: 1 },
      model: text,
      permissionMode: text,
      tools: texts,
      disallowedTools: texts,
      readDirs: texts,
      denyRead: texts,
      hidePaths: texts,
      agent: text,
      effort: text,
      variant: text,
      logFile: text,
      limits: having({}, { turns: amount, costUsd: amount }),
      cleanRoom: flag,
      ephemeral: flag,
      home: text,
      stateDir: text,
      sandbox: flag,
      timeoutSeconds: { type: 'number', exclusiveMinimum: 0, maximum: MAX_TIMEOUT_SECONDS },
    },
  ),
}

const eventOf = (type: string, fields: Record<string, object>) => ({
  if: atLeast({}, { type: { const: type } }),
  then: atLeast(fields),
})

const event = {
  ...atLeast({ type: { enum: ['message', 'tool_call', 'tool_result'] } }),
  allOf: [
    eventOf('message', { role: { enum: ['user', 'assistant'] }, text }),
    eventOf('tool_call', { id: text, name: text, input: {} }),
    eventOf('tool_result', { id: text, text, failed: flag }),
  ],
}

const usage = {
  inputTokens: amount,
  outputTokens: amount,
  cacheReadTokens: amount,
  cacheWriteTokens: amount,
  costUsd: amount,
  costKnown: flag,
  turns: amount,
  durationMs: amount,
}

export const responseSchema = {
  $id: 'internal/agent-response.json',
  ...having(
    { outcome: { enum: AGENT_OUTCOMES } },
    {
      text,
      answer: {},
      error: text,
      resetsAt: text,
      advice: text,
      loading: { enum: ['native', 'failed'] },
      userSetup: texts,
      notes: texts,
      replayed: flag,
      reachedMaxTurns: flag,
      reachedLimit: flag,
      usage: having({}, usage),
      conversationId: text,
      model: text,
      skills: texts,
      skillsKnown: flag,
      descriptionHidden: text,
      denials: listOf(atLeast({ tool: text, input: {} })),
      fallbacks: listOf(atLeast({ from: text, to: text })),
      transcript: listOf(event),
    },
  ),
}

export const processSchema = {
  $id: 'internal/process-request.json',
  ...atLeast({
    purpose: text,
    bin: { ...text, minLength: 1 },
    args: texts,
    cwd: text,
    env: object,
    allowRead: texts,
    allowWrite: texts,
    hide: texts,
  }),
}

export const personaSchema = {
  $id: 'internal/persona-answer.json',
  ...having({}, { reply: text, done: { const: true } }),
  minProperties: 1,
  maxProperties: 1,
}

export const chainContentSchema = {
  $id: 'internal/chain-content.json',
  ...atLeast({ chain: text, node: text, content: text, variables: object }),
}

export const chainRefusalSchema = {
  $id: 'internal/chain-refusal.json',
  ...having({ refuse: { ...text, minLength: 1 } }, {}),
}
