// The one agent runner: every model call in the product goes through here.

import type { AgentEvent, AgentOptions, AgentRequest, AgentResponse, AgentResult } from '../../../hooks/agent.ts'
import type { Context } from '../context.ts'
import { UserError } from '../errors.ts'
import { unique } from '../lists.ts'
import { mappingOf } from '../mapping.ts'
import { isProcessTag } from '../process/tree.ts'
import { warnOnce } from '../surroundings.ts'
import { parseOrUndefined } from '../text/json.ts'
import { excerpt } from '../text/text.ts'
import { DEFAULT_AGENT, findAgent, servesAgent } from './choice.ts'
import { markDenied } from './denials.ts'
import { NOT_STARTED } from './outcome.ts'
import { prepareRequest, toInvocation } from './request.ts'

const NO_USAGE = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, turns: 0 }

const SKILL_UNREAD =
  'The plugin that answers claudeInvoke read neither fullPrompt() nor skills.load, so its agent never got the skill, ' +
  'and the results say nothing about it. Have the plugin send fullPrompt() in place of prompt.'

/** The buses, and so the commands, that have been warned of a replay. */
const toldOfReplay = new WeakSet<object>()

/** A tool call on one line: by its command or file where it has one. */
export function describeCall(name: string, input: unknown, length = 100): string {
  const { command, file_path, pattern, skill, url, description } = mappingOf(input)
  const main = command ?? file_path ?? pattern ?? skill ?? url ?? description
  return `${name} ${excerpt(typeof main === 'string' ? main : JSON.stringify(input ?? {}), length)}`
}

/** The JSON that a model wrote when it was asked for nothing else, perhaps in a code fence. */
export const parseAnswer = (text = '') => parseOrUndefined(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))

/** The agent's side of a conversation, for a plugin that gave it in its response and not through `onEvent`. */
function eventsIn({ transcript = [], text }: AgentResponse): AgentEvent[] {
  const events = transcript.filter((event) => event.type !== 'message' || event.role !== 'user')
  const spoke = events.some((event) => event.type === 'message')
  return text && !spoke ? [...events, { type: 'message', role: 'assistant', text }] : events
}

/** A request's skills, which say when their `load` is read. Not a Proxy, which a plugin could not clone. */
const watchSkills = (skills: AgentRequest['skills'], onRead: () => void): AgentRequest['skills'] => ({
  ...skills,
  get load() {
    onRead()
    return skills.load
  },
  set load(load) {
    skills.load = load
  },
})

