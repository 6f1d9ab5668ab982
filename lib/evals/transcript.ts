import { lstatSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentEvent } from '../../hooks/agent.ts'
import type { TranscriptEntry } from '../../hooks/eval.ts'
import { isInside, realPath } from '../core/files/paths.ts'
import { decodeText, isBinary, warnUnlessUnicode } from '../core/text/decode.ts'

/** Numbers a conversation's messages and tool calls, and joins each call to its result. */
export function numberEvents(events: AgentEvent[]): TranscriptEntry[] {
  const entries: TranscriptEntry[] = []
  const calls = new Map<string, TranscriptEntry>()
  for (const event of events) {
    const head = { number: entries.length + 1, ...(event.parent !== undefined && { subagent: true }) }
    if (event.type === 'message') {
      entries.push({ ...head, kind: event.role === 'user' ? 'user' : 'agent', text: event.text })
    } else if (event.type === 'tool_call') {
      const { name, ownName, input, action, path, skill } = event
      const call: TranscriptEntry = {
        ...head,
        kind: 'tool',
        text: '',
        tool: name,
        ...(ownName !== undefined && { ownTool: ownName }),
        input: input ?? {},
        action,
        path,
        skill,
      }
      calls.set(event.id, call)
      entries.push(call)
    } else {
      Object.assign(calls.get(event.id) ?? {}, { text: event.text, failed: event.failed, denied: event.denied })
    }
  }
  return entries
}

/** A tool's input with its text as text, so that it can be quoted without JSON's escapes. */
export function inputText({ input }: TranscriptEntry): string {
  if (typeof input !== 'object' || input === null) return input === undefined ? '' : String(input)
  return Object.entries(input)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n')
}

export function entryTitle({ kind, tool, failed, denied, subagent }: TranscriptEntry): string {
  if (kind === 'user') return 'User'
  if (kind === 'agent') return subagent ? 'Subagent' : 'Agent'
  const title = `Tool call ${tool}${subagent ? ' by a subagent' : ''}`
  if (denied) return `${title} (denied, never ran)`
  return failed ? `${title} (failed)` : title
}

export const entryBody = (entry: TranscriptEntry) =>
  entry.kind === 'tool' ? `${inputText(entry)}\nResult:\n${entry.text}` : entry.text

/** The text of a file that a run left under `dir`; `undefined` if it is absent, binary, or a way out of the folder. */
export function readRunFile(dir: string, path: string): string | undefined {
  try {
    const file = realPath(join(dir, path))
    if (!isInside(realPath(dir), file) || !lstatSync(file).isFile()) return undefined
    const decoded = decodeText(readFileSync(file))
    if (isBinary(decoded)) return undefined
    warnUnlessUnicode(`A run's file ${path}`, decoded)
    return decoded.text
  } catch {
    return undefined
  }
}

/** The text of an agent's raw log, or of a line of it. */
export function decodeLog(bytes: Uint8Array): string {
  const decoded = decodeText(bytes)
  warnUnlessUnicode("An agent's log, history.jsonl,", decoded)
  return decoded.text
}

/** Where a quote stands in a text, whatever the white space between its words. */
export function findQuote(text: string, quote: string): { start: number; end: number } | undefined {
  const wanted = quote.trim().replace(/\s+/g, ' ')
  const at = wanted === '' ? -1 : text.replace(/\s+/g, ' ').indexOf(wanted)
  if (at < 0) return undefined
  // From an offset in the squeezed text to one in the real text.
  const realOffset = (offset: number) => {
    let extra = 0
    for (const run of text.matchAll(/\s{2,}/g)) {
      if (run.index - extra >= offset) break
      extra += run[0].length - 1
    }
    return offset + extra
  }
  return { start: realOffset(at), end: realOffset(at + wanted.length) }
}
