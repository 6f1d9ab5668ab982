// Masks the free text of what an eval stores and reports. Ids, paths and statuses stay as they are.

import { existsSync } from 'node:fs'
import { mkdir, open, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { RunRecord, TranscriptEntry } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import { statOf } from '../core/files/paths.ts'
import { decodeText, isBinary } from '../core/text/decode.ts'
import type { Scenario, StoredGrade, StoredRun } from './plan-schema.ts'
import { MAX_SAVED_FILES } from './run/changes.ts'
import { decodeLog } from './transcript.ts'

export const maskRun = (run: StoredRun, { mask }: Secrets): StoredRun => ({
  ...run,
  ...mask({ text: run.text, detail: run.detail, notes: run.notes }),
})

export const maskTranscript = (entries: TranscriptEntry[], { mask }: Secrets): TranscriptEntry[] =>
  entries.map((entry) => ({
    ...entry,
    text: mask(entry.text),
    ...(entry.input !== undefined && { input: mask(entry.input) }),
    ...(entry.path !== undefined && { path: mask(entry.path) }),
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
  await mkdir(dirname(to), { recursive: true })
  if (!existsSync(from)) return
  const target = await open(to, 'w')
  try {
    // Latin-1 gives back the bytes as they are.
    for await (const line of (await open(from)).readLines({ encoding: 'latin1' }))
      await target.write(`${maskJsonLine(decodeLog(Buffer.from(line, 'latin1')), secrets)}\n`)
  } finally {
    await target.close()
  }
}

/** Copies a run's saved files to `to` as they may be shared. Names those that hold secrets or are not Unicode. */
export async function copyMaskedFiles({ files, filesDir }: RunRecord, to: string, secrets: Secrets) {
  const found = { masked: [] as string[], notUnicode: [] as string[] }
  await mkdir(to, { recursive: true })
  for (const { path } of files.slice(0, MAX_SAVED_FILES)) {
    const stats = statOf(join(filesDir, path))
    if (!stats?.isFile()) continue
    const content = await readFile(join(filesDir, path))
    const decoded = decodeText(content)
    if (decoded.encoding === 'windows-1252' && !isBinary(decoded)) found.notUnicode.push(path)
    const shared = secrets.maskFile(path, content)
    if (shared !== content) found.masked.push(path)
    if (!shared) continue
    await mkdir(dirname(join(to, path)), { recursive: true })
    await writeFile(join(to, path), shared, { mode: stats.mode })
  }
  return found
}
