// What a command's config says about its scenarios holds on a worker too, whatever the worker's own config says.

import type { Config } from '../../hooks/config.ts'
import type { Context } from '../core/context.ts'
import { Unmet } from '../core/next.ts'
import type { RoundResult } from '../evals/run/job.ts'
import { hashOf } from '../runs/content.ts'
import type { Parcel, SentSettings } from '../runs/queue/message-schema.ts'

export function withSettings(config: Config, { maxReplies, models }: SentSettings): Config {
  const agents = { ...config.agents }
  for (const { agent, model } of models) agents[agent] = { ...agents[agent], model }
  return { ...config, agents, evals: { ...config.evals, maxReplies } }
}

/** A new run's machine key stands for the worker's config file, which lacks these. A suite reuses runs by that key. */
export function addSettingsToKey(result: RoundResult, settings: SentSettings): RoundResult {
  if (result.type !== 'run' || result.run.machine === undefined || result.run.worker !== undefined) return result
  const machine = hashOf(result.run.machine, JSON.stringify(settings)).slice(0, 16)
  return { ...result, run: { ...result.run, machine } }
}

/** Another grader would take the criteria of a missing one, and might pass what it fails. */
export function requireGraders({ graders }: Pick<Parcel, 'graders'>, { bus }: Context): void {
  const lacking = graders.find((name) => !bus.plugin(name))
  if (lacking === undefined) return
  throw new Unmet({
    need: 'worker',
    reason: `It does not load your plugin "${lacking}", which grades the runs.`,
    ask: "Add that to the plugins in the worker's config.",
  })
}
