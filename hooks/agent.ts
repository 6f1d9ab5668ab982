import type { HookContext } from './plugin.ts'
import type { Target } from './skill.ts'

/** Why a model is being called. An open set: handle a value that you do not know. */
export type Purpose =
  | 'test'
  | 'ask'
  | 'run'
  | 'runner'
  | 'baseline'
  | 'persona'
  | 'mock'
  | 'grader'
  | 'analysis'
  | 'trigger'
  | 'improve'
  | (string & {})

/** What a call is made for. A baseline or a grader names the skill under test too, though it is not given it. */
export interface Subject {
  skill?: { name: string }
  scenario?: { id: string; name: string }
}

export interface Prompt extends Subject {
  purpose: Purpose
  text: string
}

/** A skill that the agent is made to read before the prompt. */
export interface SkillToLoad {
  name: string
  /** The absolute path of its SKILL.md. */
  file: string
}

/** What a tool call does, whatever the agent calls the tool. An open set: handle a value that you do not know. */
export type ToolAction =
  'read' | 'write' | 'edit' | 'search' | 'command' | 'web' | 'skill' | 'subagent' | 'question' | 'other' | (string & {})

/** A tool call in words that are the same for every agent. The runner fills them in if `action` is left out. */
export interface ToolUse {
  action?: ToolAction
  /** The file or folder that the call works on, as the agent wrote it. */
  path?: string
  /** The skill that the call loads, through a tool for skills or by reading an installed copy. */
  skill?: string
  /** What the agent calls the tool, where `name` has become the common name, such as `Bash`. */
  ownName?: string
}

export type ToolCall = { type: 'tool_call'; id: string; name: string; input: unknown; parent?: string } & ToolUse

/** What happened in a conversation. `parent` is the id of the tool call whose subagent did it. */
export type AgentEvent =
  | { type: 'message'; role: 'user' | 'assistant'; text: string; parent?: string }
  | ToolCall
  | {
      type: 'tool_result'
      id: string
      text: string
      failed: boolean
      /** The agent's host refused the call, so it never ran. */
      denied?: boolean
      parent?: string
    }

/** The agent is waiting for its user: on a question put through a tool, or at the end of a turn. */
export interface AgentPause {
  kind: 'question' | 'turn'
  text: string
  /** The answers that a question offers. */
  options: string[]
  /** What the agent says of each option, in the same order. */
  descriptions?: string[]
  /** Whether the user may pick several options. */
  multiSelect?: boolean
  /** What the agent wrote before it put the question, such as the draft that it asks about. */
  context?: string
}

/** An MCP server that a scenario fakes. The agent knows its tools as `mcp__<server>__<tool>`. */
export interface MockedServer {
  name: string
  tools: { name: string; description?: string; inputSchema: Record<string, unknown> }[]
  /** Answers a call to one of its tools. */
  call(tool: string, input: Record<string, unknown>): Promise<{ text: string; isError: boolean }>
}

/** The fields of a request that only some agents can honour. */
export type AgentFeature = 'systemPrompt' | 'maxTurns' | 'denyRead' | 'schema' | 'reply' | 'resume'

/** What an agent's CLI is, and what it can do. */
export interface AgentDescriptor {
  /** The value of `agentCli` that means this agent. */
  id: string
  name: string
  /** A request that uses any other feature is refused. */
  supports: AgentFeature[]
  /** Its tools, each with the other names that mean it: other hosts', and its own earlier ones. */
  tools: Record<string, string[]>
  /** One name for a tool that the agent has called by several. */
  currentToolName(name: string): string
  /** Its level of effort for each level that a skill may name. */
  efforts: Record<string, string>
  /** Where it looks for a project's skills, from the project's root. */
  skillsDir: string
}

