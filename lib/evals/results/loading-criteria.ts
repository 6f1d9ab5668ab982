// Many suites have criteria such as "the skill is triggered". No baseline can pass one, so it would show any skill to help.

import type { Criterion } from '../../../hooks/eval.ts'
import type { Arm, ScenarioResult } from '../../../hooks/results-schema.ts'
import { type Scores, sum } from '../../runs/statistics.ts'
import { scoresOf, verdictOf } from './runs.ts'

const LOADS = '(?:trigger|activat|load|invok|read|consult|select)(?:s|e|es|ed|ing)?'
const ACTIVE = new RegExp(`\\b${LOADS} (?:\\S{1,80} ){0,3}(?:skill\\b(?!['’-])|\\S{0,200}SKILL\\.md)`, 'i')
const PASSIVE = new RegExp(`\\bskill (?:is|was|gets) ${LOADS}\\b`, 'i')
const NEGATION = /\b(?:no|not|never|without)\b|n['’]t\b/i

/** A check that only a run which has the skill can pass: on a call that loads it, or on a walk through its chain. */
function asksForLoading({ type, loaded, tool, input_match, min, max }: NonNullable<Criterion['check']>): boolean {
  if (type === 'skill_loaded') return loaded !== false
  if (type === 'chain_path') return true
  const asksForCall = type === 'tool_used' && (min ?? max ?? 1) !== 0
  return asksForCall && (tool === 'Skill' || /SKILL\\*\.md/.test(String(input_match)))
}

/** Whether a criterion asks that the skill itself be loaded or read. Only English wording is recognised. */
export function isAboutLoading({ text, check }: Criterion): boolean {
  if (check) return asksForLoading(check)
  const start = text.slice(0, 300)
  const match = ACTIVE.exec(start) ?? PASSIVE.exec(start)
  return match !== null && !NEGATION.test(start.slice(0, match.index + match[0].length))
}

export const countAboutLoading = (scenarios: ScenarioResult[]) =>
  scenarios.flatMap(({ criteria }) => criteria).filter(({ about_loading }) => about_loading).length

/** An arm's scores on the criteria that a baseline could pass too. A scenario that has none gets no scores. */
export function scoresOnMerit(scenarios: ScenarioResult[], arm: Arm): Scores {
  return scenarios.flatMap((scenario) => {
    const others = scenario.criteria.filter(({ about_loading }) => !about_loading)
    if (others.length === scenario.criteria.length) return scoresOf([scenario], arm)
    const weigh = (some: typeof others) => sum(some.map(({ weight = 1 }) => weight))
    const runs = weigh(others) > 0 ? scenario.runs.filter((run) => run.arm === arm && run.status === 'graded') : []
    return [runs.map((run) => weigh(others.filter(({ id }) => verdictOf(run, id)?.passed)) / weigh(others))]
  })
}
