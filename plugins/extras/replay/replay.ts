import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import {
  type AgentEvent,
  type AgentRequest,
  type AgentResponse,
  definePlugin,
  type HookContext,
  type Secrets,
} from '../../../hooks/index.ts'
import { checkOptions, isText, optional } from '../options.ts'
import { applyChanges, type Changes, recordChanges, snapshot } from './changes.ts'
import { fingerprintOf, placesOf, swapped } from './fingerprint.ts'

const MODES = ['auto', 'record', 'replay'] as const

interface Recording extends Changes {
  format_version: 1
  response: AgentResponse
  events: AgentEvent[]
}

/** Only the free text: a model's name or an outcome must stay as it is. */
function masked(response: AgentResponse, events: AgentEvent[], { mask }: Secrets) {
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
    stored = JSON.parse(readFileSync(file, 'utf8').replace(/^\ufeff/, ''))
  } catch (cause) {
    throw new Error(`${file} is damaged. Restore it, or delete it and record it again`, { cause })
  }
  if (stored.format_version !== 1)
    throw new Error(`${file} has format version ${stored.format_version}; this release reads 1`)
  const { response, events } = swapped(
    stored,
    placesOf(request, ctx).map((pair) => pair.toReversed()),
  )
  await applyChanges(stored, file, request.cwd, ctx)
  for (const event of events) request.onEvent?.(event)
  return { ...response, replayed: true }
}

/** Records agent calls, and plays them back by fingerprint, so that CI needs no account. */
export function replay(options: { dir?: string; mode?: (typeof MODES)[number] } = {}) {
  const checks = { dir: optional(isText), mode: optional((mode) => MODES.some((known) => known === mode)) }
  checkOptions(options, checks, "replay({ dir: 'skill-recordings', mode: 'auto' | 'record' | 'replay' })")
  const { dir = 'skill-recordings', mode = /^(?!false$|0$)./i.test(process.env.CI ?? '') ? 'replay' : 'auto' } = options
  const takes = new Map<string, number>()
  const heard = new Map<string, AgentEvent[]>()
  const rolling = new Map<string, { file: string; before?: string }>()
  return definePlugin({
    name: 'replay',
    apply(hooks) {
      hooks.claudePrepare.tap('replay', (request) => {
        const events: AgentEvent[] = []
        heard.set(request.conversationId, events)
        function onEvent(event: AgentEvent) {
          events.push(event)
          return request.onEvent?.(event)
        }
        return { ...request, onEvent }
      })

      hooks.claudeInvoke.tap('replay', async (request, ctx) => {
        const secrets = await ctx.secrets()
        if (request.access === 'full') secrets.learn({ dir: request.cwd })
        const folder = resolve(
          ctx.root,
          dir.replace(/^~(?=\/)/, () => homedir()),
        )
        // The prompt of a grader or a simulated user quotes a run, whose secrets are masked when it is replayed.
        const prompt = request.access === 'full' ? request.prompt : secrets.mask(request.prompt)
        const name = `${request.purpose}-${fingerprintOf({ ...request, prompt }, ctx)}`
        // Three runs of one scenario are three recordings: one played thrice would pass for a sample.
        takes.set(name, (takes.get(name) ?? 0) + 1)
        const file = join(folder, `${name}-${takes.get(name)}.json`)
        // Release 0.1 named a recording by its unmasked prompt.
        const older = join(folder, `${request.purpose}-${fingerprintOf(request, ctx)}-${takes.get(name)}.json`)
        const found = mode === 'record' ? undefined : [file, older].find((path) => existsSync(path))
        if (found) return playBack(found, request, ctx)
        if (mode === 'replay')
          throw new Error(
            `there is no recording ${file}. The prompt or the skill has changed: record it again, with an account`,
          )
        rolling.set(request.conversationId, { file, before: await snapshot(request, ctx) })
        return undefined
      })

      hooks.claudeResult.tap('replay', async ({ request, result }, ctx) => {
        const take = rolling.get(request.conversationId)
        // The first is the prompt, which the runner gives again.
        const [, ...events] = heard.get(request.conversationId) ?? []
        for (const map of [rolling, heard]) map.delete(request.conversationId)
        if (!take || !['success', 'stopped'].includes(result.outcome)) return
        const after = take.before && (await snapshot(request, ctx))
        const secrets = await ctx.secrets()
        if (request.access === 'full') secrets.learn({ dir: request.cwd })
        const changes = take.before && after ? await recordChanges(take.before, after, request.cwd, ctx) : { patch: '' }
        const { transcript: _, ...response } = result
        const said = swapped(masked(response, events, secrets), placesOf(request, ctx))
        writeRecording(take.file, { format_version: 1, ...said, ...changes })
      })
    },
  })
}
