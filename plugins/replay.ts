import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import {
  type AgentEvent,
  type AgentRequest,
  type AgentResponse,
  definePlugin,
  type HookContext,
} from '../hooks/index.ts'
import { checkOptions, isText, optional } from './options.ts'
import { fingerprintOf, placesOf, swapped } from './replay-fingerprint.ts'

const MODES = ['auto', 'record', 'replay'] as const

interface Recording {
  format_version: 1
  response: AgentResponse
  events: AgentEvent[]
  /** What the agent changed in its worktree, as a git patch in base64. */
  patch: string
}

/** Through an index of its own, which leaves the agent's alone. */
const SNAPSHOT =
  'dir=$(mktemp -d); trap \'rm -rf "$dir"\' EXIT; export GIT_INDEX_FILE="$dir/index"; git add --all && git write-tree'

async function snapshot({ access, cwd, purpose }: AgentRequest, { exec }: HookContext): Promise<string | undefined> {
  // Nothing looks at what a trigger run has changed.
  const { exitCode, stdout } =
    access === 'full' && purpose !== 'trigger' ? await exec(SNAPSHOT, { cwd }) : { exitCode: 1, stdout: '' }
  return exitCode === 0 ? stdout.trim() : undefined
}

async function applyPatch(patch: string, file: string, cwd: string, { exec }: HookContext): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'replay-'))
  writeFileSync(join(dir, 'patch'), Buffer.from(patch, 'base64'))
  const applying = exec('git apply --whitespace=nowarn "$PATCH"', { cwd, env: { PATCH: join(dir, 'patch') } })
  const { exitCode, stderr } = await applying.finally(() => rmSync(dir, { recursive: true }))
  if (exitCode !== 0) throw new Error(`the changes in ${file} no longer apply, so record it again: ${stderr.trim()}`)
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
  if (stored.patch) await applyPatch(stored.patch, file, request.cwd, ctx)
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
        // Three runs of one scenario are three recordings: one played thrice would pass for a sample.
        const name = `${request.purpose}-${fingerprintOf(request, ctx)}`
        takes.set(name, (takes.get(name) ?? 0) + 1)
        const file = join(
          resolve(
            ctx.root,
            dir.replace(/^~(?=\/)/, () => homedir()),
          ),
          `${name}-${takes.get(name)}.json`,
        )
        if (mode !== 'record' && existsSync(file)) return playBack(file, request, ctx)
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
        const diff =
          after && (await ctx.exec(`git diff-tree -p --binary ${take.before} ${after} | base64`, { cwd: request.cwd }))
        const { transcript: _, ...response } = result
        const recording = {
          format_version: 1,
          ...swapped({ response, events }, placesOf(request, ctx)),
          patch: diff ? diff.stdout.replace(/\s/g, '') : '',
        }
        mkdirSync(dirname(take.file), { recursive: true })
        writeFileSync(`${take.file}.tmp`, `${JSON.stringify(recording, null, 2)}\n`)
        renameSync(`${take.file}.tmp`, take.file)
      })
    },
  })
}
