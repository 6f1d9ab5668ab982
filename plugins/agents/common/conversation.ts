// Holds a conversation with a CLI that takes one message a process: each further turn of the user's resumes it.

import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentDefinition, AgentRequest, AgentResponse } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { cliNameOf } from '../../../lib/core/agent/outcome.ts'
import { buildFullPrompt } from '../../../lib/core/agent/request.ts'
import { parseAnswer } from '../../../lib/core/agent/run.ts'
import { namesIn } from '../../../lib/core/files/paths.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { removeTree } from '../../../lib/core/files/write.ts'
import { perCommand } from '../../../lib/core/surroundings.ts'
import type { Adapter, Reader, Room, Setup } from './adapter.ts'
import { type Ending, endedBadly, loadFailure, TOO_LONG } from './endings.ts'
import { parseLine } from './fields.ts'
import { keepRenewedSignIn } from './mirror.ts'
import { describeSetup, openRoom } from './room.ts'
import { createTally, type Tally } from './tally.ts'

const POLL_MS = 100

/** The parts of a Claude Code plugin that no other agent loads. */
const PLUGIN_PARTS = ['agents', 'commands', 'hooks', '.mcp.json']

/** Whether each path of litter was there at the first look. A later run may see what another has just left. */
const firstLooks = perCommand(() => new Map<string, boolean>())

interface Conversation {
  room: Room
  setup: Setup
  tally: Tally
  reader: Reader
}

function buildFirstMessage({ request, invoked }: Room, { mention }: Setup): string {
  const mentioned = mention && !request.resume ? invoked : []
  const load = request.skills.load.filter((skill) => !mentioned.includes(skill))
  const prompt = [...mentioned.map((skill) => mention?.(skill)), request.prompt].join(' ')
  // The adapter has put the system prompt and the installed skills where they belong.
  return buildFullPrompt({ ...request, prompt, systemPrompt: undefined, skills: { load, hide: [] } })
}

/** With no list at all, nothing shows that the model was offered the skill. An invoked one has its own proof. */
function findUnlisted({ room, setup, tally }: Conversation): Ending | undefined {
  const unproved = room.offered.filter((skill) => !(setup.mention && room.invoked.includes(skill)))
  if (tally.listing || unproved.length === 0 || room.request.resume) return undefined
  return loadFailure(
    `${room.agent.name} showed its model no list of skills. Check that its settings do not switch them off`,
  )
}

/** Starts the CLI for one message of the user's, and waits for its end. */
async function runTurn(
  conversation: Conversation,
  message: string,
  isResumed: boolean,
  ctx: HookContext,
): Promise<Ending> {
  const { room, setup, tally, reader } = conversation
  const { agent, request, bin } = room
  const { cwd, logFile, signal } = request
  const cliName = cliNameOf(agent)
  const input = setup.quote?.(message) ?? message
  if (Buffer.byteLength(input) > (setup.maxPromptBytes ?? Infinity))
    return { outcome: 'error', error: `The message is over the ${setup.maxPromptBytes} bytes that ${cliName} reads` }
  const earlierTurns = tally.turns
  tally.beginTurn()

  function stopIfDue(): void {
    if (tally.verdict) cli.stop()
  }
  function poll(): void {
    try {
      reader.poll?.()
      stopIfDue()
    } catch (error) {
      cli.stop(error)
    }
  }

  const args = [...setup.argsFor(isResumed ? tally.conversationId : undefined), ...request.extraArgs]
  ctx.log.debug(`Running ${bin} ${args.join(' ')}`)
  const cli = await ctx.spawn({
    purpose: 'agent',
    bin,
    args,
    cwd,
    env: { ...request.env, ...(request.home && { HOME: request.home }), ...setup.env },
    allowRead: [cwd, ...room.readDirs],
    allowWrite: [...(request.access === 'full' ? [cwd] : []), room.dir],
    hide: request.hidePaths,
    logFile,
    signal,
    onLine(line) {
      reader.onLine(parseLine(line))
      stopIfDue()
    },
    onLongLine() {
      tally.verdict ??= { outcome: 'error', error: TOO_LONG }
      stopIfDue()
    },
  })
  const timer = setInterval(poll, POLL_MS)
  cli.write(input)
  cli.endInput()
  const exit = await cli.exit.finally(() => clearInterval(timer))
  if (exit.startError) return { outcome: 'not-installed', error: exit.startError }
  reader.poll?.()
  await reader.finish?.(exit)

  const ending = tally.verdict ?? tally.failure
  if (ending) return ending
  if (exit.status !== 0 || !tally.isFinished) return endedBadly(cliName, exit, tally.isFinished)
  if (tally.turns > earlierTurns) return findUnlisted(conversation) ?? { outcome: 'success' }
  // Or a change in the CLI's formats would pass for an agent that did nothing.
  const remedy = `Run \`doctor --agent ${agent.id}\` to see whether this version has been tried`
  return { outcome: 'error', error: `The ${cliName} ended well, but its records show no call of the model. ${remedy}` }
}

