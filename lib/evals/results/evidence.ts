// What a report may read of a stored eval.

import type { EvalEvidence, RunRecord } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import { maskTranscript } from '../masking.ts'
import { runsOf } from '../plan.ts'
import { runStore } from '../store.ts'
import { readResults, type StoredEval } from './read.ts'

export function openEvidence(stored: StoredEval, secrets: Secrets): EvalEvidence {
  const { plan, parts } = stored
  const stores = new Map<string, ReturnType<typeof runStore>>()
  for (const { scenario, origin } of parts) {
    if (origin) for (const { id } of runsOf(plan, scenario)) stores.set(id, runStore(origin.dir, id))
  }
  function recordOf(id: string): RunRecord {
    const record = stores.get(id)?.readRecord() ?? { transcript: [], files: [], filesDir: '' }
    return { ...record, transcript: maskTranscript(record.transcript, secrets) }
  }
  return { results: readResults(stored, secrets), recordOf }
}
