// Reads a conversation from Copilot CLI's output, and from its session file what that lacks: the tokens, the list of
// skills that the model was sent, and which copy of a skill was loaded.

import { mappingOf } from '../../../lib/core/mapping.ts'
import { loadSkill } from '../../../lib/skills/read/load.ts'
import type { Reader, Room } from '../common/adapter.ts'
import { explainFailure, findCutAnswer } from '../common/endings.ts'
import { type Fields, numberOf, parseLine, textOf } from '../common/fields.ts'
import { followFiles } from '../common/follow.ts'
import { findLeak } from '../common/skill-copies.ts'
import { readSkillTags } from '../common/skill-tags.ts'
import type { Tally } from '../common/tally.ts'

function resultOf({ success, result, error, shellExecution }: Fields) {
  const { message, code } = mappingOf(error)
  const text = textOf(mappingOf(result).content) || textOf(message)
  const isRefused = code === 'denied' || /^Tool '[^']*' does not exist/.test(textOf(message))
  // A command that fails is a call that succeeded.
  return {
    text,
    failed: success !== true || numberOf(mappingOf(shellExecution).exitCode) !== 0,
    ...(isRefused && { denied: true }),
  }
}

function countCall({ usage }: Fields, tally: Tally): void {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = mappingOf(usage)
  const cache = { cacheReadTokens: numberOf(cacheReadTokens), cacheWriteTokens: numberOf(cacheWriteTokens) }
  const fresh = numberOf(inputTokens) - cache.cacheReadTokens - cache.cacheWriteTokens
  tally.addCall({ inputTokens: fresh, outputTokens: numberOf(outputTokens), ...cache })
}

export function createReader(sessionsDir: string, { hidden, offered, invoked }: Room, tally: Tally): Reader {
  // It keeps a skill that only a user may invoke from its model.
  const expected = offered.filter(
    (skill) => !(invoked.includes(skill) && loadSkill(skill.file).fields.disableModelInvocation),
  )

  let lastReason = ''
  /** Its output runs ahead of its session file, so the calls that have begun are counted there. */
  let callsBegun = 0

  function onRecord(line: string, isOld: boolean): void {
    const { type, data, agentId } = parseLine(line)
    const fields = mappingOf(data)
    const listing =
      type === 'system.message' && agentId === undefined ? readSkillTags(textOf(fields.content)) : undefined
    if (listing)
      tally.noteListing(
        listing.map(({ name }) => ({ name })),
        expected,
      )
    if (isOld) return
    if (type === 'session.usage_record') {
      countCall(fields, tally)
      if (agentId === undefined) lastReason = textOf(mappingOf(fields.usage).finishReason)
    }
    if (type === 'skill.invoked')
      tally.verdict ??= findLeak([{ name: textOf(fields.name), file: textOf(fields.path) }], hidden, offered)
  }

  return {
    poll: followFiles(sessionsDir, tally, (path) => (path.endsWith('/events.jsonl') ? onRecord : undefined)),
    onLine({ type, data }) {
      const fields = mappingOf(data)
      const id = textOf(fields.toolCallId)
      const from = fields.parentToolCallId ? { parent: textOf(fields.parentToolCallId) } : {}
      if (type === 'assistant.turn_start') tally.expectCall(++callsBegun)
      if (type === 'assistant.message') {
        if (!from.parent) tally.model = textOf(fields.model) || tally.model
        if (fields.content) tally.emit({ type: 'message', role: 'assistant', text: textOf(fields.content), ...from })
      }
      if (type === 'tool.execution_start')
        tally.emit({ type: 'tool_call', id, name: textOf(fields.toolName), input: fields.arguments, ...from })
      if (type === 'tool.execution_complete') tally.emit({ type: 'tool_result', id, ...resultOf(fields), ...from })
      if (type === 'session.error' && !from.parent)
        tally.failure = explainFailure(textOf(fields.message), numberOf(fields.statusCode))
      if (type === 'result') tally.isFinished = true
    },
    finish({ stderr }) {
      tally.failure ??= findCutAnswer(lastReason)
      if (!tally.isFinished && /No authentication information found/i.test(stderr))
        tally.failure = { outcome: 'not-signed-in', error: 'it found no credentials' }
    },
  }
}
