// A suite's flags, and the evals that they ask for of each skill.

import { join } from 'node:path'
import { DEFAULT_AGENT, listAgentIds, requireAgent } from '../core/agent/choice.ts'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { type EvalInput, readMaxRounds, readShard } from '../evals/plan.ts'
import { checkAgents, chooseAgents } from '../runs/agents.ts'
import { hashOf } from '../runs/content.ts'
import { chooseConditions } from '../scopes/conditions.ts'

export interface SuiteInput extends Omit<EvalInput, 'skill' | 'agent' | 'model'> {
  path: string[]
  agent?: string[]
  model?: string[]
  changed?: string
  fresh?: boolean
  strict?: boolean
  checkSuite?: boolean
}

/** One column of the matrix. */
export interface Column {
  agent: string
  model: string | null
}

/** The folder that holds each skill's results, and the suites' own. */
export const resultsRootOf = ({ out }: { out?: string }, ctx: Context) =>
  out === undefined ? ctx.config.evals.dir : expandPath(out, ctx.cwd)

const usage = (message: string, hint: string) => new UserError('usage', message, { hint })

/** Every agent with every model. A model written as AGENT:MODEL is that agent's alone. */
export function listColumns({ agent = [], model = [] }: SuiteInput, ctx: Context): Column[] {
  const agents = agent.length > 0 ? unique(agent) : [ctx.config.agent ?? DEFAULT_AGENT]
  const known = listAgentIds(ctx)
  const models = model.map((written) => {
    const owner = known.find((id) => written.startsWith(`${id}:`))
    const name = owner ? written.slice(owner.length + 1) : written
    if (name.trim() === '') throw usage(`--model "${written}" names no model`, 'Name one, or leave the flag out.')
    if (owner && !agents.includes(owner))
      throw usage(`--model ${written} is for an agent that this suite does not use`, `Add --agent ${owner}.`)
    return { owner, name }
  })
  return agents.flatMap((id): Column[] => {
    const { name, foreignModels } = requireAgent(id, ctx)
    const own = unique(models.filter(({ owner = id }) => owner === id).map((one) => one.name))
    // Its runs would get the default model, under the other one's name.
    const foreign = own.find((one) => foreignModels?.test(one))
    if (foreign) throw usage(`${name} has no model "${foreign}"`, `Say whose it is, as in --model AGENT:${foreign}.`)
    return own.length > 0 ? own.map((one) => ({ agent: id, model: one })) : [{ agent: id, model: null }]
  })
}

/** Refuses, once, what every skill's eval would refuse. */
export function checkFlags(input: SuiteInput, columns: Column[], ctx: Context): void {
  const flags = { ...input, skill: '', agent: undefined, model: undefined }
  readMaxRounds({ ...flags, baselineRef: input.baselineRef ?? input.changed })
  readShard(input.shard, Infinity)
  if (input.require && (input.baselines ?? (input.untilClear ? 1 : ctx.config.evals.baselines)) === 0)
    throw usage(`--require ${input.require} needs runs without the skill`, 'Add --baselines 3, or --until-clear.')
  const conditions = chooseConditions(flags, ctx.config.evals, ctx)
  for (const { agent } of columns) checkAgents(chooseAgents({ ...flags, agent }, ctx), conditions, input, ctx)
}

/** The flags of one skill's eval. Those that choose among skills and scenarios are the suite's own business. */
export const evalInputOf = (
  input: SuiteInput,
  skill: { path: string; folder: string },
  { agent, model }: Column,
  ctx: Context,
): EvalInput => ({
  ...input,
  skill: skill.path,
  out: join(resultsRootOf(input, ctx), skill.folder),
  agent,
  model: model ?? undefined,
  only: undefined,
  shard: undefined,
  baselineRef: undefined,
})

const SETTINGS = [
  'runners',
  'baselines',
  'untilClear',
  'maxRounds',
  'threshold',
  'require',
  'load',
  'workspace',
  'sandbox',
  'cleanRoom',
  'permissionMode',
  'allowedTools',
  'graderAgent',
  'personaAgent',
] as const

/** The same for shards that run and judge their evals alike. Limits may differ. */
export const hashSettings = (input: SuiteInput) =>
  hashOf(JSON.stringify(SETTINGS.map((key) => input[key] ?? null))).slice(0, 16)
