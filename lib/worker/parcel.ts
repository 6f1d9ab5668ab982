// Fetches a job and its files from Redis, and checks them.

import { parseOrUndefined } from '../core/text/json.ts'
import { sentRound } from '../evals/run/shipping.ts'
import type { ContentStore } from '../runs/content.ts'
import type { Job, SentJobType } from '../runs/executor.ts'
import { checkPaths, checkShape, hashesIn, invalid } from '../runs/queue/checks.ts'
import type { Connection } from '../runs/queue/connection.ts'
import { KEYS } from '../runs/queue/keys.ts'
import { type Parcel, parcelSchema } from '../runs/queue/message-schema.ts'
import { download, forEachFile } from '../runs/queue/transfer.ts'

/** The kinds of job that a worker does. */
const TYPES = [sentRound] as SentJobType<Job, unknown>[]

/** Redis does not have a file of the job. The command sends it again for the next attempt. */
export class FilesMissing extends Error {}

export async function fetchParcel(connection: Connection, command: string, hash: string, content: ContentStore) {
  async function fetchFile(wanted: string): Promise<Buffer> {
    const bytes = await download(connection, KEYS.input(command, wanted), wanted)
    if (!bytes) throw new FilesMissing()
    return bytes
  }
  const parcel = checkShape<Parcel>('A job', parcelSchema, parseOrUndefined(String(await fetchFile(hash))))
  const type = TYPES.find(({ name }) => name === parcel.type)
  if (!type) throw invalid('A job', `there is no kind of job named "${parcel.type}"`)
  const job = checkShape<Job>('A job', type.shipping.jobSchema, parcel.job)
  const { scripts } = parcel
  const trees = [...type.shipping.treesOf(job).map(({ tree }) => tree), ...scripts.map(({ folder }) => folder)]
  checkPaths('A job', trees, [...type.shipping.pathsOf(job), ...scripts.map(({ file }) => file)])
  await forEachFile(hashesIn(trees), async (wanted) => content.putBytes(await fetchFile(wanted)))
  return { ...parcel, type, job, fetchFile }
}

export type FetchedParcel = Awaited<ReturnType<typeof fetchParcel>>
