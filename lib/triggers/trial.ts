// A worker's side of a trigger test. A trial gives the agent one query, and sees whether it loads the skill.

import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentEvent, AgentResult } from '../../hooks/agent.ts'
import type { Context } from '../core/context.ts'
import { staysInside } from '../core/files/links.ts'
import { excerpt } from '../core/text/text.ts'
import { type Tree, writeTree } from '../runs/content.ts'
import { costOf } from '../runs/cost.ts'
import type { Job, JobType, Worker } from '../runs/executor.ts'
import { type GivenSkill, pluginFor, runInWorkspace, skillDirOf, withWorkspace } from '../runs/workspace.ts'
import type { Scope } from '../scopes/scope.ts'
import { withoutField } from '../skills/check/fix.ts'
import { withoutPlugin } from '../skills/names.ts'
import { loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { withDescription } from './description.ts'
import type { Trial } from './trigger-schema.ts'

export interface TrialJob extends Job {
  skill: GivenSkill
  /** It asks for the skill by name, to show that it can be loaded at all. */
  isControl: boolean
  rivals: { name: string; tree: Tree }[]
  /** The description to try; `null` for the skill's own. */
  description: string | null
  model: string | null
  turns: number
  tasks: { label: string; id: string; query: string; number: number }[]
}

export interface TrialResult {
  id: string
  trial: Trial
}

interface Loads {
  /** The tool call that loads the skill under test, once there is one. */
  callId?: string
  /** Why that call failed. */
  failure?: string
  /** The other skills that the agent loaded first. */
  others: string[]
}

/** Follows a conversation, and stops it once the skill is loaded or its turns are up. */
function watchLoads(isOurs: (listed: string) => boolean, turns: number, waitsForPaths: boolean) {
  const loads: Loads = { others: [] }
  let turn = 1
  let afterResult = false
  let isOver = false

  /** A turn starts with the main agent's first event after a tool's result. */
  function countTurns({ type, parent }: AgentEvent): void {
    if (parent !== undefined) return
    if (afterResult && type !== 'tool_result') turn++
    afterResult = type === 'tool_result'
  }

  function note(event: AgentEvent): void {
    countTurns(event)
    if (loads.callId !== undefined) {
      if (event.type !== 'tool_result' || event.id !== loads.callId) return
      // Until the agent has touched a matching file, the host does not have the skill, and neither would a user's.
      if (event.failed && waitsForPaths && event.text.includes('Unknown skill')) {
        loads.callId = undefined
        return
      }
      if (event.failed) loads.failure = `The agent tried to load it, and could not: ${excerpt(event.text, 200)}`
      isOver = true
    } else if (turn > turns) {
      isOver = true
    } else if (event.type === 'tool_call' && event.skill !== undefined) {
      if (isOurs(event.skill)) loads.callId = event.id
      else loads.others.push(event.skill)
    }
  }

  function onEvent(event: AgentEvent): 'stop' | undefined {
    if (!isOver) note(event)
    return isOver ? 'stop' : undefined
  }
  return { loads, onEvent }
}

/** Why a trial says nothing about the description, if it does not. */
function findFault(names: string[], isListed: boolean, result: AgentResult, loads: Loads): string | undefined {
  if (result.fallbacks.length > 0) return 'The model fell back to another'
  if (loads.callId !== undefined) return loads.failure
  if (result.loading === 'failed') return result.error
  if (isListed && result.skills.length > 0 && !result.skills.some((skill) => names.includes(withoutPlugin(skill))))
    return 'The skill was not among those on offer'
  return ['success', 'stopped'].includes(result.outcome) ? undefined : result.error || result.outcome
}

/** Puts the rivals into the worktree, and gives the run's copy of the skill as it is to be tried. */
async function stageSkills(job: TrialJob, scope: Scope, { content }: Worker<TrialResult>, ctx: Context) {
  const skillsDir = join(scope.worktree, ctx.agent.skillsDir)
  // A committed link may lead to the user's own folder of skills.
  for (const { name, tree } of staysInside(scope.worktree, skillsDir) ? job.rivals : []) {
    await rm(join(skillsDir, name), { recursive: true, force: true })
    await writeTree(tree, join(skillsDir, name), content)
  }
  const file = join(skillDirOf(scope, job.skill), SKILL_FILE)
  if (job.description !== null) await writeFile(file, withDescription(loadSkill(file), job.description))
  // A control touches no file, so the skill must not wait for one.
  if (job.isControl) await writeFile(file, withoutField(loadSkill(file), 'paths'))
  return loadSkill(file)
}

export const triggerTrial: JobType<TrialJob, TrialResult> = {
  name: 'trigger-trial',
  open(job, worker, outer) {
    const { name } = job.skill
    return ({ id, query, number }) =>
      withWorkspace({ ...job, purpose: 'trigger' }, worker, outer, async (scope, ctx) => {
        const { path: file, fields } = await stageSkills(job, scope, worker, ctx)
        const plugin = pluginFor(scope, job.skill, false)
        // A plugin's skill is listed under the plugin's name.
        const isOurs = (listed: string) => (plugin ? job.skillNames.includes(withoutPlugin(listed)) : listed === name)
        const waitsForPaths = Boolean(fields.paths?.length)
        const { loads, onEvent } = watchLoads(isOurs, job.turns, waitsForPaths)
        const options = {
          purpose: 'trigger',
          prompt: query,
          model: job.model ?? undefined,
          skills: { load: [], hide: [], install: [{ name, file }], ...(plugin && { plugin }) },
          variant: `run ${number}, ${job.turns} turns`,
          keepTranscript: false,
          onEvent,
        }
        const result = await runInWorkspace(options, job, scope, worker.metered(ctx))
        const fault = findFault(job.skillNames, !waitsForPaths && fields.userInvocable !== false, result, loads)
        const outcome = loads.callId === undefined ? 'not-loaded' : 'loaded'
        const trial: Trial = {
          format_version: 1,
          outcome: fault ? 'error' : outcome,
          others: loads.others,
          detail: (await ctx.secrets()).mask(fault ?? ''),
          ...costOf(result),
          replayed: result.replayed === true,
          description_hidden: result.descriptionHidden,
        }
        await worker.send({ id, trial })
      })
  },
}
