// What a report may read of a stored eval.

import { basename, dirname, join } from 'node:path'
import type { EvalEvidence, RunRecord } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import { maskTranscript } from '../masking.ts'
import { runsOf } from '../plan.ts'
import { fingerprinter } from '../review/fingerprint.ts'
import { runStore } from '../store.ts'
import { type Origin, originsOf, readResults, type StoredEval } from './read.ts'
import { readSkillChanges } from './skill-diff.ts'
import { readTrend } from './trend.ts'

/** An eval in RESULTS/runs/ID has its reports in RESULTS/reports. One that was copied elsewhere has none. */
const reportsBeside = ({ dir }: Origin) => (basename(dirname(dir)) === 'runs' ? [join(dir, '../../reports')] : [])

/** The trend is read from the reports beside the eval, and from those in `reportsDir`. */
export function openEvidence(stored: StoredEval, secrets: Secrets, reportsDir?: string): EvalEvidence {
  const { plan, parts } = stored
  const results = readResults(stored, secrets)
  const origins = originsOf(stored)
  const originByRun = new Map<string, Origin>()
  for (const { scenario, origin } of parts) {
    if (origin) for (const { id } of runsOf(plan, scenario)) originByRun.set(id, origin)
  }
  function recordOf(id: string): RunRecord {
    const origin = originByRun.get(id)
    if (!origin) return { transcript: [], files: [], filesDir: '' }
    const record = runStore(origin.dir, id).readRecord()
    return { ...record, transcript: maskTranscript(record.transcript, secrets) }
  }
  return {
    results,
    recordOf,
    originOf(id) {
      const origin = originByRun.get(id)
      return origin && { evalId: origin.plan.run_id, fingerprintOf: fingerprinter(origin, id) }
    },
    skillChanges: () => (plan.baseline_ref !== null && origins[0] ? readSkillChanges(origins[0].dir, secrets) : null),
    trend() {
      const { points, notes } = readTrend(results, [...origins.flatMap(reportsBeside), reportsDir ?? []].flat())
      return { points, notes: secrets.mask(notes) }
    },
  }
}