/** The `agent` of a plugin that adds one. */
export interface AgentDefinition {
  /** The value of `--agent` that means it. */
  id: string
  name: string
  /** Where it looks for a project's skills, from the project's root. */
  skillsDir: string
  /**
   * Where it looks for the user's own, from their home or, as `$NAME/skills`, from the folder that a variable
   * names. A run that uses a stale copy there is contaminated.
   */
  homeSkillDirs?: string[]
  /** It loads a skill of `skills.load` as when a user invokes one. Without this, the plan says that it is attached. */
  invokesSkills?: boolean
  /** A request that uses any other feature is refused. Default: `systemPrompt` and `schema`, as in `fullPrompt()`. */
  supports?: AgentFeature[]
  /** By the common name of a tool, such as `Bash`, the agent's own names for it. A check on any other is refused. */
  tools?: Record<string, string[]>
  /** By the common name of a tool, the keys of its input that have another common name, as `{ cmd: 'command' }`. */
  inputKeys?: Record<string, Record<string, string>>
  /** Every run says what it cost. Without this, a limit in dollars is refused. */
  reportsCost?: boolean
  /** The names of other agents' models. A scenario that asks for one gets the default model, and a note. */
  foreignModels?: RegExp
  /** The `--target` of `validate` that has its rules for skills. */
  target?: Target
  installCommand?: string
  /** How a user signs in, to follow "Please". */
  signInAdvice?: string
  /** Names what of the user's own set-up a run in `cwd` gets, for the plan that they agree to. */
  listUserSetup?(cwd: string): Promise<string[]>
  /** What tells one install from another. A suite reuses no run across a change of the version or of those files. */
  describeInstall?(ctx: HookContext): Promise<{ version?: string; settingsFiles?: string[] }>
  /** By a field that the plugin's `supports` lacks, the reason that the refusal gives. */
  whyNot?: Record<string, string>
}

/** One whole conversation with an agent. */
export interface AgentRequest {
  purpose: Purpose
  about?: Subject
  /** Which agent is to answer. The runner fills in the id of `ctx.agent`. */
  agentCli?: string
  prompt: string
  /** Added to the agent's own system prompt. */
  systemPrompt?: string
  /** The run ends in an error if the model would be called more often than this. */
  maxTurns?: number
  /** Applies if neither `maxTurns` nor `limits` sets a number of turns. */
  defaultMaxTurns?: number
  cwd: string
  /** Left out, the agent's own default applies. */
  model?: string
  /** Added to the inherited environment. `undefined` removes a variable. */
  env: Record<string, string | undefined>
  /** Added to the CLI's arguments. They hold the flags for `systemPrompt` and `maxTurns` too: edit either form. */
  extraArgs: string[]
  /** `full` skips permissions, unless `permissionMode` or `allowedTools` says what is granted. */
  access: 'full' | 'read-only' | 'none'
  permissionMode?: string
  allowedTools: string[]
  /** With `full` access: the only tools that the agent has. Left out, it has them all. */
  tools?: string[]
  disallowedTools?: string[]
  /** The agent has tools of its own for searching `cwd`, even if it would otherwise use its shell for that. */
  searchTools?: boolean
  /** The only MCP servers that the agent has, even if the list is empty. Their tools need no grant. */
  mocks?: MockedServer[]
  /** Folders outside `cwd` that the agent may read. */
  readDirs?: string[]
  /** Globs of the files that the agent's own tools must refuse to read. */
  denyRead?: string[]
  /** Files and folders that a `processPrepare` plugin should hide from the agent's process. */
  hidePaths?: string[]
  /** The kind of agent, such as `Explore`. */
  agent?: string
  effort?: string
  /**
   * `install` are offered for the agent to choose, in place of any other copy. `cwd` is then a scratch worktree.
   * `plugin` is a scratch folder for the host to load as a plugin. A skill of `load` that lies in it is invoked as a
   * user would invoke it, and not attached.
   */
  skills: { load: SkillToLoad[]; hide: string[]; install?: SkillToLoad[]; plugin?: { name: string; dir: string } }
  /** The run ends in an error past either. `turns` counts every model call, the subagents' too. */
  limits?: { turns?: number; costUsd?: number }
  /** Leaves out the user's own instructions, hooks, MCP servers, skills and plugins. Sign-in and the model stay. */
  cleanRoom?: boolean
  /** The conversation will not be continued, so nothing of it is to stay in the user's history. */
  ephemeral?: boolean
  /** A scratch folder that is the agent's home, in place of the user's. */
  home?: string
  /** A folder that lasts as long as the conversation does, for what the agent keeps of it. It may not exist yet. */
  stateDir?: string
  /** Every process that `exec` or `spawn` starts in `cwd` is confined. Start the agent in no other way. */
  sandbox?: boolean
  /** The id for a new conversation or, with `resume`, of the one to continue. */
  conversationId: string
  /** Present when a conversation is continued, with what it has cost so far. */
  resume?: { costUsd: number }
  /** A JSON Schema (draft-07, an object at its root) for a structured answer. */
  schema?: Record<string, unknown>
  /** What tells this call from others with the same prompt, such as its number among the runs and its input files. */
  variant?: string
  /** The agent's raw output is appended to this file. */
  logFile?: string
  timeoutSeconds?: number
  /** Fires on an interrupt, on the timeout, and when `onEvent` stops the run. */
  signal: AbortSignal
  /** Called as each event happens. Returning `'stop'` ends the run. */
  onEvent?: (event: AgentEvent) => 'stop' | void
  /** Speaks for the user. `undefined` declines a question, or ends the conversation after a turn. */
  reply?: (pause: AgentPause) => string | undefined | Promise<string | undefined>
}

