// The seam between a command, which plans and stores, and whatever runs the agents. Only JSON crosses it: jobs one way,
// and messages the other.

import type { Subject } from '../../hooks/agent.ts'
import type { Agents, Conditions } from '../../hooks/results-schema.ts'
import type { Context } from '../core/context.ts'
import type { Need } from '../core/next.ts'
import type { ContentStore, Tree } from './content.ts'
import type { Cost } from './cost.ts'

/** What every job of one command has. */
export interface JobSettings {
  /** The commit that each workspace starts from. */
  commit: string
  /** The committed files that no agent may see, relative to the repository. */
  hiddenPaths: string[]
  /** The names of the skill, which is taken out of every workspace, and its folders in the repository. */
  skillNames: string[]
  skillPlaces: string[]
  conditions: Conditions
  agents: Agents
  permissionMode: string | null
  allowedTools: string[]
  /** For a model call that sets no limit of its own. */
  timeoutSeconds: number
  /** Each run is to say what machine made it, since it may be reused, or be compared with another machine's. */
  recordsMachine?: boolean
}

/** Work for one worker. Its tasks may run side by side and share state; two jobs share none. */
export interface Job extends JobSettings {
  /** What the hooks are told that its model calls are for. */
  about: Subject
  tasks: { label: string }[]
}

export type Message<Result> =
  /** `at` is the task's place in its job. */
  | { type: 'started' | 'finished' | 'cut-short'; label: string; at: number }
  /** `isWhole` says that the call ended by itself, and so had the chance to say what it used. */
  | { type: 'spent'; cost: Cost; tokens: number; isWhole: boolean }
  | { type: 'halted'; need: Need; resetsAt?: string }
  | { type: 'result'; result: Result }

/** What a machine that runs jobs has. */
export interface Machine {
  content: ContentStore
  /** A checkout that has the job's commit. */
  repo: string
  /** What is used where it lies, such as installed packages, by name. Another machine may lack any of these. */
  localPaths: Record<string, string>
  /** What a sandbox must hide besides the checkout and the home folder: the skill, its tests and the stored runs. */
  privatePaths: string[]
  /** A folder for what all the workspaces have in common. */
  cacheDir: string
}

/** What a job's code is given. */
export interface Worker<Result> extends Machine {
  /** Resolves once the result is stored. */
  send(result: Result): Promise<void>
  /** A context whose model calls count against the budget, and throw `Halted` once one has met a limit. */
  metered(ctx: Context, onCost?: (cost: Cost) => void): Context
}

/** The code for one kind of job. */
export interface JobType<OwnJob extends Job, Result> {
  name: string
  /** Sets up what a job's tasks share, and gives the function that runs one of them. */
  open(job: OwnJob, worker: Worker<Result>, ctx: Context): (task: OwnJob['tasks'][number]) => Promise<void>
}

/** What the worker that made a run adds to its record. */
export interface WorkerFacts {
  worker: string
  sandbox: boolean
  /** What the run lacked there, in words that follow "A run". */
  notes: string[]
}

/** What a queue must know of a kind of job, to send it to another machine and to check what arrives. */
export interface Shipping<OwnJob extends Job, Result> {
  jobSchema: { $id: string }
  resultSchema: { $id: string }
  /** Every tree in a job. A file's name for the user is `root` and its path. `isMasked` ones need no search for secrets. */
  treesOf(job: OwnJob): { root: string; tree: Tree; isMasked?: boolean }[]
  treesIn(result: Result): Tree[]
  /** The user's own words in a job, the file that they are from, and the variables that it sets. */
  textOf(job: OwnJob): { source: string; text: unknown; env: Record<string, string> }
  needsRepository(job: OwnJob): boolean
  /** The names in `localPaths` of the scripts that it runs, which may use the files beside them. */
  scriptsOf(job: OwnJob): string[]
  /** The paths, besides those in its trees, that are joined to a folder and must stay in it. */
  pathsOf(job: OwnJob): string[]
  pathsIn(result: Result): string[]
  isResultOf(result: Result, job: OwnJob): boolean
  addFacts(result: Result, facts: WorkerFacts): Result
}

/** A kind of job that can go through a queue. */
export interface SentJobType<OwnJob extends Job, Result> extends JobType<OwnJob, Result> {
  shipping: Shipping<OwnJob, Result>
}

/** The command's side. */
export interface Supervisor<Result, OwnJob extends Job = Job> {
  /** Asked before each task. */
  mayStart(): boolean | Promise<boolean>
  receive(message: Message<Result>): Promise<void>
  /** A job that a worker left unfinished, as it stands after the results so far. It may have fewer tasks. */
  refresh?(job: OwnJob): Promise<OwnJob>
}

export interface Executor {
  content: ContentStore
  /** Settles when no task is running any more. It rejects with the first error of a task, after which none starts,
   * or with `Unmet` if there is nobody to do the work. */
  run<OwnJob extends Job, Result>(
    type: JobType<OwnJob, Result>,
    jobs: OwnJob[],
    supervisor: Supervisor<Result, OwnJob>,
  ): Promise<void>
  /** Passes on what workers finished for an earlier command that was cut off. Throws `Unmet` if it cannot reach them. */
  collect?<OwnJob extends Job, Result>(
    type: JobType<OwnJob, Result>,
    supervisor: Supervisor<Result, OwnJob>,
  ): Promise<void>
  close(): void
}

/** What the command's own machine has for one experiment. */
export interface Origin extends Pick<Machine, 'repo' | 'localPaths' | 'privatePaths'> {
  /** The run's folder. */
  dir?: string
}

/** All the workers of one command. The executors of its experiments share them. */
export interface Pool {
  /** How many experiments should be under way at once to keep the workers busy. */
  width: number
  open(origin: Origin): Executor
  close(): Promise<void>
}

/** Unwinds a task that could not go on through no fault of its own. It stays pending. */
export class Halted extends Error {}

/** Whether an error is a `Halted`, or a plugin's report of one. */
export const isHalt = (error: unknown): boolean =>
  error instanceof Halted || (error instanceof Error && isHalt(error.cause))
