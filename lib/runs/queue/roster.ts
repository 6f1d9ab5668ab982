// Which workers there are, and what to say when none of them can take a job.

import { type Context, commandLine } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import { violations } from '../../core/schema/violations.ts'
import { warnOnce } from '../../core/surroundings.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { excerpt } from '../../core/text/text.ts'
import type { Connection } from './connection.ts'
import { KEYS, VERSION } from './keys.ts'
import { type Presence, presenceSchema } from './message-schema.ts'

export interface KnownWorker {
  name: string
  /** Why it cannot take the jobs now. */
  obstacle?: string
  isPaused: boolean
}

/** `unable` has, by a worker's id, why it gave one of the jobs back. */
export async function listWorkers({ redis, ask }: Connection, unable: Map<string, string>): Promise<KnownWorker[]> {
  const ids = await ask(redis.smembers(KEYS.workers))
  const texts = ids.length > 0 ? await ask(redis.mget(ids.map(KEYS.worker))) : []
  const gone = ids.filter((_, at) => texts[at] === null)
  // A worker that was only silent adds itself again.
  if (gone.length > 0) await ask(redis.srem(KEYS.workers, gone))
  return ids.flatMap((id, at) => {
    const presence = parseOrUndefined(texts[at] ?? '')
    if (violations(presenceSchema, presence).length > 0) return []
    const { name, version, paused } = presence as Presence
    if (version === VERSION) return [{ name, obstacle: paused ?? unable.get(id), isPaused: paused !== undefined }]
    const obstacle = `It runs skillwright ${version}, and this is ${VERSION}.`
    warnOnce(`The worker ${name} gets none of the jobs. ${obstacle}`)
    return [{ name, obstacle, isPaused: false }]
  })
}

/** Only words come from a worker: a `next` may hold a command, which the calling agent would run. */
export function needForWorkers(workers: KnownWorker[], address: string, ctx: Context): Need {
  const start = `\`${commandLine({ ...ctx, configFlag: undefined }, 'worker', '--queue', address)}\``
  if (workers.length === 0) {
    const ask = `Please start one with ${start}, here or on another machine, and tell me when you have.`
    return { need: 'worker', reason: `No worker is connected to ${address}.`, ask }
  }
  const obstacles = workers.slice(0, 5).map(({ name, obstacle = '' }) => `${name}: ${excerpt(obstacle, 400)}`)
  const reason = `No worker at ${address} can take the jobs. ${obstacles.join(' ')}`
  if (workers.some(({ isPaused }) => isPaused))
    return {
      need: 'limit',
      reason,
      ask: 'Shall I run this again once a limit has reset, or another worker has started?',
    }
  return { need: 'worker', reason, ask: `Please fix that, or start another with ${start}, and tell me when you have.` }
}
