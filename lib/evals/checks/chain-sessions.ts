// The sessions that chain-loader stored during a run. They are the witness of a path, whatever the agent says of it.

import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import type { Visit } from '../../chains/run/session-schema.ts'
import { RECORD_FILE, readSession, readVisits, type Session } from '../../chains/run/store.ts'
import { inputText } from '../transcript.ts'
import { writtenPaths } from './workspace-files.ts'

export interface Walk {
  session: Session
  visits: Visit[]
}

const SESSION_ID = /^[\w-]{1,40}-[0-9a-f]{8}$/
const PRINTED_ID = /(?:--session |"session_id": ?")([\w-]{1,40}-[0-9a-f]{8})\b/g

/** The sessions that a call's output says it opened. */
function startedBy(entry: TranscriptEntry): string[] {
  const input = entry.kind === 'tool' ? inputText(entry) : ''
  const isStart = input.includes('chain-loader') && /\bstart\b/.test(input) && !input.includes('--help')
  return isStart ? [...entry.text.matchAll(PRINTED_ID)].map(([, id = '']) => id) : []
}

/** Oldest first. It throws if one is damaged or gone, since nobody can then tell which path the run took. */
export function readWalks(run: Grading): Walk[] {
  const folders = writtenPaths(run)
    .filter((path) => basename(path) === RECORD_FILE && SESSION_ID.test(basename(dirname(path))))
    .map(dirname)
  const ids = folders.map((folder) => basename(folder))
  const lost = run.transcript.flatMap(startedBy).find((id) => !ids.includes(id))
  if (lost)
    throw new Error(`the session ${lost} is not in the workspace: it was removed, or chains.sessionsDir is outside it`)
  const walks = folders.map((folder) => {
    const dir = join(run.filesDir, folder)
    if (!existsSync(join(dir, RECORD_FILE))) throw new Error(`${folder} was not kept with the run's files`)
    const session = readSession(dir)
    return { session, visits: readVisits(session) }
  })
  return walks.sort((a, b) => a.session.record.started_at.localeCompare(b.session.record.started_at))
}
