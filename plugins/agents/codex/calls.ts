// Turns one thread's records into tool calls. Codex records what ran, but nothing for a command or a patch that its
// sandbox refused, so those are read from what the model asked for.

import type { AgentEvent } from '../../../hooks/agent.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { parseOrUndefined } from '../../../lib/core/text/json.ts'
import { type Fields, parseLine, recordsOf, textOf } from '../common/fields.ts'

export interface FinishedCall {
  id: string
  name: string
  ownName?: string
  input: Fields
  result?: Omit<Extract<AgentEvent, { type: 'tool_result' }>, 'type' | 'id'>
}

/** A call of the model's that has had no output yet. */
interface OpenCall {
  name: string
  /** The JavaScript or the patch of a custom tool, or else the JSON of a function's arguments. */
  source: string
  /** The commands and patches that are known to have run for it. */
  commands: string[]
  hasPatched: boolean
}

const REFUSED = /Read-only file system|Operation not permitted|Permission denied|\brejected\b/i

/** Tools that only wait for, or pass on, the work of another call. */
const PLUMBING = ['exec', 'wait', 'wait_agent', 'exec_command', 'apply_patch']

export const contentText = (content: unknown) =>
  typeof content === 'string'
    ? content
    : recordsOf(content)
        .map(({ text }) => textOf(text))
        .join('\n')

/** The commands that a call spells out. A script that builds one is shown whole. */
function commandsIn({ name, source }: OpenCall): string[] {
  if (name === 'exec_command') return [textOf(parseLine(source).cmd)]
  if (name !== 'exec' || !source.includes('exec_command(')) return []
  const literals = [...source.matchAll(/\bcmd"?: ?("(?:[^"\\\n]|\\.){0,20000}")/g)]
  const commands = literals.map(([, json = '']) => textOf(parseOrUndefined(json))).filter(Boolean)
  return commands.length > 0 ? commands : [source]
}

function patchedFiles({ name, source }: OpenCall): Omit<FinishedCall, 'id'>[] {
  if (name !== 'apply_patch' && !(name === 'exec' && source.includes('apply_patch('))) return []
  return [...source.matchAll(/\*\*\* (Add|Update|Delete) File: ([^\n\\]+)/g)].map(([, kind, file_path]) => ({
    name: kind === 'Add' ? 'Write' : 'Edit',
    ownName: 'apply_patch',
    input: { file_path, patch: source },
  }))
}

function callsOfItem(item: Fields): FinishedCall[] {
  const id = textOf(item.id)
  const failed = item.status !== undefined && item.status !== 'completed'
  if (item.type === 'CommandExecution') {
    const result = {
      text: textOf(item.aggregated_output),
      failed,
      ...(failed && item.exit_code === undefined && { denied: true }),
    }
    // The last word of `bash -lc LINE`.
    return [{ id, name: 'exec_command', input: { command: textOf(itemsOf(item.command).at(-1)) }, result }]
  }
  if (item.type === 'FileChange') {
    const result = { text: textOf(item.stdout) + textOf(item.stderr), failed }
    return Object.entries(mappingOf(item.changes)).map(([file_path, change], at) => {
      const { type, content, unified_diff } = mappingOf(change)
      const input = { file_path, ...(type === 'add' ? { content } : { change: type, diff: unified_diff }) }
      return { id: `${id}-${at}`, name: type === 'add' ? 'Write' : 'Edit', ownName: 'apply_patch', input, result }
    })
  }
  if (item.type === 'McpToolCall') {
    const text = contentText(mappingOf(item.result).content) || textOf(mappingOf(item.error).message)
    return [
      { id, name: `mcp__${item.server}__${item.tool}`, input: mappingOf(item.arguments), result: { text, failed } },
    ]
  }
  if (item.type === 'WebSearch')
    return [{ id, name: 'web_search', input: { query: item.query }, result: { text: '', failed } }]
  return item.type === 'ImageView'
    ? [{ id, name: 'view_image', input: { path: item.path }, result: { text: '', failed } }]
    : []
}

export function createCallReader(onCall: (call: FinishedCall) => void) {
  const open = new Map<string, OpenCall>()
  /** Commands that went on in the background, with their output so far. Their records come when they end. */
  const running: FinishedCall[] = []
  const recorded = new Set<string>()

  function onItem(item: Fields): void {
    for (const call of callsOfItem(item)) {
      const { command } = call.input
      const at = running.findIndex(({ input }) => input.command === command)
      if (at >= 0) running.splice(at, 1)
      for (const one of open.values()) {
        if (item.type === 'CommandExecution') one.commands.push(textOf(command))
        one.hasPatched ||= item.type === 'FileChange'
      }
      recorded.add(call.id)
      onCall(call)
    }
  }

  function onOutput(id: string, text: string): void {
    const call = open.get(id)
    open.delete(id)
    if (!call) return
    const refused = { text, failed: true, ...(REFUSED.test(text) && { denied: true }) }
    const isBuilt = (command: string) => command === call.source && call.commands.length > 0
    const unrecorded = commandsIn(call).filter((command) => !call.commands.includes(command) && !isBuilt(command))
    const goesOn = /"session_id":|running with (?:session|cell) ID/.test(text)
    for (const [at, command] of unrecorded.entries()) {
      const asked = { id: `${id}-${at}`, name: 'exec_command', input: { command } }
      if (goesOn) running.push({ ...asked, result: { text, failed: false } })
      // A script may also have passed a command over.
      else if (refused.denied || call.commands.length === 0) onCall({ ...asked, result: refused })
    }
    if (!call.hasPatched)
      for (const [at, patch] of patchedFiles(call).entries())
        onCall({ ...patch, id: `${id}-patch-${at}`, result: refused })
    if (PLUMBING.includes(call.name) || recorded.has(id)) return
    const isUnknown = text.startsWith('unsupported ')
    onCall({
      id,
      name: call.name,
      input: parseLine(call.source),
      result: { text, failed: isUnknown, ...(isUnknown && { denied: true }) },
    })
  }

  return {
    onItem,
    /** Takes an item of the model's conversation. */
    onResponse({ type, call_id, name, input, arguments: args, output }: Fields): void {
      const id = textOf(call_id)
      if (type === 'custom_tool_call' || type === 'function_call')
        open.set(id, { name: textOf(name), source: textOf(input ?? args), commands: [], hasPatched: false })
      else if (textOf(type).endsWith('_call_output')) onOutput(id, contentText(output))
    },
    /** Gives the commands that were still at work when Codex ended. */
    finish(): void {
      for (const call of running.splice(0)) onCall(call)
      for (const [id, call] of open) {
        const unrecorded = commandsIn(call).filter((command) => !call.commands.includes(command))
        for (const [at, command] of unrecorded.entries())
          onCall({ id: `${id}-${at}`, name: 'exec_command', input: { command } })
      }
      open.clear()
    },
  }
}
