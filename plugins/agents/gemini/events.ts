// Reads a conversation from Gemini CLI's chat files. Its output lacks what a file read gave, a command's exit code and
// a subagent's work, so that is read only for the ending.

import { readFileSync } from 'node:fs'
import { statOf } from '../../../lib/core/files/paths.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import type { Reader } from '../common/adapter.ts'
import { explainFailure, findCutAnswer } from '../common/endings.ts'
import { type Fields, numberOf, parseLine, recordsOf, textOf } from '../common/fields.ts'
import { followFiles, type LineReader } from '../common/follow.ts'
import { readSkillTags } from '../common/skill-tags.ts'
import type { Tally } from '../common/tally.ts'

const NOT_SIGNED_IN = 41

/** It exits with the API's status, less the multiples of 256. */
const API_STATUSES = [401, 402, 403, 429]

const REFUSED = /^(?:Tool "[^"]*" not found|Path not in workspace)|denied by policy|requires user confirmation/

const ATTACHED =
  'had files attached for an @ in the skill or the prompt, for which Gemini CLI also puts a space before every @'

const MAY_BE_CUT = 'may have had its answer cut off: Gemini CLI says so only in its telemetry, which did not reach us'

function resultOf({ name, status, result }: Fields) {
  const [{ functionResponse } = {}] = recordsOf(result)
  const { output, error } = mappingOf(mappingOf(functionResponse).response)
  const text = textOf(output ?? error).replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, '')
  // A command that fails is a call that succeeded.
  const hasExitCode = name === 'run_shell_command' && /^Exit Code: (?!0$)/m.test(text.slice(-200))
  const isError = status !== 'success'
  return { text, failed: isError || hasExitCode, ...(isError && REFUSED.test(text) && { denied: true }) }
}

function countCall({ tokens, model }: Fields, tally: Tally, isMain: boolean): void {
  const { input, cached, output, thoughts } = mappingOf(tokens)
  const cacheReadTokens = numberOf(cached)
  tally.addCall({
    inputTokens: numberOf(input) - cacheReadTokens,
    cacheReadTokens,
    outputTokens: numberOf(output) + numberOf(thoughts),
  })
  if (isMain) tally.model = textOf(model) || tally.model
}

export function createReader(chatsDir: string, promptFile: string, takeLastReason: () => string, tally: Tally): Reader {
  // A message is written again whenever one of its calls changes.
  const seen = new Set<string>()
  let lastSubagentCall = ''
  let error = ''
  let stats: Fields = {}
  let earlier = { ...tally.tokens }

  function isNew(...key: unknown[]): boolean {
    const size = seen.size
    return seen.add(key.join(' ')).size > size
  }

  function openChat(path: string): LineReader | undefined {
    // Such as PROJECT/chats/SESSION.jsonl, or PROJECT/chats/SESSION/SUBAGENT.jsonl.
    const [, folder, ...rest] = path.split('/')
    if (folder !== 'chats' || !path.endsWith('.jsonl')) return undefined
    const isMain = rest.length === 1
    let from: { parent?: string } | undefined

    return (line, isOld) => {
      const message = parseLine(line)
      from ??= isMain ? {} : { parent: lastSubagentCall }
      const emit: Tally['emit'] = (event) => void (isOld || tally.emit({ ...event, ...from }))
      if (message.type === 'user' && message.displayContent && itemsOf(message.content).length > 1 && !isOld)
        tally.notes.add(ATTACHED)
      if (message.type === 'user' && !isOld && recordsOf(message.content).some((part) => part.functionResponse))
        tally.expectCall()
      if (message.type !== 'gemini') return
      const text = textOf(message.content)
      if (message.tokens && isNew('tokens', message.id) && !isOld) countCall(message, tally, isMain)
      if (text && isNew('text', message.id)) emit({ type: 'message', role: 'assistant', text })
      for (const call of recordsOf(message.toolCalls)) {
        const id = textOf(call.id)
        if (call.name === 'invoke_agent') lastSubagentCall = id
        if (isNew('call', id)) emit({ type: 'tool_call', id, name: textOf(call.name), input: call.args })
        if (call.result && isNew('result', id)) emit({ type: 'tool_result', id, ...resultOf(call) })
      }
    }
  }

  /** The CLI writes out the system prompt that it sends. */
  function readListing(): void {
    if (tally.listing || !statOf(promptFile)) return
    const listing = readSkillTags(readFileSync(promptFile, 'utf8'))
    if (listing) tally.noteListing(listing.map(({ name, location }) => ({ name, file: location })))
  }

  /** The calls by which it picks a model, or sums up a long history, are in no chat. Its totals have them. */
  function addUncounted(): void {
    const totals = { inputTokens: stats.input, cacheReadTokens: stats.cached, outputTokens: stats.output_tokens }
    for (const key of Object.keys(totals) as (keyof typeof totals)[])
      tally.tokens[key] = Math.max(tally.tokens[key], earlier[key] + numberOf(totals[key]))
    earlier = { ...tally.tokens }
    stats = {}
  }

  const readChats = followFiles(chatsDir, tally, openChat)
  return {
    poll() {
      readListing()
      readChats()
    },
    onLine(line) {
      if (line.type === 'init') tally.conversationId = textOf(line.session_id)
      if (line.type === 'error' && line.severity === 'error') error = textOf(line.message)
      if (line.type !== 'result') return
      tally.isFinished = true
      stats = mappingOf(line.stats)
      error = line.status === 'success' ? error : textOf(mappingOf(line.error).message) || error || 'Gemini CLI failed'
    },
    finish({ status, stderr }) {
      addUncounted()
      const lastLine = stderr.split('\n').at(-1) ?? ''
      if (status === NOT_SIGNED_IN || error.includes('API key not valid'))
        tally.failure = { outcome: 'not-signed-in', error: error || lastLine }
      else if (error)
        tally.failure = explainFailure(
          error,
          API_STATUSES.find((one) => one % 256 === status),
        )
      const reason = takeLastReason()
      if (reason === '' && status === 0) tally.notes.add(MAY_BE_CUT)
      tally.failure ??= findCutAnswer(reason)
    },
  }
}
