import type { FromSchema } from 'json-schema-to-ts'
import type { AgentPause, ToolAction } from './agent.ts'
import type { ArmResult, EvalResults, Phase, Summary, Verdict } from './results-schema.ts'
import type { usageShape } from './shapes.ts'
import type { SuiteResults } from './suite-schema.ts'

export interface Criterion {
  id: string
  text: string
  /** Such as `Process`, `Outcome` or `Compliance`; may be empty. */
  type: string
  weight: number
  /** A test that needs no model. Its other fields depend on `type`. */
  check?: { type: string; [option: string]: unknown }
}

/** One numbered part of a conversation: a message, or a tool call with its result. */
export interface TranscriptEntry {
  number: number
  kind: 'user' | 'agent' | 'tool'
  /** The message, or the tool's result. */
  text: string
  /** The common name of the tool, such as `Bash`, if it has one. */
  tool?: string
  /** What the agent calls the tool, if that is not `tool`. */
  ownTool?: string
  input?: unknown
  /** What the call does, whatever the agent calls the tool. A run that an earlier release stored lacks it. */
  action?: ToolAction
  /** The file or folder that the call works on. */
  path?: string
  /** The skill that the call loads. */
  skill?: string
  failed?: boolean
  /** Set where the call was refused, and so never ran. */
  denied?: boolean
  /** Set where a subagent said or did it, and not the main agent. */
  subagent?: boolean
}

/** What a finished run left. */
export interface RunRecord {
  transcript: TranscriptEntry[]
  /** The files that differ from when the agent started. */
  files: { path: string; change: 'added' | 'modified' | 'deleted' }[]
  /** Holds a copy of those files, less any over the limits. */
  filesDir: string
}

/** A run to grade. It does not say which arm the run is from. */
export interface Grading extends RunRecord {
  scenario: { id: string; name: string; prompt: string; notes: string }
  /** `names` are all those by which an agent may call it. */
  skill: { name: string; text: string; names?: string[] }
  /** The agent's last message. */
  text: string
  /** The agent's raw output; empty if its provider wrote none. */
  logFile: string
  /** The run's worktree. For a run graded later, one is rebuilt from the saved files. */
  worktree(): Promise<string>
  /** A folder with the modified and deleted files as they were before the run, less any that cannot be known. */
  originals?(): Promise<string>
  /** What the run used. A figure that the agent did not report is 0. */
  usage?: FromSchema<typeof usageShape>
  /** The files in `chains/` and `scripts/` of its own copy of the skill that the run modified or deleted. */
  editedInSkill?: string[]
  /** The criteria that have no verdict yet. */
  pending(): Criterion[]
  /** The first verdict on a criterion stands. With `error`, the run enters no rate. */
  grade(id: string, verdict: (Pick<Verdict, 'passed'> & Partial<Omit<Verdict, 'criterion'>>) | { error: string }): void
  /** Adds what was seen of the skill itself. */
  observe(notes: { phases?: Phase[]; issues?: string[]; ambiguities?: string[] }): void
}

export interface PersonaQuestion extends Pick<AgentPause, 'descriptions' | 'multiSelect' | 'context'> {
  persona: string
  /** What this user asked the agent to do. */
  task: string
  /** `question` came through a tool; `turn` is a message that ends in a question. */
  kind: 'question' | 'turn'
  question: string
  options: string[]
  /** What this user has answered so far, in any run of the scenario. */
  earlier: { question: string; answer: string }[]
}

export type PersonaAnswer = { reply: string } | { done: true }

/** A file that differs between the previous version of the skill and this one. Its secrets are masked. */
export interface SkillChange {
  path: string
  /** `unknown`: it could not be compared, and `note` says why. */
  change: 'added' | 'modified' | 'deleted' | 'unknown'
  /** The hunks of a unified diff. */
  diff: string
  /** Why there is no diff. */
  note: string
  /** Set for a file of the plugin that ships the skill. */
  inPlugin?: boolean
}

/** One eval of a skill. */
export interface TrendPoint extends Pick<EvalResults, 'run_id' | 'created_at' | 'models'> {
  agent: string
  verdict: Summary['verdict']
  threshold: number
  arms: ArmResult[]
  /** People have reviewed some of its verdicts. */
  reviewed: boolean
  /** It had the agent and the models of the eval that is being reported. */
  comparable: boolean
  /** What differs from the last eval before it that had its agent and models, and a verdict. */
  changed: ('skill' | 'scenarios' | 'conditions')[]
}

export interface Trend {
  /** The oldest first, with the eval that is being reported. */
  points: TrendPoint[]
  /** What was left out, and why. */
  notes: string[]
}

/** What a report may read of one eval. */
export interface EvalEvidence {
  results: EvalResults
  /** Read from disk on each call, so that a report need hold only one run at a time. */
  recordOf(runId: string): RunRecord
  /** What a review of a run's verdicts must name: the eval or shard that holds it, and a fingerprint by criterion. */
  originOf(runId: string): { evalId: string; fingerprintOf(criterion: string): string | undefined } | undefined
  /** `null` if the eval has no previous version. */
  skillChanges(): SkillChange[] | null
  trend(): Trend
}

export interface Reporting extends EvalEvidence {
  /** Writes `<timestamp>-<name>` in the reports folder. Content may come in pieces. */
  emit(name: string, content: string | Iterable<string>): void
}

export interface SuiteReporting extends Pick<Reporting, 'emit'> {
  results: SuiteResults
  /** The eval with this `run_id`. Read from disk on each call, so that a report need hold only one at a time. */
  evalOf(runId: string): EvalEvidence
}
