import type { Criterion } from '../../../hooks/eval.ts'
import { UserError } from '../../core/errors.ts'
import type { Scenario, Task } from '../plan-schema.ts'

export type DraftCriterion = Pick<Criterion, 'text'> & Partial<Omit<Criterion, 'id'>>

/** What a reader of any format gives. */
export interface Draft
  extends Pick<Scenario, 'id' | 'source'>,
    Partial<Pick<Scenario, 'name' | 'type' | 'notes' | 'runs' | 'empty_start' | 'skipped' | 'solution'>> {
  task: Partial<Task>
  criteria: DraftCriterion[]
}

export interface ReadOptions {
  skillDir: string
  /** Told of whatever may be misread. */
  warn(message: string): void
  /** Told of a case or a file that is left out whole. A part of a case goes in its draft's `skipped`. */
  skip(what: string, why: string): void
}

export const badScenario = (file: string, fault: string, hint: string) =>
  new UserError('scenario.invalid', `${file}: ${fault}`, { hint })

const NO_TASK: Task = {
  prompt: '',
  persona: '',
  model: null,
  inputs: [],
  setup_script: null,
  env: {},
  system_prompt: null,
  max_turns: null,
  timeout_seconds: null,
}

export function completeScenario(draft: Draft): Scenario {
  const { id, source, name, type = '', notes = '', runs = null, task, criteria } = draft
  const { empty_start, skipped = [], solution } = draft
  const refuse = (fault: string, hint: string) => badScenario(source, `scenario "${id}" ${fault}`, hint)
  if (!task.prompt?.trim()) throw refuse('has no task prompt', 'Write what the user would type.')
  if (criteria.length === 0)
    throw refuse('has no criteria, so it could never pass or fail', 'List what must be true of a good run.')
  const numbered = criteria.map((criterion, at) => ({ id: String(at + 1), type: '', weight: 1, ...criterion }))
  // A skill that is forced on the agent could never pass this check.
  const staysUnloaded = criteria.some(({ check }) => check?.type === 'skill_loaded' && check.loaded === false)
  return {
    id,
    name: name || id,
    type,
    source,
    notes,
    runs,
    ...(empty_start && { empty_start }),
    ...(skipped.length > 0 && { skipped }),
    ...(solution && { solution }),
    task: { ...NO_TASK, ...task, ...(staysUnloaded && { should_load: false }) },
    criteria: numbered,
  }
}
