// A round and its results as they come from a queue, where they are checked before they are used.

import { armShape } from '../../../hooks/results-schema.ts'
import { count, flag, having, listOf, orNull, shape, text } from '../../../hooks/shapes.ts'
import { jobFields, jobOptions, treeShape } from '../../runs/queue/message-schema.ts'
import {
  answerShape,
  criterion,
  gradeSchema,
  plannedRun,
  runSchema,
  scenarioExtras,
  scenarioHead,
  task,
} from '../plan-schema.ts'

const withoutId = ({ $id: _, ...schema }: { $id: string }) => schema

const { id } = plannedRun.properties

const skill = shape({
  name: text,
  tree: orNull(treeShape),
  plugin: orNull(shape({ root: text, skill_path: text, tree: treeShape })),
})

const sentTask = { ...task, required: task.required.filter((key) => key !== 'inputs' && key !== 'setup_script') }

const scenario = having(
  {
    ...scenarioHead,
    task: sentTask,
    criteria: listOf(criterion),
    inputs: listOf(shape({ to: text, tree: treeShape })),
    setupScript: orNull(treeShape),
    inputsHash: text,
  },
  scenarioExtras,
)

export const roundSchema = {
  $id: 'internal/eval-round.json',
  ...having(
    {
      ...jobFields,
      skill: shape({
        name: text,
        names: listOf(text),
        isPartial: flag,
        byArm: shape({ skill, previous: skill, baseline: skill }),
      }),
      scenario,
      answers: listOf(answerShape),
      refs: listOf(text),
      grading: count,
      tasks: listOf(shape({ label: text, id, arm: armShape, number: count, stored: orNull(treeShape) })),
    },
    jobOptions,
  ),
}

export const roundResultSchema = {
  $id: 'internal/eval-round-result.json',
  oneOf: [
    shape({ type: { const: 'answer' }, answer: answerShape }),
    shape({ type: { const: 'files' }, id, tree: treeShape }),
    shape({ type: { const: 'run' }, id, run: withoutId(runSchema) }),
    shape({ type: { const: 'grade' }, id, grade: withoutId(gradeSchema) }),
  ],
}
