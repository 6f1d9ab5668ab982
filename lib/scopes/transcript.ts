// A scope's transcript.jsonl: our own events, which `history` reads whatever agent made them.

import { appendFileSync, createReadStream, existsSync } from 'node:fs'
import type { AgentEvent } from '../../hooks/agent.ts'
import { checkVersion } from '../core/store/records.ts'
import type { HistoryEntry } from './output-schema.ts'

const FORMAT_VERSION = 1

/** history.jsonl has the whole of every tool result; this copy is for reading. */
const RESULT_CHARACTERS = 4000

type Line =
  | { type: 'start'; format_version: number }
  | (AgentEvent & { omitted?: number })
  | { type: 'failure'; outcome: string; text: string }

type ToolCall = Extract<HistoryEntry, { type: 'tool_call' }>

function shorten(line: Line): Line {
  if (line.type !== 'tool_result' || line.text.length <= RESULT_CHARACTERS) return line
  return { ...line, text: line.text.slice(0, RESULT_CHARACTERS), omitted: line.text.length - RESULT_CHARACTERS }
}

/** Starts a run in a scope's transcript, and gives the function that adds to it. */
export function openTranscript(file: string): (line: Line) => void {
  const write = (line: Line) => appendFileSync(file, `${JSON.stringify(shorten(line))}\n`)
  // Ends whatever a killed run left half written.
  if (existsSync(file)) appendFileSync(file, '\n')
  write({ type: 'start', format_version: FORMAT_VERSION })
  return write
}

async function* readLines(file: string): AsyncGenerator<Line> {
  if (!existsSync(file)) return
  const parts: string[] = []
  // Not readline, which also breaks at U+2028 in newer versions of Node.
  for await (const chunk of createReadStream(file, 'utf8')) {
    const pieces = (chunk as string).split('\n')
    for (const piece of pieces.slice(0, -1)) {
      try {
        yield JSON.parse([...parts.splice(0), piece].join(''))
      } catch {
        // Half a line, from a run that was killed.
      }
    }
    parts.push(pieces.at(-1) ?? '')
  }
}

/** The conversation in order, with the tool calls numbered and joined to their results. */
export async function readTranscript(file: string): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[] = []
  const calls = new Map<string, ToolCall>()
  let number = 0
  for await (const line of readLines(file)) {
    if (line.type === 'start') checkVersion(file, line.format_version, FORMAT_VERSION)
    else if (line.type === 'failure') entries.push(line)
    else if (line.type === 'message') {
      entries.push({ type: 'message', role: line.role, text: line.text, subagent: line.parent !== undefined })
    } else if (line.type === 'tool_call') {
      const { name, input = {}, parent } = line
      const subagent = parent !== undefined
      const call: ToolCall = { type: 'tool_call', number: ++number, name, input, result: null, subagent }
      calls.set(line.id, call)
      entries.push(call)
    } else {
      const call = calls.get(line.id)
      if (call) call.result = { text: line.text, failed: line.failed, omitted_characters: line.omitted ?? 0 }
    }
  }
  return entries
}
