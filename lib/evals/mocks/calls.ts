// What a transcript shows of the calls to mocks. A stored run and a recording have nothing else to go by.

import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import { unique } from '../../core/lists.ts'
import type { MockServer } from './schema.ts'

/** How the result of a call starts if no response fits it, and if it ends the run. */
export const NO_RESPONSE = 'This server has no answer for that call.'
export const ABORTED = 'The scenario forbids this call, so the run ends here:'

/** A server's or a tool's name as the agent spells it. */
export const asToolName = (name: string) => name.replace(/[^\w-]/g, '_')

export const fullToolName = (server: string, tool: string) => `mcp__${asToolName(server)}__${asToolName(tool)}`

/** The folders under `mocks/` that may stand for a server. A plugin's is called `plugin:<plugin>:<server>`. */
export function folderNamesOf(server: string): string[] {
  const own = server.replace(/^plugin:[^:]+:/, '')
  return [own, asToolName(own), asToolName(server)]
}

/** A run with mocks has no other MCP server. */
const isMockCall = ({ tool = '', denied }: TranscriptEntry) => tool.startsWith('mcp__') && !denied

/** What a check with `target: mock_calls` searches: a line of JSON for each call, as in `claude plugin eval`. */
export const mockCallsText = (transcript: TranscriptEntry[]) =>
  transcript
    .filter(isMockCall)
    .map(({ tool, input, text, failed }) => {
      const ending = failed ? { isError: true, verdict: 'tool_error' } : { verdict: 'ok' }
      return JSON.stringify({ tool, input, output: text, ...ending })
    })
    .join('\n')

/** The call at which a mock ended the run. */
export const findAbort = (transcript: TranscriptEntry[]) =>
  transcript.find((entry) => isMockCall(entry) && entry.failed && entry.text.startsWith(ABORTED))

/** The agent's host may add advice of its own below a result. */
const reasonOf = ({ text }: TranscriptEntry) => text.slice(ABORTED.length).split('\n')[0]?.trim()

/** A run that a mock ended scores 0, whatever it had done by then. */
export function failIfAborted(run: Grading): void {
  const call = findAbort(run.transcript)
  if (!call) return
  const reason = `The mock of ${call.tool} ended the run: ${reasonOf(call)}`
  for (const { id } of run.pending()) run.grade(id, { passed: false, reason, entry: call.number })
}

/** Notes on the calls that the mocks did not answer. Each completes the words "The run". */
export function noteMockCalls(transcript: TranscriptEntry[], mocks: MockServer[] = []): string[] {
  if (mocks.length === 0) return []
  const mocked = mocks.flatMap(({ name, tools }) => tools.map((tool) => fullToolName(name, tool.name)))
  const notes = transcript.flatMap(({ tool = '', text, failed }) => {
    if (!tool.startsWith('mcp__') || !failed) return []
    if (!mocked.includes(tool)) return `called ${tool}, which has no mock`
    if (text.startsWith(ABORTED)) return `made a call to ${tool} that its mock forbids, and so scores 0`
    return text.includes(NO_RESPONSE) ? `made a call to ${tool} that no mocked response fits, and got an error` : []
  })
  return unique(notes)
}
