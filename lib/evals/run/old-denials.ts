// Release 0.1 stored a denied call as one that failed. The agent's log still says which calls were denied.

import { readFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import type { TranscriptEntry } from '../../../hooks/eval.ts'
import type { Log } from '../../../hooks/plugin.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import type { StoredRun } from '../plan-schema.ts'
import { decodeLog } from '../transcript.ts'

async function readDenials(logFile: string) {
  const lines = decodeLog(await readFile(logFile)).split('\n')
  return lines
    .filter((line) => line.includes('"permission_denials"'))
    .flatMap((line) => itemsOf(mappingOf(parseOrUndefined(line)).permission_denials).map(mappingOf))
}

function isSameCall({ tool, input }: TranscriptEntry, { tool_name, tool_input }: Record<string, unknown>): boolean {
  // The log has a file's absolute path, whatever the agent wrote.
  const { file_path: written = '', ...rest } = mappingOf(input)
  const { file_path: absolute = '', ...deniedRest } = mappingOf(tool_input)
  const isSameFile = String(absolute).endsWith(String(written).replace(/^(?:\.\.?\/)+/, ''))
  return tool === tool_name && isSameFile && isDeepStrictEqual(rest, deniedRest)
}

/** A stored transcript with its denied calls marked. */
export async function withOldDenials(transcript: TranscriptEntry[], run: StoredRun, logFile: string, log: Log) {
  const isOld = run.workspace === undefined
  if (!isOld || !run.notes.some((note) => note.startsWith('had a tool call denied'))) return transcript
  const denials = await readDenials(logFile)
  if (denials.length === 0)
    log.warn('A run from an earlier release had a call denied and does not say which, so no failed call of it counts.')
  const wasDenied = (entry: TranscriptEntry) => denials.length === 0 || denials.some((one) => isSameCall(entry, one))
  const isQuestion = ({ tool }: TranscriptEntry) => tool === 'AskUserQuestion'
  return transcript.map((entry) =>
    entry.failed && !isQuestion(entry) && wasDenied(entry) ? { ...entry, denied: true } : entry,
  )
}
