import type { SkillFields } from '../../../hooks/skill.ts'
import { buildEnding } from '../../core/agent/outcome.ts'
import { folderNote } from '../../core/agent/request.ts'
import type { AgentFlags } from '../../core/agent/settings.ts'
import { toUsage } from '../../core/agent/usage.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { isMapping } from '../../core/mapping.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { printable } from '../../core/text/text.ts'
import { resolveReadableSkill } from '../catalog/installed.ts'
import { installCommands, type Unmet, unmetRequirements } from '../catalog/requirements.ts'
import type { RunSkillFields } from '../output-schema.ts'
import { isShelved } from '../read/fields.ts'
import type { LoadedSkill } from '../read/load.ts'
import { checkChoice, expand } from './arguments.ts'

export interface RunInput extends AgentFlags {
  name: string
  args: string[]
}

function checkInvocable(name: string, { fields, path }: LoadedSkill): void {
  const refuse = (why: string, hint: string) => new UserError('skill.not-invocable', `Skill "${name}" ${why}`, { hint })
  if (fields.userInvocable === false)
    throw refuse('has user-invocable: false', `Only a model may invoke it. Read it with show, or edit ${path}.`)
  if (![undefined, 'inline', 'fork'].includes(fields.context))
    throw refuse(`has context: ${fields.context}`, `Write inline or fork in ${path}.`)
  if (isShelved(fields)) throw refuse(`has status: ${fields.status}`, `Set the status to active in ${path}.`)
}

function modeOf({ context, commandDispatch }: SkillFields): RunSkillFields['mode'] {
  if (context === 'fork') return 'fork'
  return commandDispatch === 'tool' ? 'tool' : 'inline'
}

function requirementsNeed(name: string, unmet: Unmet[]): Need {
  const run = installCommands(unmet).join(' && ')
  const rest = unmet.filter(({ install }) => !install).map(({ reason }) => reason)
  const asks = [
    run && `May I run: ${run}?`,
    rest.length > 0 && `The skill ${rest.join(', and ')}. Can you arrange that?`,
  ]
  return {
    need: 'requirements',
    reason: `Skill "${name}" ${unmet.map(({ reason }) => reason).join(', and ')}.`,
    ask: asks.filter(Boolean).join(' '),
    run,
  }
}

function toolCall({ fields, path }: LoadedSkill, args: string[]): NonNullable<RunSkillFields['tool_call']> {
  if (!fields.commandTool) {
    throw new UserError('skill.broken', `${path} has command-dispatch: tool, but no command-tool`, {
      hint: 'Name the tool in command-tool.',
    })
  }
  const command = args.join(' ')
  const parsed = (fields.commandArgMode ?? 'raw') === 'raw' ? undefined : parseOrUndefined(command)
  return { tool: fields.commandTool, input: isMapping(parsed) ? parsed : { command } }
}

/** Invokes a skill as a slash command would. */
export async function runSkill(input: RunInput, ctx: Context): Promise<Outcome<RunSkillFields>> {
  const { name, skill } = await resolveReadableSkill(input.name, ctx)
  const template = skill.fields.commandPromptTemplate
  checkInvocable(name, skill)
  checkChoice(name, skill.fields, input.args)
  const mode = modeOf(skill.fields)
  const fields: RunSkillFields = {
    name,
    path: skill.path,
    dir: skill.dir,
    mode,
    prompt: null,
    tool_call: null,
    summary: null,
    model: null,
    usage: null,
  }
  const unmet = unmetRequirements(skill.fields, name, ctx.config)
  if (unmet.length > 0) return { fields, next: await buildNext(ctx, requirementsNeed(name, unmet)) }

  if (mode === 'tool') {
    const call = toolCall(skill, input.args)
    return { fields: { ...fields, tool_call: call }, text: JSON.stringify(call) }
  }
  const folders = { skill: skill.dir, project: ctx.root }
  const fill = (text: string) =>
    `${folderNote(name, skill.dir)}\n\n${expand(text, input.args, skill.fields.arguments ?? [], folders)}`
  if (mode === 'inline') {
    const prompt = fill(template ?? skill.body)
    return { fields: { ...fields, prompt }, text: printable(prompt) }
  }
  // A subagent knows nothing but what it is told, so a template cannot stand in for the body.
  const prompt = fill(template ? `${skill.body.trim()}\n\n${template}` : skill.body)
  const result = await (await import('./fork.ts')).runForked(name, skill, prompt, input, ctx)
  return {
    fields: { ...fields, summary: result.text, model: result.model ?? null, usage: toUsage(result.usage) },
    text: printable(result.text),
    ...(await buildEnding(result, ctx, `To watch the skill at work, use ${ctx.script} test --skill.`)),
  }
}
