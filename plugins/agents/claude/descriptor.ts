// What the rest of the product may know of Claude Code. Every command loads this file, so it imports little.

import type { AgentRequest, ToolUse } from '../../../hooks/agent.ts'
import type { Agent } from '../../../lib/core/agent/agent.ts'
import { currentToolName, TOOL_ACTIONS } from '../../../lib/core/agent/tools.ts'
import { mappingOf, own } from '../../../lib/core/mapping.ts'

const TOOLS = {
  AskUserQuestion: ['ask_user_question'],
  Bash: ['bash', 'exec', 'shell', 'process', 'BashOutput', 'KillShell'],
  Edit: ['edit', 'apply_patch', 'MultiEdit'],
  Glob: ['glob', 'find', 'ls', 'LS'],
  Grep: ['grep'],
  Monitor: [],
  NotebookEdit: [],
  Read: ['read', 'pdf', 'image', 'NotebookRead'],
  Skill: ['skill'],
  Task: ['Agent', 'subagent'],
  TaskCreate: ['TodoWrite'],
  TaskGet: [],
  TaskList: ['TodoRead'],
  TaskStop: [],
  TaskUpdate: [],
  ToolSearch: [],
  WebFetch: ['web_fetch'],
  WebSearch: ['web_search'],
  Write: ['write'],
}

/** The SKILL.md of a project's or a user's skill, or of one that we installed as a plugin of the same name. */
const INSTALLED_SKILL = /\/\.claude\/skills\/([^/]+)\/SKILL\.md$|\/([^/]+)\/skills\/\2\/SKILL\.md$/

function describeTool(name: string, input: unknown): ToolUse {
  const action = own(TOOL_ACTIONS, currentToolName(name)) ?? 'other'
  const fields = mappingOf(input)
  if (action === 'skill') {
    const called = String(fields.skill).replace(/^\//, '')
    return { action, skill: called.replace(/^([^:]+):\1$/, '$1') }
  }
  const path = fields.file_path ?? fields.notebook_path ?? fields.path
  if (typeof path !== 'string') return { action }
  const installed = action === 'read' ? INSTALLED_SKILL.exec(path) : null
  return installed ? { action, path, skill: installed[1] ?? installed[2] } : { action, path }
}

/** The CLI takes the last of a repeated flag. */
const flagValue = (args: string[], flag: string) => (args.includes(flag) ? args[args.lastIndexOf(flag) + 1] : undefined)

const withoutFlag = (args: string[], flag: string) => args.filter((arg, at) => arg !== flag && args[at - 1] !== flag)

/** Released plugins read and edit these flags in `extraArgs`, and recordings are named after them. */
const FLAGS = { systemPrompt: '--append-system-prompt', maxTurns: '--max-turns' }

/** Holds the fields as they were when last in step. A symbol, so that it goes with a request that a plugin passes on. */
const IN_STEP = Symbol('in step')

type Synced = AgentRequest & { [IN_STEP]?: Pick<AgentRequest, 'systemPrompt' | 'maxTurns' | 'denyRead'> }

function readFlags(args: string[]) {
  const maxTurns = Number.parseInt(flagValue(args, FLAGS.maxTurns) ?? '', 10) || undefined
  return { systemPrompt: flagValue(args, FLAGS.systemPrompt), maxTurns }
}

function syncRequest(request: Synced, earlier: Synced = request): Synced {
  const last = earlier[IN_STEP]
  const fromFlags = readFlags(request.extraArgs)
  let args = request.extraArgs
  for (const field of ['systemPrompt', 'maxTurns'] as const) {
    // A plugin that predates the field may have built a request without it.
    const fieldChanged = field in request && request[field] !== last?.[field]
    const flagChanged = last !== undefined && fromFlags[field] !== last[field]
    if (!fieldChanged || flagChanged) continue
    args = withoutFlag(args, FLAGS[field])
    if (request[field]) args.push(FLAGS[field], String(request[field]))
  }
  const { denyRead = [], disallowedTools = [] } = request
  const rules = denyRead.filter((glob) => !last?.denyRead?.includes(glob)).map((glob) => `Read(${glob})`)
  return {
    ...request,
    ...readFlags(args),
    ...(rules.length > 0 && { disallowedTools: [...disallowedTools, ...rules] }),
    extraArgs: args,
    [IN_STEP]: { ...readFlags(args), denyRead: [...denyRead] },
  }
}

export const claude: Agent = {
  id: 'claude',
  name: 'Claude Code',
  supports: ['systemPrompt', 'maxTurns', 'denyRead', 'schema', 'reply', 'resume'],
  tools: TOOLS,
  efforts: { none: 'low', minimal: 'low', low: 'low', medium: 'medium', high: 'high', xhigh: 'xhigh', max: 'max' },
  skillsDir: '.claude/skills',
  inheritedDirs: ['.claude/skills', '.claude/commands', '.claude/agents'],
  invokesSkills: true,
  reportsCost: true,
  target: 'claude-code',
  binKey: 'claude.bin',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  signInAdvice:
    "sign in with `claude auth login`, or set a valid ANTHROPIC_API_KEY (an agent's shell drops CLAUDE_CODE_OAUTH_TOKEN)",
  grantFlags: { 'permission-mode': 'acceptEdits', 'allowed-tools': 'Bash' },
  describeCall: (call) => ({ ...call, ...describeTool(call.name, call.input) }),
  listUserSetup: async (cwd) => (await import('./user-setup.ts')).listUserSetup(cwd),
  describeInstall: async (ctx) => (await import('./check.ts')).describeInstall(ctx),
  currentToolName,
  syncRequest,
}
