// While workers hold jobs of a run, its folder says so. If the command is killed, a resume finds their results by it.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Unmet } from '../../core/next.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import type { Origin } from '../executor.ts'
import { type Uncollected, uncollectedFormat } from './uncollected-schema.ts'

const fileIn = (dir: string) => join(dir, 'queue.json')

export const readUncollected = ({ dir }: Origin) => (dir ? readRecord(fileIn(dir), uncollectedFormat) : undefined)

export function writeUncollected({ dir }: Origin, record: Uncollected): void {
  if (!dir) return
  if (record.attempts.length > 0) writeRecord(fileIn(dir), record)
  else rmSync(fileIn(dir), { force: true })
}

/** Without the same queue, a resume would pay again for runs that have finished there. */
export function refuseUncollected(origin: Origin, address?: string): void {
  const queue = readUncollected(origin)?.queue
  if (!origin.dir || queue === undefined || queue === address) return
  throw new Unmet({
    need: 'queue',
    reason: `The workers at ${queue} may have finished runs that were never collected.`,
    ask: `May I go on with that queue? To give those runs up instead, delete ${fileIn(origin.dir)}.`,
    flags: { queue },
  })
}
