// The keys that people use in an evals.json. One that is neither read nor listed here as a label is named as skipped.

export const CASE_LISTS = ['evals', 'cases', 'test_cases', 'tests', 'scenarios']
export const PROMPTS = ['prompt', 'query', 'question', 'task']
export const CRITERIA = ['expectations', 'assertions', 'expected_behavior', 'expected_behaviors', 'expected_behaviour']

const anyOf = (keys: string) => new RegExp(`^(?:[_$].*|//.*|${keys.trim().split(/\s+/).join('|')})$`, 's')

const LABELS = `id name title description comment comments tags labels category categories priority severity difficulty
  metadata author source reason rationale why`

/** Keys that say something about a file, a case or an assertion, and change neither a run nor its grade. */
export const FILE_LABELS = anyOf(`${LABELS} skill skill_name version schema_version license created updated note notes`)
export const CASE_LABELS = anyOf(`${LABELS} eval_id eval_name type kind skill skill_name`)
export const ASSERTION_LABELS = anyOf(`${LABELS} text assertion type kind label message note notes passed evidence`)

/** Text beside the list of cases describes the file, unless it is under such a key. */
export const FOR_ALL_CASES = /set_?up|prompt|model|context|instruction|persona|rubric|criteri|expect|grad|file/i
