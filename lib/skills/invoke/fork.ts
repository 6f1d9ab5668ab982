import type { AgentResult } from '../../../hooks/agent.ts'
import { describeCall } from '../../core/agent/run.ts'
import { type AgentFlags, agentSettings } from '../../core/agent/settings.ts'
import type { Context } from '../../core/context.ts'
import { storedKey } from '../catalog/requirements.ts'
import type { LoadedSkill } from '../read/load.ts'
import { folderNote } from '../skill-file.ts'
import { cliEffort, cliTool } from './tool-names.ts'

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
    entries?.map((entry) => cliTool(entry, skill.path, ctx.config.skills.toolNames))
  const granted = translate(allowedTools)
  // The config's grant is for skills that set no limit: it would widen `Bash(git:*)` to all of Bash.
  const settings = agentSettings(
    flags,
    granted ? { timeoutSeconds: ctx.config.claude.timeoutSeconds } : ctx.config.claude,
  )
  return ctx.runAgent({
    ...settings,
    purpose: 'run',
    prompt: `${folderNote(name, skill.dir)}\n\n${prompt}`,
    cwd: ctx.cwd,
    access: 'full',
    permissionMode: settings.permissionMode ?? 'default',
    allowedTools: [...new Set([...(granted ?? []), ...(settings.allowedTools ?? [])])],
    tools: granted && [...new Set(granted.map((tool) => tool.replace(/\(.*/s, '')))],
    disallowedTools: translate(disallowedTools),
    readDirs: [skill.dir],
    model: model === 'inherit' ? undefined : model,
    effort: effort && cliEffort(effort, skill.path),
    agent,
    env: storedKey(skill.fields, name, ctx.config),
    keepTranscript: false,
    onEvent(event) {
      if (event.type === 'tool_call') ctx.log.progress(`${name}: ${describeCall(event.name, event.input)}`)
    },
  })
}
