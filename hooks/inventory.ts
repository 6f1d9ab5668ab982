import type { AgentInvocation, AgentRequest, AgentResponse, AgentResult, Prompt, Purpose } from './agent.ts'
import type { ChainContent, ChainDone, ChainRefusal, ChainValidation } from './chain.ts'
import type { Grading, PersonaAnswer, PersonaQuestion, Reporting, SuiteReporting } from './eval.ts'
import type { Next } from './next-schema.ts'
import type { FormSearch, ImportSearch, RouteSearch } from './page.ts'
import type { FormReading } from './page-schema.ts'
import type { ProcessRequest } from './process.ts'
import type { SkillValidation } from './skill.ts'

export interface Worktree {
  scope: string
  repo: string
  path: string
  branch: string
  /** The commit to start from; `HEAD` where `repo` is not a git repository. */
  ref: string
  /** In `worktreeCreate`, the time limit of the run that the worktree is for, if it has one. */
  timeoutSeconds?: number
  /** What is wanted in place of a worktree that shares the user's repository: one of its own, or an empty folder. */
  kind?: 'private' | 'empty'
  /** In `worktreeCreate`, for a private repository. */
  history?: PrivateHistory
}

/** What a private repository's history must not hold, in any version. */
export interface PrivateHistory {
  /** Files and folders, relative to the repository. */
  hiddenPaths: string[]
  /** Skills, wherever they are or were. */
  hiddenSkills: string[]
  /** A folder for what the runs of one command have in common. It outlasts them, and they may read it. */
  cacheDir: string
}

export interface DoctorCheck {
  name: string
  status: 'ok' | 'warning' | 'error'
  message: string
  /** How to fix it. */
  hint?: string
}

/** What `--json` prints. */
export interface CommandResult {
  ok: boolean
  command: string
  next?: Next
  error?: { code: string; message: string; hint: string }
  [field: string]: unknown
}

/** Every hook: what its handlers get, and what they may return. */
export interface HookTypes {
  worktreeCreate: { payload: Worktree; result: boolean }
  worktreeReady: { payload: Worktree & { purpose: Purpose }; result: unknown }
  worktreeRemove: { payload: Worktree; result: boolean }
  promptBuild: { payload: Prompt; result: Prompt }
  claudePrepare: { payload: AgentRequest; result: AgentRequest }
  claudeInvoke: { payload: AgentInvocation; result: AgentResponse }
  claudeResult: { payload: { request: AgentRequest; result: AgentResult }; result: unknown }
  processPrepare: { payload: ProcessRequest; result: ProcessRequest }
  nextEmit: { payload: Next; result: Next }
  skillValidate: { payload: SkillValidation; result: unknown }
  chainValidate: { payload: ChainValidation; result: unknown }
  chainContent: { payload: ChainContent; result: ChainContent }
  chainDone: { payload: ChainDone; result: ChainRefusal }
  personaReply: { payload: PersonaQuestion; result: PersonaAnswer }
  evalGrade: { payload: Grading; result: unknown }
  evalReport: { payload: Reporting; result: unknown }
  suiteReport: { payload: SuiteReporting; result: unknown }
  routeFind: { payload: RouteSearch; result: unknown }
  formRead: { payload: FormSearch; result: FormReading }
  importFind: { payload: ImportSearch; result: unknown }
  doctorCheck: { payload: { report(check: DoctorCheck): void }; result: unknown }
  commandEnd: { payload: CommandResult & { exit_code: number }; result: unknown }
}

export type HookName = keyof HookTypes
export type HookPayload<Name extends HookName> = HookTypes[Name]['payload']
export type HookResult<Name extends HookName> = HookTypes[Name]['result']

/** bail: the first answer wins. waterfall: each handler gets the last one's result. series: all are told. */
export const HOOK_KINDS = {
  worktreeCreate: 'bail',
  worktreeReady: 'series',
  worktreeRemove: 'bail',
  promptBuild: 'waterfall',
  claudePrepare: 'waterfall',
  claudeInvoke: 'bail',
  claudeResult: 'series',
  processPrepare: 'waterfall',
  nextEmit: 'waterfall',
  skillValidate: 'series',
  chainValidate: 'series',
  chainContent: 'waterfall',
  chainDone: 'bail',
  personaReply: 'bail',
  evalGrade: 'series',
  evalReport: 'series',
  suiteReport: 'series',
  routeFind: 'series',
  formRead: 'bail',
  importFind: 'series',
  doctorCheck: 'series',
  commandEnd: 'series',
} as const satisfies Record<HookName, 'bail' | 'waterfall' | 'series'>
