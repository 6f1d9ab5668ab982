import type { Criterion } from '../../../hooks/eval.ts'
import { UserError } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import type { Scenario, Task } from '../plan-schema.ts'

const MAX_FILE_MEGABYTES = 5

export type DraftCriterion = Pick<Criterion, 'text'> & Partial<Omit<Criterion, 'id'>>

/** What a reader of any format gives. */
export interface Draft
  extends Pick<Scenario, 'id' | 'source'>,
    Partial<Pick<Scenario, 'name' | 'type' | 'notes' | 'runs'>> {
  task: Partial<Task>
  criteria: DraftCriterion[]
}

export interface ReadOptions {
  skillDir: string
  /** Told of whatever is left out, or may be misread. */
  warn(message: string): void
}

export const badScenario = (file: string, fault: string, hint: string) =>
  new UserError('scenario.invalid', `${file}: ${fault}`, { hint })

export function readSuiteFile(file: string): string {
  if ((statOf(file)?.size ?? 0) > MAX_FILE_MEGABYTES * 2 ** 20) {
    throw badScenario(
      file,
      `it is larger than ${MAX_FILE_MEGABYTES} MB`,
      'Give bulky material to the run as an input file.',
    )
  }
  return withUnixLineEnds(readTextFile(file))
}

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

export function completeScenario({
  id,
  source,
  name,
  type = '',
  notes = '',
  runs = null,
  task,
  criteria,
}: Draft): Scenario {
  if (!task.prompt?.trim())
    throw badScenario(source, `scenario "${id}" has no task prompt`, 'Write what the user would type.')
  if (criteria.length === 0) {
    throw badScenario(
      source,
      `scenario "${id}" has no criteria, so it could never pass or fail`,
      'List what must be true of a good run.',
    )
  }
  const numbered = criteria.map((draft, at) => ({ id: String(at + 1), type: '', weight: 1, ...draft }))
  return { id, name: name || id, type, source, notes, runs, task: { ...NO_TASK, ...task }, criteria: numbered }
}
