// What an agent's folder supplies, so that `conversation.ts` can drive its CLI.

import type { AgentDefinition, AgentRequest, SkillToLoad } from '../../../hooks/agent.ts'
import type { DoctorCheck } from '../../../hooks/inventory.ts'
import type { Environment } from '../../../hooks/plugin.ts'
import type { ExecResult, ProcessExit } from '../../../hooks/process.ts'
import type { Ending } from './endings.ts'
import type { Fields } from './fields.ts'
import type { Grant } from './grant.ts'
import type { Tally } from './tally.ts'

/** The user's environment, and the home folder that it names. */
export interface User {
  env: Environment
  home: string
}

/** All that is settled of a conversation before the agent's own ways come in. */
export interface Room {
  agent: AgentDefinition
  request: AgentRequest
  user: User
  /** The agent's CLI, as the config names it. */
  bin: string
  /** The conversation's own folder. */
  dir: string
  /** It has nothing of the user's set-up but the sign-in and the model. */
  isBare: boolean
  grant: Grant
  /** The skills under test that are to be installed. */
  offered: SkillToLoad[]
  /** Those, and the other skills of their plugin. */
  installed: SkillToLoad[]
  /** Those of `offered` that are to be invoked as a user would. */
  invoked: SkillToLoad[]
  /** The names under which no other copy may be on offer. */
  hidden: string[]
  /** The folders outside the workspace that it may read. */
  readDirs: string[]
  /** Runs one of the CLI's own commands in the workspace. */
  ask(args: string[], env: Environment): Promise<ExecResult>
}

/** Reads what the CLI tells of a conversation into the tally. */
export interface Reader {
  onLine(line: Fields): void
  /** Looks at the CLI's files. It is called now and then, and once more after the CLI has ended. */
  poll?(): void
  /** Called once the CLI has ended, for one turn of the user's. */
  finish?(exit: ProcessExit): void | Promise<void>
}

/** A CLI that is ready to be started, once for each turn of the user's. */
export interface Setup {
  env: Environment
  /** `resumed` is the id of the conversation, after its first turn. The prompt goes to stdin. */
  argsFor(resumed: string | undefined): string[]
  /** The words by which a user invokes an installed skill. Without this, its text is put before the prompt. */
  mention?(skill: SkillToLoad): string
  /** What to send so that the model gets a message as it is, if that is not the message itself. */
  quote?(message: string): string
  /** Each of the user's sign-in files, with the mirror's link to it. */
  signInFiles: [original: string, link: string][]
  /** What the CLI may leave outside its mirror. Whatever of it was not there before is removed. */
  litter?: string[]
  /** The CLI cuts a longer message without a word. */
  maxPromptBytes?: number
  createReader(tally: Tally): Reader | Promise<Reader>
}

export interface Adapter {
  /** The version that the tests hold it to. */
  triedVersion: string
  /** Builds the mirror of the user's settings. It gives an ending in place of a set-up if the run must not start. */
  prepare(room: Room): Setup | Ending | Promise<Setup | Ending>
  /** The user's files, folders and servers that shape a run which is not bare. */
  listSetup(user: User): { paths: string[]; servers: string[] }
  /** The user's files of settings, whether or not they exist. Not those that the CLI rewrites by itself. */
  listSettings(user: User): string[]
  /** Goes by the settings and the environment, and calls nothing. */
  checkSignIn(user: User): Pick<DoctorCheck, 'status' | 'message'>
}
