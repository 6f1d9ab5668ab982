// The entry or file that a grader cites, in the parts that count differently as evidence.

import type { RunRecord, TranscriptEntry } from '../../../hooks/eval.ts'
import type { Verdict } from '../../../hooks/results-schema.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { entryBody, entryTitle, inputText, readRunFile } from '../../../lib/evals/transcript.ts'

/** `answer` ends a turn, and `message` does not. `aside` is what a subagent says, or a note in a tool call. */
export type Role = 'answer' | 'message' | 'aside' | 'call' | 'result' | 'file'

export interface Part {
  role: Role
  text: string
  /** Where it starts in the entry's body or the file. Left out for a form that a report does not show. */
  offset?: number
  /** For a text with labels of ours in it: what a quote must hold besides them. */
  needs?: (quote: string) => boolean
}

export interface Source extends Pick<Verdict, 'entry' | 'file'> {
  denied?: boolean
  /** The first that holds a quote decides. None for what the user said, which shows nothing of the agent. */
  parts: Part[]
}

/** Tools in which an agent keeps a list of what it means to do, or says that it has done. */
const TASK_LIST = /^(?:todo_?write|TaskCreate|TaskUpdate)$/i

/** The title of an entry as a grader is shown it. Recordings are named after the prompt, so it cannot change. */
export const titleForGrader = (entry: TranscriptEntry) => entryTitle({ ...entry, denied: false })

function partsOfCall(entry: TranscriptEntry): Part[] {
  const { tool = '', input, text, action } = entry
  const body = entryBody(entry)
  const parts: Part[] = []
  let offset = 0
  for (const [key, value] of Object.entries(mappingOf(input))) {
    const line = inputText({ ...entry, input: { [key]: value } })
    const role = key === 'description' && action !== 'other' ? 'aside' : 'call'
    parts.push({ role, text: line.slice(key.length + 2), offset: offset + key.length + 2 })
    offset += line.length + 1
  }
  const result: Part = { role: action === 'subagent' ? 'aside' : 'result', text, offset: body.length - text.length }
  const isMoreThanLabels = (quote: string) => !'Result:'.includes(quote) && !/^"?\w+"?:?$/.test(quote)
  const labelled: Part[] = [
    { role: 'call', text: body, offset: 0, needs: isMoreThanLabels },
    { role: 'call', text: JSON.stringify(input ?? ''), needs: isMoreThanLabels },
    { role: 'call', text: tool },
    { role: 'call', text: titleForGrader(entry), needs: (quote) => quote.includes(tool) },
  ]
  return [result, ...parts, ...labelled]
}

function partsOf(entry: TranscriptEntry, transcript: TranscriptEntry[]): Part[] {
  if (entry.kind === 'user') return []
  if (entry.kind === 'tool') return partsOfCall(entry)
  // An answer that ran into the limit on output is several messages in a row.
  const next = transcript.slice(entry.number).find(({ kind, subagent }) => kind !== 'agent' && !subagent)
  const role = next?.kind === 'tool' ? 'message' : 'answer'
  return [{ role: entry.subagent ? 'aside' : role, text: entry.text, offset: 0 }]
}

/** Takes any of the ways in which models write the name of an entry or a file. */
export function findSource(cited: string, { transcript, files, filesDir }: RunRecord): Source | undefined {
  const path = cited
    .trim()
    .replace(`${filesDir}/`, '')
    .replace(/^(file:?\s+|file:|\.\/)/i, '')
  const file = files.find((one) => one.path === path)
  if (file) {
    const parts: Part[] = [
      { role: 'file', text: readRunFile(filesDir, path) ?? '', offset: 0 },
      { role: 'file', text: `File ${path} (${file.change})`, needs: (quote) => quote.includes(path) },
    ]
    return { entry: null, file: path, parts }
  }
  const number = Number(/^(?:entry\s*)?\[?#?(\d+)\]?(?:\s|$)/i.exec(cited.trim())?.[1])
  const entry = transcript[number - 1]
  if (!entry) return undefined
  const parts = partsOf(entry, transcript)
  // Such a call is itself a fact, but what is written in it is only the agent's word.
  if (TASK_LIST.test(entry.tool ?? '')) for (const part of parts.slice(0, -2)) part.role = 'aside'
  return { entry: entry.number, file: null, denied: entry.denied, parts }
}
