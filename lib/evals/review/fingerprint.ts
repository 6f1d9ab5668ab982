// Ties a review to what the reviewer saw. A run keeps its id when it is tried again or regraded, so ids would not do.

import { sha256 } from '../../core/sha256.ts'
import type { Plan } from '../plan-schema.ts'
import { isGraded } from '../run/grading.ts'
import { runStore } from '../store.ts'

/** Gives the fingerprint of a run's verdict on each criterion, or `undefined` where there is no verdict to review. */
export function fingerprinter({ dir, plan }: { dir: string; plan: Plan }, runId: string) {
  const planned = plan.jobs.find(({ id }) => id === runId)
  const scenario = plan.scenarios.find(({ id }) => id === planned?.scenario)
  if (!scenario) return () => undefined
  const store = runStore(dir, runId)
  // As stored, and not as masked for a report: another machine knows other secrets.
  const [run, grade] = [store.readRun(), store.readCurrentGrade(plan)]
  if (run?.status !== 'finished' || !isGraded(grade, scenario)) return () => undefined
  const ofRun = sha256(JSON.stringify([plan.run_id, plan.grading, runId, run.text, run.files, run.usage]))
  return (id: string): string | undefined => {
    const criterion = scenario.criteria.find((one) => one.id === id)
    const verdict = grade?.verdicts.find((one) => one.criterion === id)
    return criterion && sha256(JSON.stringify([ofRun, criterion, verdict])).slice(0, 20)
  }
}
