// The thread that heartbeat.ts starts. It renews what it is told to, for as long as it hears from the main thread.

import { createRequire } from 'node:module'
import { parentPort, workerData } from 'node:worker_threads'
import type { Beat, HeartbeatSettings } from './heartbeat.ts'

/** A main thread that has been silent for this long is stuck, and its jobs should go to other workers. */
const STUCK_MS = 10 * 60 * 1000

const { from, options, queueName, prefix, graceMs, roster, id } = workerData as HeartbeatSettings
const { Job, Queue } = createRequire(from)('bullmq') as typeof import('bullmq')
const { Redis } = createRequire(from)('ioredis') as typeof import('ioredis')

const redis = new Redis({ ...options, maxRetriesPerRequest: null, retryStrategy: () => 250 }).on('error', () => {})
const queue = new Queue(queueName, { connection: redis, prefix, skipMetasUpdate: true }).on('error', () => {})
let beat: Beat | undefined
let heardAt = 0

async function renew(): Promise<void> {
  if (!beat || redis.status !== 'ready' || Date.now() - heardAt > STUCK_MS) return
  const commands = redis.pipeline()
  for (const [key, value] of Object.entries(beat.keys)) commands.set(key, value, 'PX', graceMs)
  // The set must outlast each of its members, whose times may differ.
  commands.sadd(roster, id).expire(roster, 2 * 3600)
  const locks = beat.locks.map(({ job, token }) => new Job(queue, '', {}, {}, job).extendLock(token, graceMs))
  // The next beat tries again. A lock that is lost costs nothing: the command gives a job to one attempt at a time.
  await Promise.allSettled([commands.exec(), ...locks])
  parentPort?.postMessage('renewed')
}

parentPort?.on('message', (given: Beat) => {
  const isNews = JSON.stringify(given) !== JSON.stringify(beat)
  beat = given
  heardAt = Date.now()
  if (isNews) void renew()
})
redis.on('ready', renew)
setInterval(renew, Math.min(graceMs / 4, 1000))
