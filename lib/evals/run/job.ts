// What an eval sends to a worker, and what it gets back.

import type { Arm } from '../../../hooks/results-schema.ts'
import type { ContentStore, Tree } from '../../runs/content.ts'
import type { Job, Worker } from '../../runs/executor.ts'
import type { GivenSkill } from '../../runs/workspace.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import type { Answer, PlannedRun, Scenario, StoredGrade, StoredRun, Task } from '../plan-schema.ts'
import type { SimulatedUser } from './simulated-user.ts'

/** One run to make and grade, or only to grade. */
export interface RoundTask extends Omit<PlannedRun, 'scenario'> {
  label: string
  /** The run's folder, if an earlier command left a run that can be graded. */
  stored: Tree | null
}

/** Runs of one scenario, which meet one simulated user. */
export interface Round extends Job {
  skill: { name: string; names: string[]; isPartial: boolean; byArm: Record<Arm, GivenSkill> }
  scenario: Omit<Scenario, 'source' | 'task'> & {
    /** The scenario file's name and its folder's, by which a run that reads it is caught. */
    source: string
    task: Omit<Task, 'inputs' | 'setup_script'>
    inputs: { to: string; tree: Tree }[]
    setupScript: Tree | null
    inputsHash: string
  }
  /** What the simulated user has said so far. */
  answers: Answer[]
  /** The repository's branches and tags when the command started. */
  refs: string[]
  grading: number
  tasks: RoundTask[]
}

/** All of it is masked. `files` replaces the run's folder, and comes before the `run` that it belongs to. */
export type RoundResult =
  | { type: 'answer'; answer: Answer }
  | { type: 'files'; id: string; tree: Tree }
  | { type: 'run'; id: string; run: StoredRun }
  | { type: 'grade'; id: string; grade: StoredGrade }

/** A task at work. */
export interface ActiveRun extends RoundTask {
  round: Round
  worker: Worker<RoundResult>
  user: SimulatedUser
}

/** The name in `localPaths` of a set-up script, which may use the files beside it. */
export const setupScriptKey = (scenario: string) => `setup:${scenario}`

export const purposeOf = (arm: Arm) => (arm === 'baseline' ? 'baseline' : 'runner')

/** The text of a skill's SKILL.md, which is always kept as UTF-8; empty for the baseline. */
export async function readSkillCopy({ tree }: GivenSkill, content: ContentStore): Promise<string> {
  const hash = tree?.files.find(({ path }) => path === SKILL_FILE)?.hash
  return hash === undefined ? '' : String(await content.read(hash))
}
