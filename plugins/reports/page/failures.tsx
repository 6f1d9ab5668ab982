import type { CriterionResult, EvalResults, ScenarioResult } from '../../../hooks/results-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { excerpt, plural } from '../../../lib/core/text/text.ts'
import { passesOf, verdictOf } from '../../../lib/evals/results/runs.ts'
import { diagnosisOf, evidenceText } from '../../../lib/evals/results/wording.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import { withoutCodes } from '../terminal-codes.ts'
import { Badge, Card, Link, limited, type Tone } from './parts.tsx'
import type { Place } from './place.ts'
import { type Failure, failuresOf, shareOf, weightOf } from './ranking.ts'
import { Words } from './text.tsx'

const DIAGNOSIS_TONES: Record<string, Tone> = {
  clear: 'fail',
  'may-harm': 'fail',
  possible: 'warn',
  unrealistic: 'warn',
  'adds-value': 'pass',
}

export const Diagnosis = ({ criterion }: { criterion: CriterionResult }) => (
  <span
    class={`diagnosis ${DIAGNOSIS_TONES[criterion.regression ?? criterion.diagnosis] ?? 'none'}`}
    title={diagnosisOf(criterion).meaning}
  >
    {diagnosisOf(criterion).label}
  </span>
)

/** Empty where all of a scenario's criteria weigh the same. */
export function weightText(criterion: CriterionResult, scenario: ScenarioResult): string {
  if (scenario.criteria.every((other) => weightOf(other) === weightOf(criterion))) return ''
  return `weight ${weightOf(criterion)}, ${percent(shareOf(criterion, scenario))} of the score`
}

export const placeOf = (evalId: string, { criterion, runs }: Failure): Place => ({
  eval: evalId,
  run: runs[0].id,
  criterion: criterion?.id,
})

function FailureRow({ evalId, failure }: { evalId: string; failure: Failure }) {
  const { scenario, criterion, runs } = failure
  const verdict = criterion && verdictOf(runs[0], criterion.id)
  const total = criterion ? passesOf(scenario.runs, 'skill', criterion.id).length : scenario.runs.length
  const statuses = unique(runs.map(({ status }) => status)).join(', ')
  const isAlarming = criterion && (criterion.regression || criterion.diagnosis === 'may-harm')
  return (
    <li>
      <Badge tone={criterion ? 'fail' : 'warn'}>
        {runs.length} of {total} {criterion ? 'failed' : 'not graded'}
      </Badge>
      <div>
        <Link to={placeOf(evalId, failure)}>
          {criterion && `${criterion.id}. `}
          <Words>
            {criterion ? excerpt(criterion.text, 200) : `${plural(runs.length, 'run')} in no rate (${statuses})`}
          </Words>
        </Link>{' '}
        {isAlarming && <Diagnosis criterion={criterion} />}
        <div class="facts">
          <span>
            <Words>{scenario.name}</Words>
          </span>
          {scenario.id !== scenario.name && (
            <span>
              <Words>{scenario.id}</Words>
            </span>
          )}
          {criterion && weightText(criterion, scenario) && <span>{weightText(criterion, scenario)}</span>}
        </div>
        <div class="why">
          <Words>{excerpt(withoutCodes(verdict ? evidenceText(verdict) : runs[0].detail), 160)}</Words>
        </div>
      </div>
    </li>
  )
}

export function Failures({ results }: { results: EvalResults }) {
  const failures = failuresOf(results)
  const [shown, more] = limited('failures', failures, 5)
  return (
    <Card title={failures.length > 0 ? `Failures, worst first (${failures.length})` : 'Failures'}>
      {failures.length === 0 && <p>Every run with the skill passed every criterion that was graded.</p>}
      <ol class="failures">
        {shown.map((failure, at) => (
          <FailureRow key={at} evalId={results.run_id} failure={failure} />
        ))}
      </ol>
      {more}
    </Card>
  )
}
