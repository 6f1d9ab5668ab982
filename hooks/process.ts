/** Why a process is being started. An open set: handle a value that you do not know. */
export type ProcessPurpose =
  /** An agent's CLI, for a conversation. */
  | 'agent'
  /** A scenario's `command` check. */
  | 'check'
  /** The `check` of a chain's step. */
  | 'gate'
  /** A command that readies a worktree for the agent. */
  | 'setup'
  /** git, making a worktree or a clone. It needs the user's repository. */
  | 'checkout'
  /** The test of a sandbox's walls. Confine it as you would the others. */
  | 'probe'
  /** Any other `exec` or `spawn`. */
  | 'exec'
  | (string & {})

/** The model's API, for an agent in a sandbox. A relay outside adds the credentials, so the agent never holds them. */
export interface ModelEndpoint {
  url: string
  /** The variable that tells the agent where the relay is. */
  urlVariable: string
  /** What the relay sets on each request. */
  headers: Record<string, string>
  /** Variables whose made-up values let the agent take itself for signed in. */
  standIns: Record<string, string>
}

/** Asks for a process to be confined. */
export interface SandboxRequest {
  endpoint?: ModelEndpoint
  /** Fires when the process has ended, or will not start. */
  ended: AbortSignal
}

/** A process that is about to start. The lists of paths are enforced only by a plugin that confines it. */
export interface ProcessRequest {
  purpose: ProcessPurpose
  bin: string
  args: string[]
  cwd: string
  /** The whole environment. The variables by which we find the process again are put back after the hook. */
  env: Record<string, string>
  /** Files and folders that it needs to read, besides those that it may write to. */
  allowRead: string[]
  allowWrite: string[]
  /** Files and folders that it should not see. */
  hide: string[]
  /** Present under `--sandbox`. A handler must leave it in its result. */
  sandbox?: SandboxRequest
}

/** `purpose` defaults to `exec`, `cwd` to the project's root, and `allowWrite` to `cwd`. */
export interface ProcessOptions
  extends Partial<Pick<ProcessRequest, 'purpose' | 'cwd' | 'allowRead' | 'allowWrite' | 'hide'>> {
  /** Added to the inherited environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>
}

export interface ExecOptions extends ProcessOptions {
  /** After this long the command is ended, and `exec` rejects. */
  timeoutSeconds?: number
}

export interface ExecResult {
  exitCode: number
  stdout: string
  stderr: string
}

export interface SpawnOptions extends ProcessOptions {
  bin: string
  args: string[]
  /** Gets each line that the program prints. If this throws, the program is stopped and `exit` rejects. */
  onLine(line: string): void
  /** All that the program prints is appended to this file. */
  logFile?: string
  /** Told of a line that is too long to be read. Default: a warning. */
  onLongLine?(): void
  /** For a program in a sandbox: the model's API, which it may reach. */
  endpoint?: ModelEndpoint
  /** Stops the program. Default: the command's own signal. */
  signal?: AbortSignal
}

export interface ProcessExit {
  /** The exit code, or the name of the signal that ended it. */
  status: number | string
  /** The end of what it wrote to stderr. */
  stderr: string
  /** Why it could not be started, if it could not. */
  startError?: string
}

export interface RunningProcess {
  write(text: string): void
  endInput(): void
  /** Interrupts the program, then ends it and all that it started. With `error`, `exit` then rejects with it. */
  stop(error?: unknown): void
  exit: Promise<ProcessExit>
}
