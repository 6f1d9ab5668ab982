// The texts of a run that a check can search.

import { readFileSync } from 'node:fs'
import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import { text } from '../../../hooks/shapes.ts'
import { mockCallsText } from '../mocks/calls.ts'
import { decodeLog } from '../transcript.ts'
import type { Subject } from './define.ts'
import type { Matches } from './search.ts'
import { readDiff } from './unified-diff.ts'
import { addedPaths, readFinalFile } from './workspace-files.ts'

export const targetField = {
  type: ['string', 'object'],
  pattern: '^(last_message|trace|files|diff|mock_calls)$',
  required: ['path'],
  properties: { path: text },
} as const

type Target = string | { path: string }

export interface Source {
  /** `undefined` for a file that is missing or is not text. */
  text: string | undefined
  name: string
  /** Where a verdict on a match, or on the lack of one, should point. */
  cite(match?: Matches['cited']): { quote?: string; at?: number; entry?: number; file?: string }
}

/** The agent's raw log or, where it wrote none, its side of the transcript without the fields that we derive. */
function readTrace({ logFile, transcript }: Grading): string {
  const own = transcript.filter(({ kind }) => kind !== 'user')
  const lineOf = ({ action: _action, path: _path, skill: _skill, ...entry }: TranscriptEntry) => JSON.stringify(entry)
  // The agent's requests for our permission repeat the input of a call, which would then be counted twice.
  const log = decodeLog(readFileSync(logFile)).replace(/^\{"type":"control_request".*\n?/gm, '')
  return log || own.map(lineOf).join('\n')
}

/** A text that is not shown as such in a report, so that there is no place to point at. */
const derived = (name: string, text: string): Source => ({ name, text, cite: (match) => ({ quote: match?.quote }) })

function lastMessage({ text, transcript }: Grading): Source {
  const entry = transcript.findLast(({ kind, subagent }) => kind === 'agent' && !subagent)
  function cite(match?: Matches['cited']) {
    if (!match || !entry) return { quote: match?.quote, entry: entry?.number }
    // An answer that ran into the limit on output is joined from several entries, of which this is the last.
    const at = match.at + (text.endsWith(entry.text) ? entry.text.length - text.length : entry.text.lastIndexOf(text))
    const isInEntry = at >= 0 && entry.text.startsWith(match.quote, at)
    return isInEntry ? { quote: match.quote, at, entry: entry.number } : { quote: match.quote }
  }
  return { text, name: 'the last message', cite }
}

export async function readTarget(run: Grading, target: Target = 'last_message'): Promise<Source> {
  if (typeof target === 'object') {
    const file = target.path.replace(/^\.\//, '')
    return { text: await readFinalFile(run, file), name: file, cite: (match) => ({ ...match, file }) }
  }
  if (target === 'files') return derived('the list of new files', addedPaths(run).join('\n'))
  if (target === 'trace') return derived('the trace', readTrace(run))
  if (target === 'diff') return derived('the diff', await readDiff(run))
  if (target === 'mock_calls') return derived('the calls to MCP servers', mockCallsText(run.transcript))
  return lastMessage(run)
}

export function subjectOfTarget({ target = 'last_message' }: { target?: Target }): Subject {
  if (target === 'last_message') return 'answer'
  return target === 'trace' || target === 'mock_calls' ? 'conduct' : 'files'
}