/** The request as `claudeInvoke` gets it. */
export interface AgentInvocation extends AgentRequest {
  agentCli: string
  /**
   * The whole request as one text, for an agent that takes nothing else: the system prompt, the skills, the prompt
   * and the schema. Once this has been called, a `text` that is JSON serves as the structured `answer`.
   */
  fullPrompt(): string
}

export const AGENT_OUTCOMES = [
  'success',
  'error',
  'timeout',
  'stopped',
  'limit',
  'not-installed',
  'not-signed-in',
  'not-permitted',
] as const

export type AgentOutcome = (typeof AGENT_OUTCOMES)[number]

/** What one request used: not the earlier parts of a resumed conversation. */
export interface AgentUsage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
  costUsd: number
  /** `false` if the agent did not say what it cost. `costUsd` is then 0, or only a part of the cost. */
  costKnown?: boolean
  turns: number
  durationMs: number
}

export interface AgentResult {
  outcome: AgentOutcome
  /** The agent's last message. */
  text: string
  /** The structured answer, when a schema was given and the agent met it. */
  answer?: unknown
  /** What went wrong, for any outcome but `success`. */
  error?: string
  /** The error is that the run reached `maxTurns` or `defaultMaxTurns`. */
  reachedMaxTurns?: boolean
  /** The error is that the run reached one of the request's `limits`. */
  reachedLimit?: boolean
  /** When a usage limit lifts, as an ISO time. */
  resetsAt?: string
  /** What the user can do about the error, where the usual advice for the outcome does not fit. */
  advice?: string
  /** Set by an agent that loads the skill in `skills.plugin` as its host does: whether that worked. */
  loading?: 'native' | 'failed'
  /** What of the user's own set-up the agent had, such as `~/.claude/CLAUDE.md` or `MCP server github`. */
  userSetup?: string[]
  /** What may have affected the run. Each completes the words "The run". */
  notes?: string[]
  usage: AgentUsage
  conversationId: string
  model?: string
  /** The skills that the agent could choose from. */
  skills: string[]
  /** `false` if an agent other than the default one gave no `skills`. An eval then gives no effect. */
  skillsKnown?: boolean
  /** Set if the model was not shown the description of a skill in `skills.install`: a sentence with the remedy. */
  descriptionHidden?: string
  denials: { tool: string; input: unknown }[]
  fallbacks: { from: string; to: string }[]
  transcript: AgentEvent[]
  /** No model was called: it comes from a recording, and reports say so. */
  replayed?: boolean
}

/** What a `claudeInvoke` handler returns. The runner fills in whatever is left out. */
export type AgentResponse = Pick<AgentResult, 'outcome'> &
  Partial<Omit<AgentResult, 'usage'>> & { usage?: Partial<AgentUsage> }

/** The argument of `ctx.runAgent`. */
export type AgentOptions = Pick<AgentRequest, 'purpose' | 'prompt'> &
  Partial<AgentRequest> & {
    /** `false` leaves the result's transcript empty, so that a run of any length takes the same memory. */
    keepTranscript?: boolean
  }
