// Masks the free text of what an eval stores and reports. Ids, paths and statuses stay as they are.

import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { RunRecord, TranscriptEntry } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import type { Scenario, StoredGrade, StoredRun } from './plan-schema.ts'

export const maskRun = (run: StoredRun, { mask }: Secrets): StoredRun => ({
  ...run,
  ...mask({ text: run.text, detail: run.detail, notes: run.notes }),
})

export const maskTranscript = (entries: TranscriptEntry[], { mask }: Secrets): TranscriptEntry[] =>
  entries.map((entry) => ({
    ...entry,
    text: mask(entry.text),
    ...(entry.input !== undefined && { input: mask(entry.input) }),
  }))

export const maskGrade = (grade: StoredGrade, { mask }: Secrets): StoredGrade => ({
  ...grade,
  ...mask({ error: grade.error, issues: grade.issues, ambiguities: grade.ambiguities, phases: grade.phases }),
  verdicts: grade.verdicts.map((verdict) => ({ ...verdict, reason: mask(verdict.reason), quote: mask(verdict.quote) })),
})

/** For a report only: a run needs the prompt as it was written. */
export const maskScenario = (scenario: Scenario, { mask }: Secrets): Scenario => ({
  ...scenario,
  task: { ...scenario.task, prompt: mask(scenario.task.prompt) },
  criteria: scenario.criteria.map((criterion) => ({ ...criterion, text: mask(criterion.text) })),
})

/** Parsed first, since an escape such as `\n` before a key would hide where the key starts. */
function maskJsonLine(line: string, { mask }: Secrets): string {
  try {
    const event: unknown = JSON.parse(line)
    const masked = JSON.stringify(mask(event))
    return masked === JSON.stringify(event) ? line : masked
  } catch {
    return mask(line)
  }
}

/** Copies an agent's raw log, line by line since it may be large. */
export async function copyMaskedLog(from: string, to: string, secrets: Secrets): Promise<void> {
  if (!existsSync(from)) return
  const target = await open(to, 'w')
  try {
    for await (const line of (await open(from)).readLines()) await target.write(`${maskJsonLine(line, secrets)}\n`)
  } finally {
    await target.close()
  }
}

/** Copies a run's saved files to `to` as they may be shared, and gives the paths that were masked or left out. */
export function copyMaskedFiles({ files, filesDir }: RunRecord, to: string, secrets: Secrets): string[] {
  mkdirSync(to, { recursive: true })
  const changed: string[] = []
  for (const { path } of files) {
    const stats = statSync(join(filesDir, path), { throwIfNoEntry: false })
    if (!stats?.isFile()) continue
    const content = readFileSync(join(filesDir, path))
    const masked = secrets.maskFile(path, content)
    if (masked !== content) changed.push(path)
    if (!masked) continue
    mkdirSync(dirname(join(to, path)), { recursive: true })
    writeFileSync(join(to, path), masked, { mode: stats.mode })
  }
  return changed
}
