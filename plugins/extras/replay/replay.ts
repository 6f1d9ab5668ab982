import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import {
  type AgentEvent,
  type AgentRequest,
  type AgentResponse,
  type AgentResult,
  definePlugin,
  type HookContext,
  type Secrets,
} from '../../../hooks/index.ts'
import { checkOptions, isText, optional, resolveOption } from '../options.ts'
import { applyChanges, type Changes, chooseStore, recordChanges, type SnapshotStore, takeSnapshot } from './changes.ts'
import { pathMarks, replaceTexts, takeFingerprint } from './fingerprint.ts'

const MODES = ['auto', 'record', 'replay'] as const

interface Recording extends Changes {
  format_version: 1
  response: AgentResponse
  events: AgentEvent[]
}

type Call = { request: AgentRequest; result: AgentResult }

async function learnSecrets({ access, cwd }: AgentRequest, ctx: HookContext): Promise<Secrets> {
  const secrets = await ctx.secrets()
  if (access === 'full') secrets.learn({ dir: cwd })
  return secrets
}

/** Only the free text: a model's name or an outcome must stay as it is. */
function maskCall(response: AgentResponse, events: AgentEvent[], { mask }: Secrets) {
  const { text, error, answer, denials } = response
  return { response: { ...response, ...mask({ text, error, answer, denials }) }, events: mask(events) }
}

function writeRecording(file: string, recording: Recording): void {
  const draft = `${file}.tmp`
  mkdirSync(dirname(file), { recursive: true })
  // Removed first, in case it is a link.
  rmSync(draft, { force: true })
  writeFileSync(draft, `${JSON.stringify(recording, null, 2)}\n`)
  renameSync(draft, file)
}

async function playBack(file: string, request: AgentRequest, ctx: HookContext): Promise<AgentResponse> {
  let stored: Recording
  try {
    stored = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)))
  } catch (cause) {
    throw new Error(`${file} is damaged, or is not UTF-8. Restore it, or delete it and record it again`, { cause })
  }
  if (stored.format_version !== 1)
    throw new Error(`${file} has format version ${stored.format_version}; this release reads 1`)
  const marksToPaths = pathMarks(request, ctx).map((pair) => pair.toReversed())
  const { response, events } = replaceTexts(stored, marksToPaths)
  await applyChanges(stored, file, request.cwd, ctx)
  for (const event of events) request.onEvent?.(event)
  return { ...response, replayed: true }
}

/** A call that is being recorded. */
interface Capture {
  file: string
  /** The worktree before the call, as a git tree. */
  before?: string
  store: SnapshotStore
}

async function saveRecording({ file, before, store }: Capture, call: Call, events: AgentEvent[], ctx: HookContext) {
  const { request, result } = call
  const after = before && (await takeSnapshot(request, store, ctx))
  const secrets = await learnSecrets(request, ctx)
  const changes =
    before && after ? await recordChanges(before, after, { cwd: request.cwd, env: store }, ctx) : { patch: '' }
  const { transcript: _, ...response } = result
  const said = replaceTexts(maskCall(response, events, secrets), pathMarks(request, ctx))
  writeRecording(file, { format_version: 1, ...said, ...changes })
}

const isCi = ({ env }: HookContext) => !['', 'false', '0'].includes(env.CI?.toLowerCase() ?? '')

/** Records agent calls, and plays them back by fingerprint, so that CI needs no account. */
export function replay(options: { dir?: string; mode?: (typeof MODES)[number] } = {}) {
  const checks = { dir: optional(isText), mode: optional((mode) => MODES.some((known) => known === mode)) }
  checkOptions(options, checks, "replay({ dir: 'skill-recordings', mode: 'auto' | 'record' | 'replay' })")
  return definePlugin({
    name: 'replay',
    supports: ['agentCli', 'sandbox', 'cleanRoom', 'limits', 'mocks'],
    apply(hooks) {
      // In here, since each command applies the plugin anew. The last two are by conversation.
      const callCounts = new Map<string, number>()
      const eventLogs = new Map<string, AgentEvent[]>()
      const captures = new Map<string, Capture>()

      hooks.claudePrepare.tap('replay', (request) => {
        const events: AgentEvent[] = []
        eventLogs.set(request.conversationId, events)
        function onEvent(event: AgentEvent) {
          events.push(event)
          return request.onEvent?.(event)
        }
        return { ...request, onEvent }
      })

      hooks.claudeInvoke.tap('replay', async (request, ctx) => {
        const { dir = 'skill-recordings', mode = isCi(ctx) ? 'replay' : 'auto' } = options
        const secrets = await learnSecrets(request, ctx)
        const nameFor = (prompt: string) => `${request.purpose}-${takeFingerprint({ ...request, prompt }, ctx)}`
        // The prompt of a grader or a simulated user quotes a run, whose secrets are masked when it is replayed.
        const name = nameFor(request.access === 'full' ? request.prompt : secrets.mask(request.prompt))
        // Three runs of one scenario are three recordings: one played three times would pass for a sample.
        const number = (callCounts.get(name) ?? 0) + 1
        callCounts.set(name, number)
        const fileFor = (stem: string) => join(resolveOption(dir, ctx), `${stem}-${number}.json`)
        // A skill that the host loaded must not be played for one that is attached. The other way round gets a note.
        const file = fileFor(request.skills.plugin ? `${name}-plugin` : name)
        // Release 0.1 named a recording by its unmasked prompt.
        const files = [file, fileFor(name), fileFor(nameFor(request.prompt))]
        const found = mode !== 'record' && files.find((path) => existsSync(path))
        if (found) return playBack(found, request, ctx)
        if (mode === 'replay') {
          const remedy = 'The prompt or the skill has changed: record it again, with an account'
          throw new Error(`there is no recording ${file}. ${remedy}`)
        }
        const store = chooseStore(request)
        captures.set(request.conversationId, { file, store, before: await takeSnapshot(request, store, ctx) })
        return undefined
      })

      hooks.claudeResult.tap('replay', async (call, ctx) => {
        const id = call.request.conversationId
        const capture = captures.get(id)
        // The first is the prompt, which the runner gives again.
        const [, ...events] = eventLogs.get(id) ?? []
        captures.delete(id)
        eventLogs.delete(id)
        const { outcome, reachedMaxTurns } = call.result
        if (!capture || !(outcome === 'success' || outcome === 'stopped' || reachedMaxTurns)) return
        await saveRecording(capture, call, events, ctx)
      })
    },
  })
}
