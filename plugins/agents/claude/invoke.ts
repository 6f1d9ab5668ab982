import type { AgentRequest, AgentResponse } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { itemsOf } from '../../../lib/core/mapping.ts'
import { childEnvironment } from '../../../lib/core/process/environment.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import { argumentsFor, configDirOf, type Environment, environmentChanges, readableDirs } from './command-line.ts'
import { respondAsUser, userMessage } from './dialogue.ts'
import { buildFirstMessage } from './first-message.ts'
import { planHiding } from './hidden-skills.ts'
import { installSkill } from './installed-skills.ts'
import { eventsOf, type Fields, parseLine, textOf } from './stream.ts'
import { buildResponse, newTally, noteLine, type Tally } from './tally.ts'

/** Hides what is to be hidden, and installs what is to be on offer in place of its other copies. */
async function arrangeSkills({ skills, cwd }: AgentRequest, env: Environment, scratch: string, ctx: HookContext) {
  const { hide, install = [] } = skills
  if (hide.length + install.length === 0) return { args: [] }
  const { settings, notes } = await planHiding([...hide, ...install.map(({ name }) => name)], cwd, configDirOf(env))
  for (const text of notes) ctx.log.warn(text)
  const args: string[] = []
  for (const skill of install) {
    const pluginDir = installSkill(skill, cwd, configDirOf(env), scratch)
    if (pluginDir) args.push('--plugin-dir', pluginDir, '--add-dir', pluginDir)
    else delete settings.skillOverrides[skill.name]
  }
  return { hiding: settings, args }
}

/** The CLI passes over an unknown `--agent` and a spoiled `--settings` without a word, so its own lists are checked. */
function findIgnoredSetting(init: Fields, { agent, skills }: AgentRequest, folders: string[]): Tally['verdict'] {
  const agents = itemsOf(init.agents).map(textOf)
  if (agent && !agents.includes(agent))
    return { outcome: 'error', error: `Claude Code has no agent "${agent}". It has: ${agents.join(', ')}` }
  const leak = itemsOf(init.skills)
    .map(textOf)
    .find((skill) => folders.includes(skill) || skills.hide.includes(withoutPlugin(skill)))
  if (leak === undefined) return undefined
  const remedy = 'Uninstall it for this run, or remove what adds it (--plugin-dir, --settings, a managed policy)'
  return { outcome: 'error', error: `The skill "${leak}" could not be hidden from the agent. ${remedy}` }
}

async function talkToCli(request: AgentRequest, scratch: string, ctx: HookContext): Promise<AgentResponse> {
  const { cwd, logFile, signal, reply } = request
  const env = childEnvironment(environmentChanges(request))
  const { hiding, args: pluginArgs } = await arrangeSkills(request, env, scratch, ctx)
  // A run without full access is given other people's text, in which `@` must attach nothing.
  const opening = userMessage(buildFirstMessage(request, env), request.access !== 'full')
  const tally = newTally()

  function onLine(text: string): void {
    const line = parseLine(text)
    noteLine(tally, line)
    if (line.subtype === 'init')
      tally.verdict ??= findIgnoredSetting(line, request, Object.keys(hiding?.skillOverrides ?? {}))
    if (line.subtype === 'api_retry') {
      ctx.log.progress(`The API failed (${line.error}); retry ${line.attempt} of ${line.max_retries}`)
    }
    for (const event of eventsOf(line)) request.onEvent?.(event)
    if (tally.verdict) cli.stop()
    else if (reply) respondAsUser(line, reply, cli).catch(cli.stop)
  }

  const { bin } = ctx.config.claude
  const args = [...argumentsFor(request, hiding), ...pluginArgs]
  ctx.log.debug(`Running ${bin} ${args.join(' ')}`)
  const cli = await ctx.spawn({
    purpose: 'agent',
    bin,
    args,
    cwd,
    env: environmentChanges(request),
    allowRead: [cwd, ...readableDirs(request), ...(scratch ? [scratch] : [])],
    // The CLI keeps its conversations in its config folder.
    allowWrite: [...(request.access === 'full' ? [cwd] : []), configDirOf(env)],
    hide: request.hidePaths,
    logFile,
    signal,
    onLine,
  })
  cli.write(opening)
  if (!reply) cli.endInput()
  const exit = await cli.exit
  if (exit.startError) return { outcome: 'not-installed', error: exit.startError }
  return buildResponse(tally, exit, request.resume?.costUsd ?? 0)
}

/** Holds one conversation with the Claude Code CLI. */
export function invokeClaude(request: AgentRequest, ctx: HookContext): Promise<AgentResponse> {
  if (!request.skills.install?.length) return talkToCli(request, '', ctx)
  return withScratchDir((scratch) => talkToCli(request, scratch, ctx))
}