async function runTurns(conversation: Conversation, ctx: HookContext): Promise<Ending> {
  const { room, setup, tally } = conversation
  const { reply, resume, signal } = room.request
  let ending = tally.verdict ?? (await runTurn(conversation, buildFirstMessage(room, setup), resume !== undefined, ctx))
  while (reply && ending.outcome === 'success' && !signal.aborted) {
    const text = tally.text.includes(tally.question) ? tally.text : `${tally.text}\n\n${tally.question}`
    const next = await reply({ kind: 'turn', text, options: [] })
    if (next === undefined) break
    ending = await runTurn(conversation, next, true, ctx)
  }
  return ending
}

function buildResponse({ room, setup, tally }: Conversation, ending: Ending): AgentResponse {
  const { schema, skills } = room.request
  const { conversationId, model, denials, descriptionHidden, notes } = tally
  const lacking = skills.plugin ? namesIn(skills.plugin.dir).filter((name) => PLUGIN_PARTS.includes(name)) : []
  if (lacking.length > 0) notes.add(`lacked the plugin's ${lacking.join(', ')}, which ${room.agent.name} does not load`)
  const text = ending.outcome === 'success' ? tally.text : ''
  return {
    ...(setup.mention && room.invoked.length > 0 && { loading: 'native' }),
    ...ending,
    text,
    answer: schema && parseAnswer(text),
    usage: { ...tally.tokens, turns: tally.turns, costUsd: tally.costUsd },
    skills: tally.listing?.map(({ name }) => name),
    conversationId,
    model,
    denials,
    descriptionHidden,
    notes: [...notes],
  }
}

async function converseIn(room: Room, adapter: Adapter, ctx: HookContext): Promise<AgentResponse> {
  mkdirSync(room.dir, { recursive: true, mode: 0o700 })
  const setup = await adapter.prepare(room)
  if ('outcome' in setup) return setup
  const { litter = [] } = setup
  for (const path of litter) if (!firstLooks().has(path)) firstLooks().set(path, existsSync(path))
  try {
    const tally = createTally(room)
    const conversation = { room, setup, tally, reader: await setup.createReader(tally) }
    const response = buildResponse(conversation, await runTurns(conversation, ctx))
    return { ...response, userSetup: room.isBare ? [] : describeSetup(adapter, room.user) }
  } finally {
    setup.signInFiles.forEach(keepRenewedSignIn)
    for (const path of litter) if (firstLooks().get(path) === false) removeTree(path)
  }
}

export function converse(
  agent: AgentDefinition,
  adapter: Adapter,
  request: AgentRequest,
  ctx: HookContext,
): Promise<AgentResponse> {
  const inFolder = (dir: string) => converseIn(openRoom(agent, request, join(dir, agent.id), ctx), adapter, ctx)
  return request.stateDir === undefined ? withScratchDir(inFolder) : inFolder(request.stateDir)
}
