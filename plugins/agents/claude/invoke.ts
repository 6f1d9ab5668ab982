import type { AgentRequest, AgentResponse } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { UserError } from '../../../lib/core/errors.ts'
import { statOf } from '../../../lib/core/files/paths.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { newProcessTag } from '../../../lib/core/process/tree.ts'
import { withWatchdog } from '../../../lib/core/process/watchdog.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import { argumentsFor, configDirOf, type Environment, environmentFor } from './command-line.ts'
import { respond, userMessage } from './dialogue.ts'
import { firstMessage } from './first-message.ts'
import { planHiding } from './hidden-skills.ts'
import { installSkill } from './installed-skills.ts'
import { MAX_LINE_MEGABYTES } from './line-splitter.ts'
import { startCli } from './process.ts'
import { eventsOf, type Fields, listOf, parseLine, textOf } from './stream.ts'
import { conclude, newTally, note, type Tally } from './tally.ts'

/** Hides what is to be hidden, and installs what is to be on offer in place of its other copies. */
async function arrangeSkills({ skills, cwd }: AgentRequest, env: Environment, scratch: string, ctx: HookContext) {
  const { hide, install = [] } = skills
  if (hide.length + install.length === 0) return { args: [] }
  const { settings, notes } = await planHiding([...hide, ...install.map(({ name }) => name)], cwd, configDirOf(env))
  for (const text of notes) ctx.log.warn(text)
  const args = install.flatMap((skill) => {
    const plugin = installSkill(skill, cwd, configDirOf(env), scratch)
    if (plugin === undefined) delete settings.skillOverrides[skill.name]
    return plugin === undefined ? [] : ['--plugin-dir', plugin, '--add-dir', plugin]
  })
  return { hiding: settings, args }
}

/** The CLI passes over an unknown `--agent` and a spoiled `--settings` without a word, so its own lists are checked. */
function findIgnored(init: Fields, { agent, skills }: AgentRequest, folders: string[]): Tally['verdict'] {
  const agents = listOf(init.agents).map(textOf)
  if (agent && !agents.includes(agent))
    return { outcome: 'error', error: `Claude Code has no agent "${agent}". It has: ${agents.join(', ')}` }
  const leak = listOf(init.skills)
    .map(textOf)
    .find((skill) => folders.includes(skill) || skills.hide.includes(withoutPlugin(skill)))
  if (leak === undefined) return undefined
  const remedy = 'Uninstall it for this run, or remove what adds it (--plugin-dir, --settings, a managed policy)'
  return { outcome: 'error', error: `The skill "${leak}" could not be hidden from the agent. ${remedy}` }
}

async function converse(request: AgentRequest, tag: string, scratch: string, ctx: HookContext): Promise<AgentResponse> {
  const { cwd, logFile, signal, reply } = request
  // `spawn` would report this as a missing CLI.
  if (!statOf(cwd)?.isDirectory()) {
    throw new UserError('path.missing', `The agent cannot work in ${cwd}, which is not a folder`, {
      hint: 'Check the path.',
    })
  }
  const { bin } = ctx.config.claude
  const env = environmentFor(request.env)
  const { hiding, args: more } = await arrangeSkills(request, env, scratch, ctx)
  const args = [...argumentsFor(request, hiding), ...more]
  // A run without full access is given other people's text, in which `@` must attach nothing.
  const opening = userMessage(firstMessage(request, env), request.access !== 'full')
  const tally = newTally()
  signal.throwIfAborted()
  ctx.log.debug(`Running ${bin} ${args.join(' ')}`)

  const cli = startCli({ bin, args, cwd, env, logFile, tag, onLine })
  function onLine(text: string | undefined): void {
    if (text === undefined) {
      ctx.log.warn(`An event of more than ${MAX_LINE_MEGABYTES} MB is in the raw log, but not in the transcript.`)
      return
    }
    const line = parseLine(text)
    note(tally, line)
    if (line.subtype === 'init') tally.verdict ??= findIgnored(line, request, Object.keys(hiding?.skillOverrides ?? {}))
    if (line.subtype === 'api_retry')
      ctx.log.progress(`The API failed (${line.error}); retry ${line.attempt} of ${line.max_retries}`)
    for (const event of eventsOf(line)) request.onEvent?.(event)
    if (tally.verdict) cli.stop()
    else if (reply) respond(line, reply, cli).catch(cli.stop)
  }

  const stop = () => cli.stop()
  signal.addEventListener('abort', stop)
  cli.send(opening)
  if (!reply) cli.endInput()
  const exit = await cli.exit.finally(() => signal.removeEventListener('abort', stop))
  if (exit.startError) {
    return {
      outcome: 'not-installed',
      error: `${bin}: ${exit.startError === 'ENOENT' ? 'not found' : exit.startError}`,
    }
  }
  return conclude(tally, exit, request.resume?.costUsd ?? 0)
}

/** Holds one conversation with the Claude Code CLI. */
export function invoke(request: AgentRequest, ctx: HookContext): Promise<AgentResponse> {
  const tag = newProcessTag()
  return withWatchdog(tag, () =>
    request.skills.install?.length
      ? withScratchDir((scratch) => converse(request, tag, scratch, ctx))
      : converse(request, tag, '', ctx),
  )
}
