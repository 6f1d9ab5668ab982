import type { AsyncSeriesHook } from 'tapable'
import type { AgentDefinition, AgentDescriptor, AgentOptions, AgentResult } from './agent.ts'
import type { Config } from './config.ts'
import type { HookName, HookPayload, HookResult } from './inventory.ts'
import type { ExecOptions, ExecResult, RunningProcess, SpawnOptions } from './process.ts'

/** Everything goes to stderr, so that stdout stays the command's answer. */
export interface Log {
  /** Shown only with `--verbose`. */
  debug(message: string): void
  info(message: string): void
  warn(message: string): void
  /** A line that the next one replaces. Shown only on a terminal. */
  progress(message: string): void
}

export type Environment = Record<string, string | undefined>

/** The secrets that a command knows of. Pass anything that is written to be shared through it. */
export interface Secrets {
  /** Adds the secrets of the credential files under a folder, such as `.env`, and of an environment. */
  learn(from: { dir?: string; env?: Record<string, unknown> }): void
  /** A copy of a text or of JSON data, with `[masked-secret]` for each known value and for what looks like a key. */
  mask<T>(value: T): T
  /**
   * A file as it may be shared: the very same `content` if it holds no secret, and else a masked copy.
   * `undefined` for a credential file, or a binary file with a secret in it.
   */
  maskFile(path: string, content: Uint8Array): Uint8Array | undefined
}

/** The second argument of every handler. */
export interface HookContext {
  /** The project's root folder. */
  root: string
  /** The script that is running, such as `skill-writer`. */
  script: string
  /** The shell words that start that script on this machine. Commands in a `next` object begin with them. */
  launcher: string
  command: string
  config: Config
  /** The environment that the command was started with. */
  env: Environment
  /** Fires when the command is interrupted. */
  signal: AbortSignal
  log: Log
  /** The agent that answers a request which names no other. */
  agent: AgentDescriptor
  /** Calls a model through `promptBuild`, `claudePrepare` and `claudeInvoke`. */
  runAgent(options: AgentOptions): Promise<AgentResult>
  /** Runs a bash command line through `processPrepare`. An interrupt ends it, with all that it started. */
  exec(commandLine: string, options?: ExecOptions): Promise<ExecResult>
  /** Starts a program through `processPrepare`, to talk to it line by line, as with an agent's CLI. */
  spawn(options: SpawnOptions): Promise<RunningProcess>
  /** Copies a file or folder to `name` in a worktree. No link that the worktree holds can take the copy out of it. */
  copyInto(worktree: string, name: string, source: string): Promise<void>
  /** Starts with the secrets of the environment, the config and the project's credential files. */
  secrets(): Promise<Secrets>
}

export type Handler<Name extends HookName> = (
  payload: HookPayload<Name>,
  ctx: HookContext,
) => HookResult<Name> | void | Promise<HookResult<Name> | void>

/** A tapable hook on which `tap` and `tapPromise` both take a sync or an async handler. */
export interface Hook<Name extends HookName>
  extends Pick<AsyncSeriesHook<[HookPayload<Name>, HookContext]>, 'intercept'> {
  tap(name: string | { name: string }, handler: Handler<Name>): void
  tapPromise(name: string | { name: string }, handler: Handler<Name>): void
}

export type Hooks = { readonly [Name in HookName]: Hook<Name> }

export interface Plugin {
  /** Unique among the plugins. Errors name it. */
  name: string
  /**
   * Set by a plugin whose `worktreeCreate` checks out `ref` with git. It then needs a repository with a commit,
   * sees to it that git in the worktree works on no other files, and in `worktreeRemove` removes only what it can
   * prove is its own, since it is also asked about scopes whose records are lost.
   */
  usesGit?: boolean
  /**
   * The fields of a request that this plugin's `claudeInvoke` honours, or leaves to the next plugin. A command refuses
   * a flag that needs one which is not listed.
   */
  supports?: ('agentCli' | 'sandbox' | 'cleanRoom' | 'limits' | 'mocks')[]
  /** The agent that it adds. Its `claudeInvoke` and `doctorCheck` handlers are then called for that agent alone. */
  agent?: AgentDefinition
  apply(hooks: Hooks): void | Promise<void>
}

export const definePlugin = (plugin: Plugin): Plugin => plugin
