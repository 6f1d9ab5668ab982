// Turns one thread's records into tool calls. Codex records each command and patch that ran. It records nothing for one
// that its sandbox refused at once, or for what is typed into a running command, so those are read from the model's own
// call. A command that is refused after a tenth of a second or so is recorded like any other failure.

import type { AgentEvent } from '../../../hooks/agent.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, parseLine, recordsOf, textOf } from '../common/fields.ts'
import { callsOfPatch, PATCH_TOOL } from '../common/patches.ts'
import { argumentsOf, type ModelCall, mentionsTool } from './scripts.ts'

export interface FinishedCall {
  id: string
  name: string
  ownName?: string
  input: Fields
  /** For a command: where it ran, and whether Codex takes it for nothing but a read of files. */
  shell?: { cwd: string; onlyReads: boolean }
  result?: Omit<Extract<AgentEvent, { type: 'tool_result' }>, 'type' | 'id'>
}

/** A call of the model's that has had no output yet, with what is known to have run for it. */
interface OpenCall extends ModelCall {
  commands: string[]
  hasPatched: boolean
}

type Unrecorded = Omit<FinishedCall, 'id'>

/** What the system says to a command that the sandbox stops. */
const REFUSED = /read-only file system|operation not permitted|permission denied/i

/** Codex also takes a quick failure for a refusal when its output has one of these, and its own rules reject some. */
const TAKEN_FOR_REFUSED = /sandbox|seccomp|landlock|failed to write file|rejected/i

/** Tools that only run, or wait for, the work of others. */
const PLUMBING = ['exec', 'wait', 'wait_agent', 'exec_command', 'write_stdin', PATCH_TOOL]

export const contentText = (content: unknown) =>
  typeof content === 'string'
    ? content
    : recordsOf(content)
        .map(({ text }) => textOf(text))
        .join('\n')

/** They count as denied, so that one which the script would have passed over can meet no duty. */
function refusedCommands(call: OpenCall, text: string): Unrecorded[] {
  if (!REFUSED.test(text) && !TAKEN_FOR_REFUSED.test(text)) return []
  const asked = argumentsOf(call, 'exec_command', 'cmd')
  const unrecorded = asked.length > call.commands.length ? asked.filter((line) => !call.commands.includes(line)) : []
  return unrecorded.map((command) => ({
    name: 'exec_command',
    input: { command },
    result: { text, failed: true, denied: true },
  }))
}

function failedPatches(call: OpenCall, text: string): Unrecorded[] {
  const denied = text.includes('patch rejected')
  if (call.hasPatched || !mentionsTool(call, PATCH_TOOL) || !(denied || text.includes('verification failed'))) return []
  return callsOfPatch(call.source).map((patch) => ({
    ...patch,
    result: { text, failed: true, ...(denied && { denied }) },
  }))
}

/** What is typed into a shell is a command as much as any other. */
function typedInput(call: OpenCall, text: string): Unrecorded[] {
  if (text.includes('SyntaxError')) return []
  const typed = argumentsOf(call, 'write_stdin', 'chars').filter((chars) => chars.trim() !== '')
  return typed.map((command) => ({
    name: 'Bash',
    ownName: 'write_stdin',
    input: { command },
    result: { text, failed: false },
  }))
}

function otherCall({ name, source }: OpenCall, text: string): Unrecorded {
  const isUnknown = text.startsWith('unsupported ')
  return { name, input: parseLine(source), result: { text, failed: isUnknown, ...(isUnknown && { denied: true }) } }
}

function callsOfItem(item: Fields, isSandboxed: boolean): FinishedCall[] {
  const id = textOf(item.id)
  const failed = item.status !== undefined && item.status !== 'completed'
  if (item.type === 'CommandExecution') {
    const text = textOf(item.aggregated_output)
    const denied = failed && (item.exit_code === undefined || (isSandboxed && REFUSED.test(text)))
    const result = { text, failed, ...(denied && { denied }) }
    const parts = recordsOf(item.parsed_cmd)
    const shell = { cwd: textOf(item.cwd), onlyReads: parts.length > 0 && parts.every(({ type }) => type === 'read') }
    // The last word of `bash -lc LINE`.
    return [{ id, name: 'exec_command', input: { command: textOf(itemsOf(item.command).at(-1)) }, shell, result }]
  }
  if (item.type === 'FileChange') {
    const result = { text: textOf(item.stdout) + textOf(item.stderr), failed }
    return Object.entries(mappingOf(item.changes)).map(([file_path, change], at) => {
      const { type, content, unified_diff } = mappingOf(change)
      const input = { file_path, ...(type === 'add' ? { content } : { change: type, diff: unified_diff }) }
      return { id: `${id}-${at}`, name: type === 'add' ? 'Write' : 'Edit', ownName: PATCH_TOOL, input, result }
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

/** `onAnswered` is told when every call of the model's has its output, so that the model will be called again. */
export function createCallReader(isSandboxed: boolean, onCall: (call: FinishedCall) => void, onAnswered: () => void) {
  const open = new Map<string, OpenCall>()
  const recorded = new Set<string>()

  function onOutput(id: string, call: OpenCall, text: string): void {
    const unrecorded = [
      ...(isSandboxed ? refusedCommands(call, text) : []),
      ...failedPatches(call, text),
      ...typedInput(call, text),
    ]
    for (const [at, one] of unrecorded.entries()) onCall({ ...one, id: `${id}-${at}` })
    if (!PLUMBING.includes(call.name) && !recorded.has(id)) onCall({ ...otherCall(call, text), id })
    open.delete(id)
    if (open.size === 0) onAnswered()
  }

  return {
    /** Takes Codex's record of something that has ended. */
    onItem(item: Fields): void {
      for (const call of callsOfItem(item, isSandboxed)) {
        for (const one of open.values()) {
          if (call.shell) one.commands.push(textOf(call.input.command))
          one.hasPatched ||= call.ownName === PATCH_TOOL
        }
        recorded.add(call.id)
        onCall(call)
      }
    },
    /** Takes an item of the model's conversation. */
    onResponse({ type, call_id, name, input, arguments: args, output }: Fields): void {
      const id = textOf(call_id)
      const call = open.get(id)
      if (type === 'custom_tool_call' || type === 'function_call')
        open.set(id, { name: textOf(name), source: textOf(input ?? args), commands: [], hasPatched: false })
      else if (call) onOutput(id, call, contentText(output))
    },
  }
}
