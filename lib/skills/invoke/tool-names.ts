import { UserError } from '../../core/errors.ts'
import { didYouMean } from '../../core/text/suggest.ts'

/** The CLI's tools, each with the other names that mean it: other hosts', and its own earlier ones. */
export const TOOL_NAMES: Record<string, string[]> = {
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

const EFFORTS = new Map(
  Object.entries({
    none: 'low',
    minimal: 'low',
    low: 'low',
    medium: 'medium',
    high: 'high',
    xhigh: 'xhigh',
    max: 'max',
  }),
)

const TOOLS = new Map(
  Object.entries(TOOL_NAMES).flatMap(([tool, others]) => [tool, ...others].map((name) => [name, tool])),
)

/** A tool in the CLI's words, with its pattern if it has one. The CLI would take an unknown name for no tool at all. */
export function cliTool(entry: string, file: string, own: Record<string, string>): string {
  const name = entry.replace(/\(.*/s, '')
  const tool = Object.hasOwn(own, name) ? own[name] : name.startsWith('mcp__') ? name : TOOLS.get(name)
  if (tool !== undefined) return tool + entry.slice(name.length)
  const remedy = 'Map it under skills.toolNames in the config, or take it out of the skill.'
  throw new UserError('skill.unknown-tool', `${file}: the tool "${name}" has no counterpart in Claude Code`, {
    hint: `${didYouMean(name, [...TOOLS.keys()], '')} ${remedy}`.trim(),
  })
}

export function cliEffort(effort: string, file: string): string {
  const level = EFFORTS.get(effort)
  if (level) return level
  throw new UserError('skill.unknown-effort', `${file}: the effort "${effort}" has no counterpart in Claude Code`, {
    hint: didYouMean(effort, [...EFFORTS.keys()]),
  })
}
