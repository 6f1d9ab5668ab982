import { dirname, join } from 'node:path'
import type { AgentRequest, MockedServer } from '../../../hooks/agent.ts'
import { realPath, statOf } from '../../../lib/core/files/paths.ts'
import { unique } from '../../../lib/core/lists.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { asToolName } from '../../../lib/evals/mocks/calls.ts'
import type { Fields } from '../common/fields.ts'

const TOOLS = { 'read-only': ['Read', 'Grep', 'Glob'], none: [] }

const DISALLOWED_TOOLS = [
  // With these, parallel runs can find and message each other.
  'ListAgents',
  'SendMessage',
  // With these, the agent would work where nobody looks for its changes.
  'EnterWorktree',
  'ExitWorktree',
]

/** `--tools` does not cover MCP servers, so they are left out unless a tool of theirs is named. */
function restrictionArgs(tools: string[]): string[] {
  const builtIn = tools.filter((tool) => !tool.startsWith('mcp__'))
  return ['--tools', builtIn.join(','), ...(builtIn.length === tools.length ? ['--strict-mcp-config'] : [])]
}

function permissionArgs({ access, permissionMode, allowedTools }: AgentRequest): string[] {
  // The user's own default mode may be one that root is refused.
  if (access !== 'full') return [...restrictionArgs(TOOLS[access]), '--permission-mode', 'default']
  if (permissionMode === undefined && allowedTools.length === 0) return ['--dangerously-skip-permissions']
  const allowed = allowedTools.flatMap((tools) => ['--allowedTools', tools])
  // With no mode named, the user's settings could still skip permissions.
  return ['--permission-mode', permissionMode ?? 'default', ...allowed]
}

/** The folders outside `cwd` that the agent may read, each by its given and its real path. */
export function readableDirs({ skills, readDirs = [] }: AgentRequest): string[] {
  const dirs = [
    ...skills.load.map(({ file }) => dirname(file)),
    ...(skills.plugin ? [skills.plugin.dir] : []),
    ...readDirs,
  ]
  return unique(dirs.flatMap((dir) => [dir, realPath(dir)]))
}

function withRules(settings: Fields, request: AgentRequest): Fields {
  // Not `--add-dir`, which would also let the agent edit the skill, and load whatever skills that folder holds.
  // A rule is a glob, in which ? stands for any character that would be special.
  const reads = readableDirs(request).map((dir) => `Read(/${dir.replace(/[*[\]()\\]/g, '?')}/**)`)
  const given = mappingOf(settings.permissions)
  const mocked = (request.mocks ?? []).map(({ name }) => `mcp__${asToolName(name)}`)
  const allow = [...reads, ...mocked, ...itemsOf(given.allow)]
  // From a linked worktree, a subagent's own worktree and its branch would be made in the user's checkout.
  const isLinked = statOf(join(request.cwd, '.git'))?.isFile()
  const deny = [...itemsOf(given.deny), ...(isLinked ? ['Agent(isolation:worktree)'] : [])]
  if (allow.length + deny.length === 0) return settings
  return { ...settings, permissions: { allow, ...(deny.length > 0 && { deny }) } }
}

/** A server of the type `sdk` is reached through the CLI's own input and output. */
function mockArgs(mocks: MockedServer[]): string[] {
  const mcpServers = Object.fromEntries(mocks.map(({ name }) => [name, { type: 'sdk', name }]))
  return [...(mocks.length > 0 ? ['--mcp-config', JSON.stringify({ mcpServers })] : []), '--strict-mcp-config']
}

function limitArgs({ limits = {}, defaultMaxTurns = Infinity, maxTurns }: AgentRequest): string[] {
  const { turns = maxTurns ?? defaultMaxTurns, costUsd } = limits
  return [
    ...(turns < (maxTurns ?? Infinity) ? ['--max-turns', String(turns)] : []),
    ...(costUsd ? ['--max-budget-usd', String(costUsd)] : []),
  ]
}

/** The CLI's arguments. A resumed conversation forgets its flags, so all are given every time. */
export function argumentsFor(request: AgentRequest, ownSettings: Fields): string[] {
  const settings = withRules(ownSettings, request)
  const args = [...permissionArgs(request), '--print', '--output-format', 'stream-json', '--verbose']
  args.push('--input-format', 'stream-json')
  // --continue takes the newest conversation in the folder, which may be an earlier scope's or a grader's.
  args.push(request.resume ? '--resume' : '--session-id', request.conversationId)
  args.push('--disallowedTools', DISALLOWED_TOOLS.join(), ...(request.disallowedTools ?? []))
  if (request.tools && request.access === 'full') args.push(...restrictionArgs(request.tools))
  // Where it has a shell, the CLI offers these two only if a flag names them. In `cwd` they need no permission anyway.
  if (request.searchTools) args.push('--allowedTools', 'Grep(./**)', 'Glob(./**)')
  if (request.mocks) args.push(...mockArgs(request.mocks))
  if (request.agent) args.push('--agent', request.agent)
  if (request.effort) args.push('--effort', request.effort)
  if (request.model) args.push('--model', request.model)
  if (Object.keys(settings).length > 0) args.push('--settings', JSON.stringify(settings))
  if (request.schema) args.push('--json-schema', JSON.stringify(request.schema))
  if (request.reply) args.push('--permission-prompt-tool', 'stdio')
  // Last, since the CLI takes the last of a repeated flag.
  return [...args, ...request.extraArgs, ...limitArgs(request)]
}