/** Fires `claudeInvoke`, and ends the conversation on the timeout or when `onEvent` says so. */
async function invokeAgent(request: AgentRequest, ctx: Context, transcript?: AgentEvent[]): Promise<AgentResponse> {
  const invocation = toInvocation(request, ctx.agent)
  const agent = findAgent(invocation.agentCli, ctx)
  const ending = new AbortController()
  let cutShort: AgentResponse | undefined
  let streamed = false
  let sentAsText = false
  let isSkillUnread = request.skills.load.length > 0 && !request.resume

  function cut(outcome: 'timeout' | 'stopped', error: string) {
    cutShort ??= { outcome, error }
    ending.abort(new Error(error))
  }
  function emit(given: AgentEvent) {
    const isBare = given.type === 'tool_call' && given.action === undefined
    const event = isBare ? (agent ?? ctx.defaultAgent).describeCall(given) : given
    transcript?.push(event)
    if (request.onEvent?.(event) === 'stop') cut('stopped', 'The run was stopped early')
  }
  const watched: Partial<typeof invocation> = {
    skills: watchSkills(request.skills, () => {
      isSkillUnread = false
    }),
    onEvent(event) {
      streamed = true
      emit(event)
    },
    fullPrompt() {
      sentAsText = true
      return invocation.fullPrompt()
    },
  }
  if (request.reply) {
    watched.reply = async (pause) => {
      const text = await request.reply?.(pause)
      if (text !== undefined && pause.kind === 'turn') emit({ type: 'message', role: 'user', text })
      return text
    }
  }

  // AbortSignal.any would keep every run's signal alive for as long as the command's, on Node 20.
  const outer = unique([ctx.signal, request.signal])
  const forward = () => ending.abort(outer.find((signal) => signal.aborted)?.reason)
  for (const signal of outer) signal.throwIfAborted()
  for (const signal of outer) signal.addEventListener('abort', forward)
  const seconds = request.timeoutSeconds
  const timer = seconds && setTimeout(() => cut('timeout', `The agent did not finish in ${seconds} s`), seconds * 1000)
  let response: AgentResponse | undefined
  try {
    emit({ type: 'message', role: 'user', text: request.prompt })
    const routing = { ask: (plugin: string) => servesAgent(plugin, invocation.agentCli, ctx) }
    response = await ctx.bus.call('claudeInvoke', { ...invocation, ...watched, signal: ending.signal }, ctx, routing)
  } catch (error) {
    if (!ending.signal.aborted) throw error
  } finally {
    clearTimeout(timer)
    for (const signal of outer) signal.removeEventListener('abort', forward)
  }
  for (const signal of outer) signal.throwIfAborted()

  const final = cutShort ? { ...response, ...cutShort } : response
  if (!final) {
    const isOurs = invocation.agentCli === DEFAULT_AGENT
    throw new UserError('agent.no-provider', 'No plugin answered claudeInvoke', {
      hint: isOurs
        ? 'Take "claude-cli" out of `disable`, or add a plugin that answers claudeInvoke.'
        : `Add a plugin that answers claudeInvoke for the agentCli "${invocation.agentCli}".`,
    })
  }
  if (isSkillUnread && !sentAsText && final.outcome === 'success') warnOnce(SKILL_UNREAD)
  if (!streamed) for (const event of eventsIn(final)) emit(event)
  return sentAsText && request.schema ? { ...final, answer: final.answer ?? parseAnswer(final.text) } : final
}

export async function runRequest(request: AgentRequest, ctx: Context, keepTranscript = true): Promise<AgentResult> {
  const transcript: AgentEvent[] = []
  // A plugin may have given the agent a key that our own environment lacks. Most requests need not load that code.
  if (!Object.keys(request.env).every(isProcessTag)) (await ctx.secrets()).learn({ env: request.env })
  const start = Date.now()
  const response = await invokeAgent(request, ctx, keepTranscript ? transcript : undefined)
  const { denials = [], fallbacks = [], skills = [], text = '', usage } = response
  for (const { tool, input } of denials) ctx.log.warn(`A tool call was denied: ${describeCall(tool, input)}`)
  for (const { from, to } of fallbacks) ctx.log.warn(`The model fell back from ${from} to ${to}.`)
  if (response.replayed && !toldOfReplay.has(ctx.bus)) {
    ctx.log.warn('Results are being replayed from a recording; no model is called for those.')
    toldOfReplay.add(ctx.bus)
  }
  const costKnown = usage?.costKnown ?? (usage?.costUsd !== undefined || NOT_STARTED.includes(response.outcome))
  // Plugins that answer for the default agent have never been asked for its skills.
  const isUnlisted = response.skills === undefined && (request.agentCli ?? DEFAULT_AGENT) !== DEFAULT_AGENT
  const result = {
    ...(isUnlisted && { skillsKnown: false }),
    ...response,
    text,
    usage: { ...NO_USAGE, durationMs: Date.now() - start, ...usage, costUsd: usage?.costUsd ?? 0, costKnown },
    conversationId: response.conversationId ?? request.conversationId,
    model: response.model ?? request.model,
    skills,
    denials,
    fallbacks,
    transcript: markDenied(transcript, denials, request.cwd),
  }
  await ctx.bus.call('claudeResult', { request, result }, ctx)
  return result
}

export const runAgent = async (options: AgentOptions, ctx: Context) =>
  runRequest(await prepareRequest(options, ctx), ctx, options.keepTranscript)
