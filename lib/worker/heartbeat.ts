// Renews a worker's locks and its signs of life from a thread of their own. A plugin or a large file may keep the main
// thread busy for longer than a lock lasts, and the job would then be paid for twice.

import { Worker } from 'node:worker_threads'
import { shippedPath } from '../core/files/package-root.ts'
import type { Connection } from '../runs/queue/connection.ts'
import { KEYS, PREFIX, QUEUE_NAME } from '../runs/queue/keys.ts'

export interface HeartbeatSettings extends Pick<Connection, 'from' | 'options'> {
  queueName: string
  prefix: string
  graceMs: number
  /** The set of workers, and this one's id in it. */
  roster: string
  id: string
}

/** What to keep alive. */
export interface Beat {
  keys: Record<string, string>
  locks: { job: string; token: string }[]
}

const REPEAT_MS = 5000

export function startHeartbeat({ from, options }: Connection, id: string, graceMs: number, read: () => Beat) {
  const workerData: HeartbeatSettings = {
    from,
    options,
    queueName: QUEUE_NAME,
    prefix: PREFIX,
    graceMs,
    roster: KEYS.workers,
    id,
  }
  // An error in the thread is left unhandled, and so stops the worker in good order.
  const thread = new Worker(shippedPath('dist/heartbeat.cjs'), { workerData, execArgv: [] })
  const update = () => thread.postMessage(read())
  const timer = setInterval(update, REPEAT_MS)
  update()
  return {
    /** Resolves once commands can see the worker. */
    started: new Promise((resolve) => thread.once('message', resolve)),
    /** Call it when what `read` gives has changed. */
    update,
    async stop(): Promise<void> {
      clearInterval(timer)
      await thread.terminate()
    },
  }
}
