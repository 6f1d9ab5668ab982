// What the terminal and a suite's reports say alike.

import type { Arm, Summary } from '../../hooks/results-schema.ts'
import type { SuiteEval, SuiteResults, SuiteSkill } from '../../hooks/suite-schema.ts'
import { describeCost } from '../core/agent/usage.ts'
import { unique } from '../core/lists.ts'
import { plural } from '../core/text/text.ts'
import { percent } from '../runs/statistics.ts'
import type { Column } from './input.ts'

export const describeColumn = ({ agent, model }: Column) => (model === null ? agent : `${agent}, ${model}`)

const WORST_FIRST: SuiteSkill['status'][] = ['failed', 'unfinished', 'passed', 'no-scenarios', 'left-out', 'unchanged']

const worstFirst = (skills: SuiteSkill[]) =>
  skills.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))

export const isFailing = ({ status }: SuiteSkill) => status === 'failed' || status === 'unfinished'

export const EVAL_COLUMNS = ['Skill', 'Agent', 'Verdict', 'With it', 'Old version', 'Without', 'Reused']

function rateText(summary: Summary | null, arm: Arm): string {
  const rate = summary?.arms.find((one) => one.arm === arm)?.pass_rate ?? null
  return rate === null ? '' : percent(rate, summary?.threshold)
}

function verdictText({ status, summary }: SuiteEval): string {
  if (status === 'error') return 'Error'
  if (status === 'unfinished') return 'Not finished'
  return status === 'failed' && summary?.verdict === 'Ready' ? 'Not shown to help' : (summary?.verdict ?? 'No verdict')
}

/** A row for each eval, under `EVAL_COLUMNS`. */
export const evalRows = (skills: SuiteSkill[]) =>
  worstFirst(skills).flatMap(({ place, evals }) =>
    evals.map((one) => [
      place,
      describeColumn(one),
      verdictText(one),
      ...(['skill', 'previous', 'baseline'] as const).map((arm) => rateText(one.summary, arm)),
      one.reused > 0 ? `${one.reused} of ${one.runs}` : '',
    ]),
  )

/** What is left out of an eval that passes must not be lost in a table of verdicts. */
export function listNotes({ notes, skills }: SuiteResults): string[] {
  const ofSkills = skills.flatMap((skill) => {
    const skipped = new Set(skill.evals.flatMap(({ summary }) => summary?.skipped ?? [])).size
    const left = skipped > 0 ? [`${plural(skipped, 'part')} of its scenarios did not run. The report names each.`] : []
    const reviewers = unique(skill.evals.flatMap(({ summary }) => summary?.review?.reviewers ?? []))
    const reviewed = reviewers.length > 0 ? [`Its result includes the verdicts of ${reviewers.join(', ')}.`] : []
    return [...skill.notes, ...left, ...reviewed].map((note) => `${skill.place}: ${note}`)
  })
  return [...notes, ...ofSkills]
}

export const listUntested = ({ skills }: SuiteResults) =>
  skills.filter(({ status }) => status === 'no-scenarios').map(({ place }) => place)

export function describeSpending(results: SuiteResults): string {
  const reused = results.reused > 0 ? `, ${results.reused} of them reused from earlier evals` : ''
  return results.runs === 0 ? '' : `${plural(results.runs, 'run')}${reused}. Cost: ${describeCost(results)}.`
}
