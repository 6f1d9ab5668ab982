import type { TranscriptEntry } from '../../../hooks/eval.ts'

/** What a check with `target: mock_calls` searches: a line of JSON for each call to an MCP server. */
export const mockCallsText = (transcript: TranscriptEntry[]) =>
  transcript
    .filter(({ tool = '', denied }) => tool.startsWith('mcp__') && !denied)
    .map(({ tool, input, text }) => JSON.stringify({ tool, input, output: text }))
    .join('\n')
