import { excerpt, plural, printable } from '../../core/text/text.ts'
import { type CheckedCriterion, type CheckedScenario, isFault, type SuiteCheck } from './result-schema.ts'

const LABELS: Record<CheckedCriterion['finding'], string> = {
  'cannot-fail': 'CANNOT FAIL',
  'cannot-pass': 'CANNOT PASS',
  error: 'CANNOT RUN',
  unproven: 'unproven',
  sound: 'sound',
  'not-checked': 'not checked',
}

const GUARD_ADVICE =
  'A check that guards what is there already belongs in an `all` with one that needs work, or is written as a `not`.'

function describeScenario({ id, source, faults, criteria }: CheckedScenario): string[] {
  const checks = criteria.filter(({ check }) => check !== null)
  const lines = [
    ...faults.map((fault) => `  FAULT: ${fault}`),
    ...checks.flatMap(({ id: number, text, finding, detail }) => [
      `  ${number}. ${LABELS[finding]}: ${excerpt(text, 100)}`,
      ...(detail ? [`     ${excerpt(detail, 500)}`] : []),
    ]),
  ]
  if (criteria.every(({ on_empty }) => on_empty)) lines.push('  A run that does nothing gets full marks here.')
  return lines.length === 0 ? [] : [`${id} (${source})\n${lines.join('\n')}`]
}

export function describeSuiteCheck({ faults, scenarios, skipped }: SuiteCheck): string {
  const criteria = scenarios.flatMap((scenario) => scenario.criteria)
  const countOf = (finding: string) => criteria.filter((one) => one.finding === finding).length
  const byModel = criteria.filter(({ check }) => check === null).length
  const checks = criteria.length - byModel
  const counts = [
    `${countOf('sound')} sound`,
    `${countOf('unproven')} unproven`,
    `${criteria.filter(isFault).length} at fault`,
    ...(countOf('not-checked') > byModel ? [`${countOf('not-checked') - byModel} not checked`] : []),
  ]
  const summary = [
    `${plural(checks, 'check')} in ${plural(scenarios.length, 'scenario')}${checks > 0 ? `: ${counts.join(', ')}` : ''}.`,
    byModel > 0 && `Not checked: ${byModel} ${byModel === 1 ? 'criterion' : 'criteria'} that a model grades.`,
    countOf('cannot-fail') > 0 && GUARD_ADVICE,
    `${faults > 0 ? `The suite has ${plural(faults, 'fault')}` : 'No fault was found'}. No model was called.`,
  ]
  const leftOut = skipped.length > 0 ? [`Left out of the suite:\n${skipped.map((note) => `  ${note}`).join('\n')}`] : []
  const sections = [...scenarios.flatMap(describeScenario), ...leftOut, summary.filter(Boolean).join('\n')]
  return printable(sections.join('\n\n'))
}
