// Rules about tool calls. The suites name Copilot's tools, and the checks must name Claude Code's.

import { runInNewContext } from 'node:vm'
import { own } from '../../../core/mapping.ts'
import type { Pattern } from '../foreign-patterns.ts'
import { CannotRun, type Case, ONLY_INVOCATION } from './case.ts'
import { type Exact, joinChecks } from './criteria.ts'
import { type Field, Unusable } from './field.ts'
import { argumentPattern, joinPatterns } from './patterns.ts'

/** Claude Code's tools, each with the names that other agents have for it. */
const TOOLS: Record<string, string[]> = {
  AskUserQuestion: ['ask_user'],
  Bash: ['bash', 'powershell', 'pwsh', 'shell', 'run_in_terminal'],
  Edit: ['edit', 'edit_file', 'str_replace', 'str_replace_editor', 'apply_patch'],
  Glob: ['glob'],
  Grep: ['grep', 'rg'],
  NotebookEdit: ['edit'],
  Read: ['view', 'read', 'read_file'],
  Skill: ['skill'],
  Task: ['task', 'Agent'],
  WebFetch: ['web_fetch'],
  WebSearch: ['web_search'],
  Write: ['create', 'create_file', 'write', 'write_file', 'apply_patch'],
}

/** Claude Code has these tools only if they are granted by name. Otherwise it searches with these commands. */
const SEARCH_COMMANDS: Record<string, string> = { Grep: 'grep|rg', Glob: 'find' }

const ARGUMENT_NAMES: Record<string, string[]> = {
  path: ['path', 'file_path', 'notebook_path'],
  file_text: ['file_text', 'content'],
  old_str: ['old_str', 'old_string'],
  new_str: ['new_str', 'new_string'],
  agent_type: ['agent_type', 'subagent_type'],
}

const MATCH_MS = 1000

/** The calls that a rule is about. */
export interface Calls {
  tools: string[]
  /** Patterns that the input, as JSON, must all match. */
  inputs: string[]
  /** Those patterns, in the suite's words. */
  detail: string[]
}

function knownTools({ task }: Case): [string, string[]][] {
  const mocked = (task.mocks ?? []).flatMap(({ name: server, tools }) =>
    tools.map(({ name }): [string, string[]] => [
      `mcp__${server}__${name}`,
      [name, `${server}-${name}`, `${server}::${name}`],
    ]),
  )
  return [...Object.entries(TOOLS), ...mocked]
}

/** The calls of the tool that `field` names or, given a pattern, of all whose names match. */
export function callsOf(field: Field, one: Case, pattern?: Pattern): Calls {
  const written = field.requiredText()
  const known = knownTools(one)
  const regex = pattern && new RegExp(pattern.pattern, pattern.flags)
  const fits = (name: string) => (regex ? regex.test(name) : name === written)
  function find(): string[] {
    const byOtherName = known.filter(([, names]) => names.some(fits))
    return (byOtherName.length > 0 ? byOtherName : known.filter(([tool]) => fits(tool))).map(([tool]) => tool)
  }
  let found: string[]
  try {
    found = runInNewContext('find()', { find }, { timeout: MATCH_MS })
  } catch {
    throw new Unusable(field, 'its regular expression takes too long to match', 'Use fewer repeats.')
  }
  // How the skill comes into a run is our doing, and differs between the arms.
  const tools = found.filter((tool) => tool !== 'Skill')
  if (tools.length > 0) return { tools, inputs: [], detail: [] }
  if (found.length > 0) throw new Unusable(field, ONLY_INVOCATION)
  const server = one.realServers.find((name) => written.includes(name))
  if (server) throw new CannotRun(field, `it is about calls to the real MCP server "${server}", which is not started`)
  throw new Unusable(field, `Claude Code has no tool that answers to "${written}"`)
}

export const argumentNames = (name: string) => own(ARGUMENT_NAMES, name) ?? [name]

/** Narrows the calls to those with an argument that matches the pattern read from `field`. */
export function matchArgument(calls: Calls, name: string, field: Field, pattern: Pattern): void {
  calls.inputs.push(argumentPattern(argumentNames(name), field, pattern))
  calls.detail.push(`${name} matching /${field.text()}/`)
}

function selectorsOf({ tools, inputs }: Calls): { tool: string | string[]; input_match?: string }[] {
  const tool = tools.length === 1 ? String(tools[0]) : tools
  if (inputs.length > 0) return [{ tool, input_match: joinPatterns(inputs) }]
  const programs = tools.includes('Bash') ? [] : tools.flatMap((name) => own(SEARCH_COMMANDS, name) ?? [])
  const search = { tool: 'Bash', input_match: `"command":"(?:${programs.join('|')}) ` }
  return programs.length > 0 ? [{ tool }, search] : [{ tool }]
}

const describe = ({ tools, detail }: Calls) =>
  `${tools.join(' or ')}${detail.length > 0 ? ` with ${detail.join(' and ')}` : ''}`

// All these formats count a subagent's calls too.
const used = (calls: Calls, bounds: object) =>
  selectorsOf(calls).map((selector) => ({ type: 'tool_used', ...selector, ...bounds, by: 'any' }))

export const mustCall = (calls: Calls, min = 1): Exact => ({
  text: `The agent calls ${describe(calls)}${min > 1 ? ` at least ${min} times` : ''}.`,
  check: joinChecks('any', used(calls, { min })),
})

export const mustNotCall = (calls: Calls): Exact => ({
  text: `The agent never calls ${describe(calls)}.`,
  check: joinChecks('all', used(calls, { max: 0 })),
})

/** The lists of tools that must and must not be called, by their plain names. */
export function addToolRules(one: Case, required: Field, forbidden: Field): void {
  for (const name of required.items()) one.add(name, () => mustCall(callsOf(name, one)))
  for (const name of forbidden.items()) one.add(name, () => mustNotCall(callsOf(name, one)))
}
