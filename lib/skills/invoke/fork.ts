import type { AgentResult } from '../../../hooks/agent.ts'
import { describeCall } from '../../core/agent/run.ts'
import { type AgentFlags, agentSettings } from '../../core/agent/settings.ts'
import type { Context } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { storedKey } from '../catalog/requirements.ts'
import type { LoadedSkill } from '../read/load.ts'
import { toolNameIn, translateEffort, translateTool } from './tool-names.ts'

/** Runs a skill in a subagent. It works in the user's own folder, so permissions are never skipped by default. */
export function runForked(
  name: string,
  skill: LoadedSkill,
  prompt: string,
  flags: AgentFlags,
  ctx: Context,
): Promise<AgentResult> {
  const { allowedTools, disallowedTools, model, effort, agent } = skill.fields
  const translate = (entries?: string[]) =>
    entries?.map((entry) => translateTool(entry, skill.path, ctx.agent, ctx.config.skills.toolNames))
  const granted = translate(allowedTools)
  // The config's grant is for skills that set no limit: it would widen `Bash(git:*)` to all of Bash.
  const { claude } = ctx.config
  const settings = agentSettings(flags, granted ? { timeoutSeconds: claude.timeoutSeconds } : claude)
  return ctx.runAgent({
    ...settings,
    purpose: 'run',
    prompt,
    cwd: ctx.cwd,
    access: 'full',
    permissionMode: settings.permissionMode ?? 'default',
    allowedTools: unique([...(granted ?? []), ...(settings.allowedTools ?? [])]),
    tools: granted && unique(granted.map(toolNameIn)),
    disallowedTools: translate(disallowedTools),
    readDirs: [skill.dir],
    model: model === 'inherit' ? undefined : model,
    effort: effort && translateEffort(effort, skill.path, ctx.agent),
    agent,
    env: storedKey(skill.fields, name, ctx.config),
    keepTranscript: false,
    onEvent(event) {
      if (event.type === 'tool_call') ctx.log.progress(`${name}: ${describeCall(event.name, event.input)}`)
    },
  })
}
