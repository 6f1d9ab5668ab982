// What a queue must know of a round.

import type { SentJobType, Shipping } from '../../runs/executor.ts'
import { type Round, type RoundResult, setupScriptKey } from './job.ts'
import { roundResultSchema, roundSchema } from './job-schema.ts'
import { evalRound } from './round.ts'

const versionsOf = ({ skill }: Round) => Object.values(skill.byArm)

const shipping: Shipping<Round, RoundResult> = {
  jobSchema: roundSchema,
  resultSchema: roundResultSchema,
  treesOf(round) {
    const { inputs, setupScript, source } = round.scenario
    const skills = versionsOf(round).flatMap(({ tree, plugin }) => [tree ?? [], plugin?.tree ?? []].flat())
    return [
      ...skills.map((tree) => ({ root: '', tree })),
      ...inputs.map(({ to, tree }) => ({ root: to, tree })),
      ...(setupScript ? [{ root: source, tree: setupScript }] : []),
      ...round.tasks.flatMap(({ stored }) => (stored ? [{ root: '', tree: stored, isMasked: true }] : [])),
    ]
  },
  treesIn: (result) => (result.type === 'files' ? [result.tree] : []),
  textOf({ scenario, allowedTools }) {
    const { source, name, task, criteria, notes, solution = {}, skipped = [] } = scenario
    return { source, text: [name, task, criteria, notes, solution, skipped, allowedTools], env: task.env }
  },
  needsRepository: ({ scenario }) => !scenario.empty_start,
  scriptsOf: ({ scenario }) => [setupScriptKey(scenario.id)],
  pathsOf: (round) => [
    ...round.hiddenPaths,
    ...round.skillPlaces,
    round.skill.name,
    ...round.scenario.inputs.map(({ to }) => to),
    ...versionsOf(round).flatMap(({ name, plugin }) => [name, plugin?.skill_path ?? '']),
  ],
  pathsIn(result) {
    if (result.type === 'run') return result.run.files.map(({ path }) => path)
    return result.type === 'grade' ? result.grade.verdicts.flatMap(({ file }) => file ?? []) : []
  },
  isResultOf: (result, { scenario, tasks }) =>
    result.type === 'answer' ? result.answer.scenario === scenario.id : tasks.some(({ id }) => id === result.id),
  addFacts(result, { notes, ...facts }) {
    // A run that only waited for its user's last word has the facts of the worker that made it.
    if (result.type !== 'run' || result.run.worker !== undefined) return result
    return { ...result, run: { ...result.run, ...facts, notes: [...result.run.notes, ...notes] } }
  },
}

export const sentRound: SentJobType<Round, RoundResult> = { ...evalRound, shipping }
