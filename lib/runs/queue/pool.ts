// The pool of a command with --queue: its jobs are done by `skill-writer worker`, on any machine that reaches Redis.

import type { Context } from '../../core/context.ts'
import { makeScratchDir } from '../../core/files/scratch.ts'
import { removeTree } from '../../core/files/write.ts'
import { Unmet } from '../../core/next.ts'
import { createContentStore } from '../content.ts'
import type { Executor, Job, JobType, Origin, Pool, SentJobType, Supervisor } from '../executor.ts'
import { type Batch, runBatch } from './batch.ts'
import { connect } from './connection.ts'
import { PREFIX, QUEUE_NAME } from './keys.ts'
import type { Ticket } from './message-schema.ts'
import { createParcels } from './parcels.ts'
import { readUncollected, refuseUncollected } from './uncollected.ts'
import type { Uncollected } from './uncollected-schema.ts'

/** An experiment under way costs the command little more than a connection. */
const WIDTH = 32

function requireShipping<OwnJob extends Job, Result>(type: JobType<OwnJob, Result>) {
  if (!('shipping' in type)) throw new Error(`A job of the type ${type.name} cannot go through a queue`)
  return type as SentJobType<OwnJob, Result>
}

async function openQueue(address: string, ctx: Context) {
  const connection = await connect(address, ctx)
  // Nothing reads BullMQ's events, and it would keep 10,000.
  const options = { connection: connection.redis, prefix: PREFIX, streams: { events: { maxLen: 100 } } }
  const queue = new connection.bullmq.Queue<Ticket>(QUEUE_NAME, options)
  // The call that fails reports it.
  queue.on('error', () => {})
  return { connection, queue }
}

export function createQueuePool(address: string, concurrency: number | undefined, ctx: Context): Pool {
  const parcels = createParcels(ctx)
  const places = { free: concurrency ?? Infinity }
  // Not before there is work, so that what is missing stops a run that can be resumed.
  let opening: ReturnType<typeof openQueue> | undefined

  function open(origin: Origin): Executor {
    const dir = makeScratchDir()
    const content = createContentStore(dir)

    /** Throws `Unmet` if the work cannot go on. */
    async function run<OwnJob extends Job, Result>(
      type: SentJobType<OwnJob, Result>,
      given: OwnJob[],
      supervisor: Supervisor<Result, OwnJob>,
      earlier?: Uncollected,
    ): Promise<void> {
      opening ??= openQueue(address, ctx)
      const { connection, queue } = await opening
      const pack = (job: OwnJob) => parcels.pack(type as SentJobType<OwnJob, unknown>, job, origin, content)
      // All are checked before any is sent.
      const jobs: Batch<OwnJob, Result>['jobs'] = []
      for (const job of given) jobs.push({ job, packed: await pack(job) })
      const send: Batch<OwnJob, Result>['send'] = (packed) => parcels.send(packed, connection)
      const { command } = parcels
      const batch = { type, supervisor, connection, queue, command, origin, content, places, pack, send, jobs, earlier }
      const need = await runBatch(batch, ctx)
      if (need) throw new Unmet(need)
    }

    return {
      content,
      close: () => removeTree(dir),
      async run(type, jobs, supervisor) {
        if (jobs.length === 0 || !(await supervisor.mayStart())) return
        await run(requireShipping(type), jobs, supervisor)
      },
      async collect(type, supervisor) {
        refuseUncollected(origin, address)
        const earlier = readUncollected(origin)
        if (!earlier) return
        ctx.log.info('Collecting what the workers did for the earlier command.')
        await run(requireShipping(type), [], supervisor, earlier)
      },
    }
  }

  return {
    width: WIDTH,
    open,
    async close() {
      const opened = await opening?.catch(() => undefined)
      await parcels.close(opened?.connection)
      await opened?.queue.close().catch(() => {})
      opened?.connection.redis.disconnect()
    },
  }
}
