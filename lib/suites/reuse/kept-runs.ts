// The runs that later suites may reuse. Each is a copy of its folder in an eval, so that this one folder is all that
// a CI has to keep.

import { cp, mkdir, rename } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { namesIn, statOf } from '../../core/files/paths.ts'
import { removeTree } from '../../core/files/write.ts'
import { compareText } from '../../core/lists.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import { warnOnce } from '../../core/surroundings.ts'
import type { StoredGrade, StoredRun } from '../../evals/plan-schema.ts'
import { runStoreAt } from '../../evals/store.ts'
import { type KeptRun, keptRunFormat } from '../plan-schema.ts'
import { keptRunsDirOf } from '../store.ts'

const DEFAULT_DAYS = 7
const DAY_MS = 24 * 3600 * 1000

/** A kept run that is whole and recent. `dir` holds what the eval's folder for it held. */
export interface Candidate extends KeptRun {
  dir: string
  run: StoredRun
  grade: StoredGrade
}

/** Tells one run from every other. */
export const nameOf = ({ run_id, id }: { run_id: string; id: string }) => `${run_id}-${id}`

/** A name starts with the time of its eval, as text that sorts. Files' own times do not outlast a CI's cache. */
function isRecent(name: string, { config }: Context): boolean {
  const oldest = new Date(Date.now() - (config.evals.reuseDays ?? DEFAULT_DAYS) * DAY_MS)
  return name > oldest.toISOString().replace(/[:.]/g, '-')
}

function readCandidate(entry: string): Candidate[] {
  const dir = join(entry, 'run')
  try {
    const store = runStoreAt(dir)
    const [kept, run, grade] = [readRecord(join(entry, 'kept.json'), keptRunFormat), store.readRun(), store.readGrade()]
    if (!kept || !run || !grade || store.readRecord().transcript.length === 0) throw new Error('a file of it is gone')
    return nameOf(kept) === basename(entry) ? [{ ...kept, dir, run, grade }] : []
  } catch (error) {
    warnOnce(`The kept run ${entry} is not reused: ${messageOf(error)}`)
    return []
  }
}

/** The newest come first. Their scores play no part in the order. */
export function* listCandidates(root: string, key: string, ctx: Context): Generator<Candidate> {
  const folder = join(keptRunsDirOf(root), key)
  const names = namesIn(folder).filter((name) => isRecent(name, ctx) && !name.endsWith('.tmp'))
  for (const name of names.sort(compareText).reverse()) yield* readCandidate(join(folder, name))
}

/** Copies the run in `from`. It appears whole or not at all. */
export async function keepRun(root: string, key: string, kept: KeptRun, from: string): Promise<void> {
  const entry = join(keptRunsDirOf(root), key, nameOf(kept))
  if (statOf(entry)) return
  const draft = `${entry}.tmp`
  removeTree(draft)
  await mkdir(draft, { recursive: true })
  await cp(from, join(draft, 'run'), { recursive: true })
  writeRecord(join(draft, 'kept.json'), kept)
  await rename(draft, entry)
}

/** Removes the copies that are too old to be reused. The evals that they came from stay. */
export function dropOldRuns(root: string, ctx: Context): void {
  for (const folder of namesIn(keptRunsDirOf(root)).map((key) => join(keptRunsDirOf(root), key))) {
    const names = namesIn(folder)
    const old = names.filter((name) => !isRecent(name, ctx))
    for (const name of old) removeTree(old.length === names.length ? folder : join(folder, name))
  }
}
