import { dirname, join } from 'node:path'
import type { AgentRequest } from '../../../hooks/agent.ts'
import { realPath } from '../../../lib/core/files/paths.ts'
import { homeDir } from '../../../lib/core/surroundings.ts'

/** A parent Claude Code may have set these, and each would make the run unlike real use. */
const INHERITED_MODES = [
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_SIMPLE',
  'CLAUDE_CODE_SAFE_MODE',
  'CLAUDE_CODE_DISABLE_FILE_MENTIONS',
  'CLAUDE_CODE_SKIP_PROMPT_HISTORY',
]

const TOOLS = { 'read-only': ['Read', 'Grep', 'Glob'], none: [] }

export type Environment = Record<string, string>

export const environmentChanges = ({ env }: AgentRequest): AgentRequest['env'] => ({
  ...Object.fromEntries(INHERITED_MODES.map((name) => [name, undefined])),
  // Auto-memory is shared by a checkout and all its worktrees.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A background command would keep the CLI alive after its answer.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  ...env,
})

export const configDirOf = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(env.HOME || homeDir(), '.claude')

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
  const dirs = [...skills.load.map(({ file }) => dirname(file)), ...readDirs]
  return [...new Set(dirs.flatMap((dir) => [dir, realPath(dir)]))]
}

/** `--add-dir` would also let the agent edit the skill, and load whatever skills that folder holds. */
function readRules(request: AgentRequest): string[] {
  // A rule is a glob, in which ? stands for any character that would be special.
  return readableDirs(request).map((dir) => `Read(/${dir.replace(/[*[\]()\\]/g, '?')}/**)`)
}

/** The CLI's arguments. A resumed conversation forgets its flags, so all are given every time. */
export function argumentsFor(request: AgentRequest, hiding: object | undefined): string[] {
  const allow = readRules(request)
  const settings = allow.length > 0 ? { ...hiding, permissions: { allow } } : hiding
  const args = [...permissionArgs(request), '--print', '--output-format', 'stream-json', '--verbose']
  args.push('--input-format', 'stream-json')
  // --continue takes the newest conversation in the folder, which may be an earlier scope's or a grader's.
  args.push(request.resume ? '--resume' : '--session-id', request.conversationId)
  // With these, parallel runs can find and message each other.
  args.push('--disallowedTools', 'ListAgents,SendMessage', ...(request.disallowedTools ?? []))
  if (request.tools && request.access === 'full') args.push(...restrictionArgs(request.tools))
  if (request.agent) args.push('--agent', request.agent)
  if (request.effort) args.push('--effort', request.effort)
  if (request.model) args.push('--model', request.model)
  if (settings) args.push('--settings', JSON.stringify(settings))
  if (request.schema) args.push('--json-schema', JSON.stringify(request.schema))
  if (request.reply) args.push('--permission-prompt-tool', 'stdio')
  return [...args, ...request.extraArgs]
}
