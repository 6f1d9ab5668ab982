// Reads a conversation from Codex's session files. Its output lacks the model, the list of skills, a subagent's work
// and any command that its sandbox refused, so that is read only for the id, the ending, and the commands that had not
// ended by then.

import { realPath } from '../../../lib/core/files/paths.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { warnOnce } from '../../../lib/core/surroundings.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import type { Reader, Room } from '../common/adapter.ts'
import { type Ending, explainFailure, loadFailure } from '../common/endings.ts'
import { type Fields, numberOf, parseLine, recordsOf, textOf } from '../common/fields.ts'
import { followFiles, type LineReader } from '../common/follow.ts'
import { grants } from '../common/grant.ts'
import { findLeak, isOffered } from '../common/skill-copies.ts'
import type { Tally } from '../common/tally.ts'
import { contentText, createCallReader, type FinishedCall } from './calls.ts'
import { unwrapCommand } from './scripts.ts'
import { findSkillsRead, NO_DESCRIPTION, readInjection, readListing } from './skills.ts'

/** Codex gives an error as text alone. */
function explainError(error: string): Ending {
  if (/Missing environment variable|access token could not be refreshed|sign in again/i.test(error))
    return { outcome: 'not-signed-in', error }
  return explainFailure(error, Number(/\bstatus:? (\d{3})\b/.exec(error)?.[1]))
}

function countCall({ usage, model }: Fields, tally: Tally, isMain: boolean): void {
  const { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens } = mappingOf(usage)
  const [cacheReadTokens, cacheWriteTokens] = [numberOf(cached_input_tokens), numberOf(cache_write_input_tokens)]
  const inputTokens = numberOf(input_tokens) - cacheReadTokens - cacheWriteTokens
  tally.addCall({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens: numberOf(output_tokens) })
  if (isMain) tally.model = textOf(model) || tally.model
}

export function createReader(sessionsDir: string, room: Room, tally: Tally): Reader {
  const { offered, invoked, hidden, request } = room
  const chosen = offered.filter((skill) => !invoked.includes(skill))
  const awaited = new Set(request.resume ? [] : invoked.map(({ file }) => realPath(file)))
  /** By a subagent's thread, the call that started it. */
  const parents = new Map<string, string>()
  /** The command lines that its output says have started, and those of whose end there is a record. */
  const started: string[] = []
  const ended: string[] = []
  const isSandboxed = !grants(room.grant, 'shell')
  let loads = 0

  function emitCall({ result, shell: _, ...call }: FinishedCall, from: { parent?: string }): void {
    tally.emit({ type: 'tool_call', ...call, ...from })
    if (result) tally.emit({ type: 'tool_result', id: call.id, ...result, ...from })
  }

  function emitLoad(name: string, from: { parent?: string }): void {
    const result = { text: 'Codex has no tool for skills: its model was given this one as a file.', failed: false }
    emitCall({ id: `skill-${++loads}`, name: 'Skill', input: { skill: withoutPlugin(name) }, result }, from)
  }

  /** A command that only reads a skill is that skill's load, as a call of Skill is on other agents. */
  function emitCommand(call: FinishedCall, from: { parent?: string }): void {
    const command = textOf(call.input.command)
    ended.push(command)
    const read = findSkillsRead(`${command} ${call.shell?.cwd}`, call.result?.text ?? '', tally.listing ?? [])
    const only = call.shell?.onlyReads ? read.shift() : undefined
    const asLoad = only && { name: 'Skill', ownName: call.name, input: { skill: withoutPlugin(only.name), command } }
    emitCall({ ...call, ...asLoad }, from)
    for (const { name } of read) emitLoad(name, from)
  }

  /** Takes a text that Codex itself sent to the main agent's model. */
  function onContext(text: string, isOld: boolean): void {
    const listing = readListing(text)
    if (listing) {
      tally.noteListing(listing, chosen)
      if (listing.some((skill) => isOffered(skill, chosen) && !skill.description))
        tally.descriptionHidden = NO_DESCRIPTION
    }
    const injected = isOld ? undefined : readInjection(text)
    if (!injected || awaited.delete(realPath(injected.file))) return
    tally.verdict ??= findLeak([injected], hidden, offered)
    emitLoad(injected.name, {})
  }

  /** Once the model has answered, all that Codex puts into the first prompt is there. */
  function checkInvoked(): void {
    if (awaited.size > 0)
      tally.verdict ??= loadFailure('Codex did not put it into the prompt. `validate --target codex` may say why')
  }

  function openThread(path: string): LineReader | undefined {
    if (!path.endsWith('.jsonl')) return undefined
    let thread: Fields | undefined
    let number = 0
    const isMain = () => thread?.thread_source !== 'subagent'
    const from = () => (isMain() ? {} : { parent: parents.get(textOf(thread?.id)) ?? textOf(thread?.id) })
    const onCall = (call: FinishedCall) => (call.shell ? emitCommand(call, from()) : emitCall(call, from()))
    const calls = createCallReader(isSandboxed, onCall, tally.expectCall)

    function onItem(item: Fields): void {
      if (item.type === 'SubAgentActivity' && item.kind === 'started')
        parents.set(textOf(item.agent_thread_id), textOf(item.id))
      calls.onItem(item)
      if (item.type !== 'AgentMessage') return
      const text = contentText(item.content)
      if (item.questions && isMain()) tally.question = text
      tally.emit({ type: 'message', role: 'assistant', text, ...from() })
    }

    return (line, isOld) => {
      const { type, payload } = parseLine(line)
      const record = mappingOf(payload)
      thread ??= record
      // A subagent's file starts with a copy of its parent's history.
      if (number++ < numberOf(thread.subagent_history_start_ordinal)) return
      if (type === 'response_item' && record.type === 'message' && record.role !== 'assistant' && isMain())
        for (const { text } of recordsOf(record.content)) onContext(textOf(text), isOld)
      if (isOld) return
      if (type === 'response_item') calls.onResponse(record)
      if (type === 'event_msg' && record.type === 'item_completed') onItem(mappingOf(record.item))
      if (type !== 'token_usage_record') return
      countCall(record, tally, isMain())
      checkInvoked()
    }
  }

  return {
    poll: followFiles(sessionsDir, tally, openThread),
    onLine({ type, thread_id, error, message, item }) {
      const { command } = mappingOf(item)
      if (type === 'item.started' && command) started.push(unwrapCommand(textOf(command)))
      // With the connection refused, it goes on for ever.
      if (type === 'error' && textOf(message).startsWith('Reconnecting'))
        warnOnce('Codex had no answer from its API, and is trying again.')
      if (type === 'thread.started') tally.conversationId = textOf(thread_id)
      if (type === 'turn.completed') tally.isFinished = true
      if (type === 'turn.failed') tally.failure = explainError(textOf(mappingOf(error).message))
    },
    finish() {
      for (const [at, command] of started.splice(0).entries()) {
        if (ended.includes(command)) ended.splice(ended.indexOf(command), 1)
        else emitCall({ id: `unfinished-${tally.turns}-${at}`, name: 'exec_command', input: { command } }, {})
      }
    },
  }
}
