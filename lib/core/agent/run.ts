import { randomUUID } from 'node:crypto'
import type { AgentEvent, AgentOptions, AgentRequest, AgentResponse, AgentResult } from '../../../hooks/agent.ts'
import type { Context } from '../context.ts'
import { UserError } from '../errors.ts'
import { excerpt } from '../text/text.ts'

const NO_USAGE = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, costUsd: 0, turns: 0 }

const toldOfReplay = new WeakSet<object>()

/** A tool call on one line: by its command or file where it has one. */
export function describeCall(name: string, input: unknown, length = 100): string {
  const fields = (input ?? {}) as Record<string, unknown>
  const main = fields.command ?? fields.file_path ?? fields.pattern ?? fields.skill ?? fields.url ?? fields.description
  return `${name} ${excerpt(typeof main === 'string' ? main : JSON.stringify(fields), length)}`
}

/** The request as the hooks leave it, for a caller that must know it before it decides to run it. */
export async function prepareRequest(options: AgentOptions, ctx: Context): Promise<AgentRequest> {
  const { keepTranscript: _, ...given } = options
  const { text } = await ctx.bus.call('promptBuild', { purpose: given.purpose, text: given.prompt }, ctx)
  const request: AgentRequest = {
    ...given,
    prompt: text,
    cwd: given.cwd ?? ctx.root,
    env: { ...given.env },
    extraArgs: [...(given.extraArgs ?? [])],
    access: given.access ?? 'none',
    allowedTools: [...(given.allowedTools ?? [])],
    skills: given.skills ?? { load: [], hide: [] },
    conversationId: given.conversationId ?? randomUUID(),
    timeoutSeconds: given.timeoutSeconds ?? ctx.config.claude.timeoutSeconds,
    signal: given.signal ?? ctx.signal,
  }
  return ctx.bus.call('claudePrepare', request, ctx)
}

/** Asks the bus for the conversation, and ends it on the timeout or when `onEvent` says so. */
async function converse(
  request: AgentRequest,
  ctx: Context,
  record: (event: AgentEvent) => void,
): Promise<AgentResponse> {
  const ending = new AbortController()
  let cutShort: AgentResponse | undefined
  let streamed = false
  const cut = (outcome: 'timeout' | 'stopped', error: string) => {
    cutShort ??= { outcome, error }
    ending.abort(new Error(error))
  }
  const emit = (event: AgentEvent) => {
    record(event)
    if (request.onEvent?.(event) === 'stop') cut('stopped', 'The run was stopped early')
  }
  const onEvent = (event: AgentEvent) => {
    streamed = true
    emit(event)
  }
  const answer = request.reply
  const reply: AgentRequest['reply'] =
    answer &&
    (async (pause) => {
      const text = await answer(pause)
      if (text !== undefined && pause.kind === 'turn') emit({ type: 'message', role: 'user', text })
      return text
    })

  // AbortSignal.any would keep every run's signal alive for as long as the command's, on Node 20.
  const outer = [...new Set([ctx.signal, request.signal])]
  const forward = () => ending.abort(outer.find((signal) => signal.aborted)?.reason)
  for (const signal of outer) signal.throwIfAborted()
  for (const signal of outer) signal.addEventListener('abort', forward)
  const seconds = request.timeoutSeconds
  const timer = seconds && setTimeout(() => cut('timeout', `The agent did not finish in ${seconds} s`), seconds * 1000)
  let response: AgentResponse | undefined
  try {
    emit({ type: 'message', role: 'user', text: request.prompt })
    response = await ctx.bus.call('claudeInvoke', { ...request, signal: ending.signal, onEvent, reply }, ctx)
  } catch (error) {
    if (!ending.signal.aborted) throw error
  } finally {
    clearTimeout(timer)
    for (const signal of outer) signal.removeEventListener('abort', forward)
  }
  for (const signal of outer) signal.throwIfAborted()
  const final = cutShort ? { ...response, ...cutShort } : response
  if (!final) {
    throw new UserError('agent.no-provider', 'No plugin answered claudeInvoke', {
      hint: 'Take "claude-cli" out of `disable`, or add a plugin that answers claudeInvoke.',
    })
  }
  if (!streamed) {
    // The user's turns were emitted above.
    const events = final.transcript?.filter((event) => event.type !== 'message' || event.role !== 'user') ?? []
    const spoke = events.some((event) => event.type === 'message')
    if (final.text && !spoke) events.push({ type: 'message', role: 'assistant', text: final.text })
    for (const event of events) emit(event)
  }
  return final
}

/** The one agent runner: every model call in the product goes through here. */
export async function runRequest(request: AgentRequest, ctx: Context, keepTranscript = true): Promise<AgentResult> {
  const transcript: AgentEvent[] = []
  const secrets = await ctx.secrets()
  // A plugin may have given the agent a key that our own environment lacks.
  secrets.learn({ env: request.env })
  const start = Date.now()
  const response = await converse(request, ctx, (event) => {
    if (keepTranscript) transcript.push(event)
  })
  const { denials = [], fallbacks = [], skills = [], text = '' } = response
  for (const { tool, input } of denials) ctx.log.warn(`A tool call was denied: ${describeCall(tool, input)}`)
  for (const { from, to } of fallbacks) ctx.log.warn(`The model fell back from ${from} to ${to}.`)
  if (response.replayed && !toldOfReplay.has(ctx.bus))
    ctx.log.warn('Results are being replayed from a recording; no model is called for those.')
  if (response.replayed) toldOfReplay.add(ctx.bus)
  const result = {
    ...response,
    text,
    usage: { ...NO_USAGE, durationMs: Date.now() - start, ...response.usage },
    conversationId: response.conversationId ?? request.conversationId,
    model: response.model ?? request.model,
    skills,
    denials,
    fallbacks,
    transcript,
  }
  await ctx.bus.call('claudeResult', { request, result }, ctx)
  return result
}

export const runAgent = async (options: AgentOptions, ctx: Context) =>
  runRequest(await prepareRequest(options, ctx), ctx, options.keepTranscript)
