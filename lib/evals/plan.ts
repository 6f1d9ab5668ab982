import { randomUUID } from 'node:crypto'
import type { Arm } from '../../hooks/results-schema.ts'
import { type AgentFlags, agentSettings } from '../core/agent/settings.ts'
import type { Context } from '../core/context.ts'
import { codeOf, UserError } from '../core/errors.ts'
import { expandPath } from '../core/files/paths.ts'
import { plural } from '../core/text/text.ts'
import { findSource } from '../scopes/setup.ts'
import { gitCanProvide, onlyGitProvides } from '../scopes/worktree.ts'
import type { Job, Plan, Scenario } from './plan-schema.ts'
import { hashOf } from './skill-copy.ts'

const DEFAULT_TIMEOUT_SECONDS = 1800
export const MAX_RUNS = 5000

export interface PlanInput extends AgentFlags {
  dir?: string
  runners?: number
  baselines?: number
  baselineRef?: string
  threshold?: number
  shard?: string
}

/** Sorts by time, and is a valid file name on every system. */
export const timestamp = () => new Date().toISOString().replace(/[:.]/g, '-')

export const newRunId = () => `${timestamp()}-${randomUUID().slice(0, 4)}`

function readShard(written: string | undefined, scenarios: number): Plan['shard'] {
  if (written === undefined) return null
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(written)?.slice(1).map(Number) ?? []
  if (index < 1 || index > count)
    throw new UserError('usage', `--shard cannot be "${written}"`, { hint: 'Write I/N with I from 1 to N, as in 2/4.' })
  if (index <= scenarios) return { index, count }
  throw new UserError('usage', `Shard ${written} would be empty: there are only ${plural(scenarios, 'scenario')}`, {
    hint: 'A scenario is never split, so use no more shards than scenarios.',
  })
}

/** The repository that runs start from; `null` where there is none, and they get an empty one. */
export async function chooseSource(dir: string | undefined, ctx: Context): Promise<Plan['source']> {
  const needsGit = onlyGitProvides(ctx) || (dir === undefined && gitCanProvide(ctx))
  return findSource(expandPath(dir ?? '.', ctx.cwd), needsGit).catch((error: unknown) => {
    if (dir === undefined && codeOf(error) === 'repo.not-git') return null
    throw error
  })
}

function jobsFor(scenario: Scenario, input: PlanInput, ctx: Context): Job[] {
  const runners = input.runners ?? scenario.runs ?? ctx.config.evals.runners
  const counts: Record<Arm, number> = {
    skill: runners,
    previous: input.baselineRef === undefined ? 0 : runners,
    baseline: input.baselines ?? scenario.runs ?? ctx.config.evals.baselines,
  }
  const jobs = (Object.keys(counts) as Arm[]).flatMap((arm) =>
    Array.from({ length: Math.min(counts[arm], MAX_RUNS + 1) }, (_, at) => {
      // A grader sees the id in paths, so it must not give the arm away.
      return { id: hashOf(scenario.id, arm, String(at)).slice(0, 12), scenario: scenario.id, arm, number: at + 1 }
    }),
  )
  // The arms take turns, so that a slow hour or a limit does not fall on one of them.
  return jobs.sort((a, b) => a.number - b.number)
}

/** Everything that an eval will do, as plain JSON. */
export async function makePlan(
  base: Pick<Plan, 'skill' | 'scenarios' | 'rubric_paths'>,
  input: PlanInput,
  ctx: Context,
): Promise<Plan> {
  const settings = agentSettings(input, ctx.config.claude)
  const jobs = base.scenarios.flatMap((scenario) => jobsFor(scenario, input, ctx))
  if (jobs.length > MAX_RUNS)
    throw new UserError('usage', `That is more than ${MAX_RUNS} runs`, { hint: 'Use fewer runs, or --only.' })
  return {
    format_version: 1,
    run_id: newRunId(),
    created_at: new Date().toISOString(),
    baseline_ref: input.baselineRef ?? null,
    source: await chooseSource(input.dir, ctx),
    shard: readShard(input.shard, base.scenarios.length),
    threshold: input.threshold ?? ctx.config.evals.threshold,
    permission_mode: settings.permissionMode ?? null,
    allowed_tools: settings.allowedTools ?? [],
    timeout_seconds: settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    grading: 1,
    ...base,
    jobs,
  }
}

/** A shard takes whole scenarios, so that all their runs meet one simulated user. */
export const ownScenarios = ({ scenarios, shard }: Plan) =>
  scenarios.filter((_, at) => !shard || at % shard.count === shard.index - 1)

export const jobsOf = (plan: Plan, scenario: Scenario) => plan.jobs.filter((job) => job.scenario === scenario.id)
