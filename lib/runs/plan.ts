// The part of planning that is the same for every experiment.

import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { requireAgent } from '../core/agent/choice.ts'
import { type AgentFlags, agentSettings } from '../core/agent/settings.ts'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { type ConditionFlags, chooseConditions, PLAIN_CONDITIONS } from '../scopes/conditions.ts'
import { listIgnored } from '../scopes/repository.ts'
import { findSkillPlaces } from '../scopes/skill-places.ts'
import { resolveReadableSkill } from '../skills/catalog/installed.ts'
import { namesOf } from '../skills/names.ts'
import { isPartial } from '../skills/read/bundle.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { findHomePlugin, readPluginFiles, readSkillFiles, type SkillFile } from '../skills/skill-files.ts'
import { agentsOf, chooseAgents } from './agents.ts'
import { hashOf } from './content.ts'
import type { BasePlan } from './plan-schema.ts'
import { chooseSource, findCommittedRubrics } from './source.ts'
import { folderNameOf } from './store.ts'

export const MAX_RUNS = 5000

/** The flags that `eval`, `trigger` and `improve` share. */
export interface RunInput extends AgentFlags, ConditionFlags {
  skill: string
  dir?: string
  out?: string
  yes?: boolean
  concurrency?: number
  /** The address of a Redis server, without its password. */
  queue?: string
  maxCost?: number
  maxTokens?: number
  graderAgent?: string
  personaAgent?: string
  resume?: boolean
  /** Continues an earlier run as `resume` does, with new work that needs consent. */
  regrade?: boolean
  run?: string
}

/** The skill that is measured. */
export interface Subject {
  /** The name of its folder of results. */
  name: string
  /** Every name that a host may know it by. */
  names: string[]
  skill: LoadedSkill
  resultsDir: string
}

export async function findSubject(input: RunInput, ctx: Context): Promise<Subject> {
  const resolved = await resolveReadableSkill(input.skill, ctx, true)
  const name = folderNameOf(resolved)
  const resultsDir = input.out === undefined ? join(ctx.config.evals.dir, name) : expandPath(input.out, ctx.cwd)
  return { name, names: namesOf(resolved.skill.path), skill: resolved.skill, resultsDir }
}

/** Sorts by time, and is a valid file name on every system. */
export const timestamp = () => new Date().toISOString().replace(/[:.]/g, '-')

export const newRunId = () => `${timestamp()}-${randomUUID().slice(0, 4)}`

/** The fields that every plan has. `rubricPaths` are the real paths of the tests, which no agent may see. */
export async function startPlan(
  { names, skill }: Subject,
  { rubricPaths, defaultTimeout }: { rubricPaths: string[]; defaultTimeout: number },
  input: RunInput,
  ctx: Context,
): Promise<BasePlan> {
  const conditions = chooseConditions(input, { workspace: 'private', load: 'native', ...ctx.config.evals }, ctx)
  const settings = agentSettings(input, ctx.config.claude)
  const agents = chooseAgents(input, ctx)
  const agent = requireAgent(agents.tested, ctx)
  const source = await chooseSource(input.dir, ctx)
  const [committedRubrics, skillPlaces] = source
    ? await Promise.all([findCommittedRubrics(source, names), findSkillPlaces(source.repo, skill.path, agent)])
    : [[], []]
  return {
    format_version: 1,
    run_id: newRunId(),
    created_at: new Date().toISOString(),
    source,
    rubric_paths: unique([...rubricPaths, ...committedRubrics]),
    permission_mode: settings.permissionMode ?? null,
    allowed_tools: settings.allowedTools ?? [],
    timeout_seconds: settings.timeoutSeconds ?? defaultTimeout,
    conditions,
    agents,
    skill_places: skillPlaces,
    ...(isPartial(skill.bundle) && { partial_skill: true }),
    // Workers bring their own.
    user_setup:
      conditions.clean_room || input.queue ? [] : await agent.listUserSetup(join(ctx.config.scopes.dir, 'workspace')),
  }
}

export const hashFiles = (files: SkillFile[]) => hashOf(...files.flatMap(({ path, content }) => [path, content]))

/** The skill's files as the runs get them. A repository's root holds more than the skill that it ships. */
export const readOwnFiles = async (skill: LoadedSkill, { rubric_paths, skill_places }: BasePlan) =>
  readSkillFiles(skill, [...rubric_paths, ...(skill_places?.includes('') ? await listIgnored(skill.dir) : [])])

/** The plugin that ships the skill, for the plan and for the run's copies. An attached skill has none. */
export async function planPlugin(skill: LoadedSkill, plan: BasePlan) {
  const home = conditionsOf(plan).load === 'attach' ? undefined : findHomePlugin(skill)
  if (!home) return {}
  const files = readPluginFiles(home, namesOf(skill.path), [...plan.rubric_paths, ...(await listIgnored(home.root))])
  return { planned: { ...home, hash: hashFiles(files) }, copy: { root: home.root, files } }
}

export const conditionsOf = (plan: BasePlan) => plan.conditions ?? PLAIN_CONDITIONS

export function checkRunCount(runs: number, hint: string): void {
  if (runs > MAX_RUNS) throw new UserError('usage', `That is more than ${MAX_RUNS} runs`, { hint })
}

/** Refuses a flag or, in capitals, an argument that would change what a stored run measures. */
export function refuseChanges(
  { run_id }: Pick<BasePlan, 'run_id'>,
  flags: Record<string, [given: unknown, planned: unknown]>,
): void {
  for (const [flag, [given, planned]] of Object.entries(flags)) {
    if (given === undefined || isDeepStrictEqual(given, planned)) continue
    const had = Array.isArray(planned) ? '' : `, which has ${planned ?? 'none'}`
    throw new UserError(
      'usage',
      `${flag === flag.toUpperCase() ? flag : `--${flag}`} differs from that of the run ${run_id}${had}`,
      {
        hint: 'Leave the flag out, name another run with --run, or start a new one.',
      },
    )
  }
}

/** A stored plan with this command's limits and grant, any of which can be why the work stopped. */
export function resumeSettings<Plan extends BasePlan>(
  plan: Plan,
  input: RunInput,
  hasResults: boolean,
  ctx: Context,
): Plan {
  const had = conditionsOf(plan)
  const agents = agentsOf(plan)
  // Runs that two graders scored, or that met two users, cannot be compared.
  if (hasResults) refuseChanges(plan, { 'persona-agent': [input.personaAgent, agents.persona] })
  if (hasResults && !input.regrade) refuseChanges(plan, { 'grader-agent': [input.graderAgent, agents.grader] })
  refuseChanges(plan, {
    agent: [input.agent, agents.tested],
    workspace: [input.workspace, had.workspace],
    load: [input.load, had.load],
    sandbox: [input.sandbox || ctx.config.sandbox?.enabled || undefined, had.sandbox || null],
    'clean-room': [input.cleanRoom || undefined, had.clean_room || null],
  })
  return {
    ...plan,
    agents: { ...agents, grader: input.graderAgent ?? agents.grader, persona: input.personaAgent ?? agents.persona },
    permission_mode: input.permissionMode ?? plan.permission_mode,
    allowed_tools: input.allowedTools ?? plan.allowed_tools,
    timeout_seconds: input.timeout ?? plan.timeout_seconds,
    conditions: {
      ...had,
      max_turns: input.maxTurns ?? had.max_turns,
      max_run_cost_usd: input.maxRunCost ?? had.max_run_cost_usd,
    },
  }
}
