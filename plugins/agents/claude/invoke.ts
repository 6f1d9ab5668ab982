import type { AgentEvent, AgentRequest, AgentResponse } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { childEnvironment } from '../../../lib/core/process/environment.ts'
import { warnOnce } from '../../../lib/core/surroundings.ts'
import { loadFailure, overTurns, TOO_LONG } from '../common/endings.ts'
import { type Fields, parseLine } from '../common/fields.ts'
import { argumentsFor, readableDirs } from './command-line.ts'
import { respondAsUser, userMessage } from './dialogue.ts'
import { findEndpoint } from './endpoint.ts'
import { buildFirstMessage } from './first-message.ts'
import { arrangeSkills, findIgnoredSetting } from './offered-skills.ts'
import { buildResponse } from './response.ts'
import { prepareRoom, type Room } from './room.ts'
import { isPreview, readSubagentReplies, readWholeResult, removeConversation } from './session-files.ts'
import { eventsOf } from './stream.ts'
import { newTally, noteEvent, noteLine, type Tally } from './tally.ts'

const FORK_POLL_MS = 300

const FORK_REPLY = "gave the user's reply to the main agent, which does not have a skill with `context: fork`"
const FORK_COST =
  'A skill with `context: fork` says what it cost only at its end, so a limit on cost cannot stop it early.'

/** The CLI puts a large result in a file, and only its start in the stream. */
function withWholeResult(event: AgentEvent, tally: Tally, { configDir }: Room): AgentEvent {
  if (event.type !== 'tool_result' || !isPreview(event.text)) return event
  const text = readWholeResult(event.text, configDir)
  if (text === undefined) tally.notes.add('had a tool result that was too large to keep, so only its start was graded')
  return { ...event, text: text ?? event.text }
}

async function talkToCli(request: AgentRequest, room: Room, scratch: string, ctx: HookContext): Promise<AgentResponse> {
  const { cwd, logFile, signal, reply, limits = {} } = request
  const { configDir } = room
  // Most calls need no YAML parser.
  const native = request.skills.plugin && (await import('./native-skill.ts'))
  const plugin = native?.preparePlugin(request)
  const offer = await arrangeSkills(request, { configDir, scratch, plugin })
  const blocks = buildFirstMessage(request, childEnvironment(room.env), plugin?.command)
  const tally = newTally()
  const mocks = request.mocks?.length ? await (await import('./mock-servers.ts')).serveMocks(request.mocks) : undefined

  function checkInit(init: Fields): Tally['verdict'] {
    const loadFault = plugin && native?.findLoadFault(init, plugin)
    if (loadFault) return loadFailure(loadFault)
    for (const note of (plugin && native?.noteMissingParts(init, plugin)) ?? []) tally.notes.add(note)
    const error = findIgnoredSetting(init, request, offer) ?? mocks?.findFault(init)
    return error ? { outcome: 'error', error } : undefined
  }

  /** Ends the run if it has gone wrong or too far, and says whether it has. */
  function stopIfDue(): boolean {
    if (limits.turns && tally.replies.size > limits.turns) tally.verdict ??= overTurns(limits.turns)
    if (tally.verdict) cli.stop()
    return tally.verdict !== undefined
  }

  function onLine(text: string): void {
    const line = parseLine(text)
    if (line.type === 'result' && tally.result && plugin?.isForked) tally.notes.add(FORK_REPLY)
    noteLine(tally, line)
    if (line.subtype === 'init') tally.verdict ??= checkInit(line)
    if (line.subtype === 'api_retry') {
      ctx.log.progress(`The API failed (${line.error}); retry ${line.attempt} of ${line.max_retries}`)
    }
    for (const event of eventsOf(line)) {
      noteEvent(tally, event)
      request.onEvent?.(withWholeResult(event, tally, room))
    }
    if (stopIfDue()) return
    if (mocks && mappingOf(line.request).subtype === 'mcp_message') mocks.answer(line, cli).catch(cli.stop)
    else if (reply) respondAsUser(line, tally, reply, cli).catch(cli.stop)
    else if (mocks && line.type === 'result') cli.endInput()
  }

  function onLongLine(): void {
    // Nobody can judge a run of which a part is missing, or answer a question that they have not heard.
    if (reply || request.ephemeral) tally.verdict ??= { outcome: 'error', error: TOO_LONG }
    else ctx.log.warn(`${TOO_LONG}.`)
    stopIfDue()
  }

  function countForkedTurns(): void {
    for (const id of readSubagentReplies(configDir, request.conversationId)) tally.replies.add(id)
    stopIfDue()
  }

  const { bin } = ctx.config.claude
  const permissions = { ...mappingOf(room.settings.permissions), allow: offer.allow }
  const settings = { ...room.settings, ...offer.settings, ...(offer.allow.length > 0 && { permissions }) }
  const args = [...room.args, ...argumentsFor(request, settings), ...offer.args]
  ctx.log.debug(`Running ${bin} ${args.join(' ')}`)
  const cli = await ctx.spawn({
    purpose: 'agent',
    bin,
    args,
    cwd,
    env: room.env,
    allowRead: [cwd, ...readableDirs(request), ...room.linked, ...(scratch ? [scratch] : [])],
    // The CLI keeps its conversations in its config folder.
    allowWrite: [...(request.access === 'full' ? [cwd] : []), request.home ?? configDir],
    hide: request.hidePaths,
    endpoint: request.sandbox ? await findEndpoint(room.userEnv, ctx) : undefined,
    logFile,
    signal,
    onLine,
    onLongLine,
  })
  if (plugin?.isForked && limits.costUsd) warnOnce(FORK_COST)
  const poll = plugin?.isForked && limits.turns ? setInterval(countForkedTurns, FORK_POLL_MS) : undefined
  // A run without full access is given other people's text, in which `@` must attach nothing.
  cli.write(userMessage(blocks, request.access !== 'full'))
  if (!reply && !mocks) cli.endInput()
  const exit = await cli.exit.finally(() => clearInterval(poll))
  if (exit.startError) return { outcome: 'not-installed', error: exit.startError }
  return { ...buildResponse(tally, exit, request, plugin), userSetup: room.userSetup }
}

/** Holds one conversation with the Claude Code CLI. */
export async function invokeClaude(request: AgentRequest, ctx: HookContext): Promise<AgentResponse> {
  const room = await prepareRoom(request, ctx)
  try {
    if (!request.skills.install?.length) return await talkToCli(request, room, '', ctx)
    return await withScratchDir((scratch) => talkToCli(request, room, scratch, ctx))
  } finally {
    // A scratch home goes as a whole, and links that the agent left in it are not to be followed.
    if (request.ephemeral && request.home === undefined) removeConversation(room.configDir, request.conversationId)
  }
}
