// An eval's first screen, and its other tabs.

import type { EvalResults, ScenarioResult } from '../../../hooks/results-schema.ts'
import { describeCost } from '../../../lib/core/agent/usage.ts'
import { unique } from '../../../lib/core/lists.ts'
import { plural } from '../../../lib/core/text/text.ts'
import { passesOf, scoresOf } from '../../../lib/evals/results/runs.ts'
import { ARM_COLUMNS, armRows, comparisonLines, intervalText } from '../../../lib/evals/results/wording.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import type { EvalBlock } from '../page-data.ts'
import { SkillDiff } from './diff.tsx'
import { Failures, placeOf } from './failures.tsx'
import { Header, suiteCrumbs, Tabs } from './frame.tsx'
import {
  ArmName,
  applyFilter,
  Badge,
  Card,
  dateText,
  Filter,
  type Filters,
  Lines,
  Link,
  limited,
  matches,
  Score,
  Table,
  VerdictBadge,
} from './parts.tsx'
import type { Place } from './place.ts'
import { failuresOf, hasRegression, rankScenarios, scoreOf } from './ranking.ts'
import { OwnReview, ReviewLines, TakenReviews } from './review.tsx'
import { Criteria } from './scenario.tsx'
import { Search } from './search.tsx'
import { Path, Words } from './text.tsx'
import { TrendView } from './trend.tsx'

const along = (rate: number) => `${rate * 100}%`

/** Each arm's pass rate and interval on one scale, with a tick for each score that a run had. */
function Rates({ results: { scenarios, summary } }: { results: EvalResults }) {
  const { arms, threshold } = summary
  return (
    <Card title="Pass rate">
      {arms.map(({ arm, pass_rate, low, high, graded, runs }) => (
        <div key={arm} class={`rate ${arm}`}>
          <div>
            <ArmName arm={arm} />
            <b>{pass_rate === null ? 'no graded run' : percent(pass_rate, threshold)}</b>
          </div>
          <svg aria-hidden="true">
            <line class="grid" x1="0" x2="100%" y1="12" y2="12" />
            <line class="threshold" x1={along(threshold)} x2={along(threshold)} y1="0" y2="26" />
            {pass_rate !== null && <line class="interval" x1={along(low ?? 0)} x2={along(high ?? 1)} y1="12" y2="12" />}
            {unique(scoresOf(scenarios, arm).flat()).map((score) => (
              <line key={score} x1={along(score)} x2={along(score)} y1="21" y2="26" />
            ))}
            {pass_rate !== null && <circle cx={along(pass_rate)} cy="12" r="6" />}
          </svg>
          <p class="muted">
            {low !== null && `95% interval ${percent(low)} to ${percent(high)} · `}
            {graded} of {plural(runs, 'run')} graded
          </p>
        </div>
      ))}
      <p class="muted">
        The dashed line is the threshold, {percent(threshold, threshold)}. The ticks are the scores of single runs.
      </p>
    </Card>
  )
}

const countFailing = ({ criteria, runs }: ScenarioResult) =>
  criteria.filter(({ id }) => passesOf(runs, 'skill', id).includes(false)).length

const countUngraded = ({ runs }: ScenarioResult) => runs.filter(({ status }) => status !== 'graded').length

const SCENARIO_FILTERS: Filters<ScenarioResult> = {
  failing: ['Failing', (scenario) => countFailing(scenario) > 0],
  regressed: ['Regressed', hasRegression],
  ungraded: ['With runs in no rate', (scenario) => countUngraded(scenario) > 0],
  diverged: ['Runs disagree', ({ criteria }) => criteria.some(({ diverged }) => diverged)],
  reviewed: ['Reviewed', ({ runs }) => runs.some(({ verdicts }) => verdicts.some(({ review }) => review))],
  passing: ['Passing', (scenario) => countFailing(scenario) + countUngraded(scenario) === 0],
}

function ScenarioState({ scenario }: { scenario: ScenarioResult }) {
  const [failing, ungraded] = [countFailing(scenario), countUngraded(scenario)]
  return (
    <div class="badges">
      {hasRegression(scenario) && <Badge tone="fail">Regressed</Badge>}
      {failing > 0 && (
        <Badge tone="fail">
          {failing} of {scenario.criteria.length} failing
        </Badge>
      )}
      {ungraded > 0 && <Badge tone="warn">{plural(ungraded, 'run')} in no rate</Badge>}
      {failing + ungraded === 0 && <Badge tone="pass">All pass</Badge>}
    </div>
  )
}

function Scenarios({ results, place }: { results: EvalResults; place: Place }) {
  const { run_id, summary } = results
  const found = rankScenarios(results).filter(({ id, name, type, prompt, criteria }) =>
    matches(place.q, () => [id, name, type, prompt, ...criteria.map(({ text }) => text)]),
  )
  const { picked, choices } = applyFilter(found, SCENARIO_FILTERS)
  const [shown, more] = limited('scenarios', picked, 50)
  const rows = shown.map((scenario) => [
    <>
      <Link to={{ eval: run_id, scenario: scenario.id }}>
        <Words>{scenario.name}</Words>
      </Link>{' '}
      <span class="muted">{scenario.id !== scenario.name && <Words>{scenario.id}</Words>}</span>
    </>,
    ...summary.arms.map(({ arm }) => <Score key={arm} arm={arm} rate={scoreOf(scenario, arm)} />),
    <ScenarioState key="state" scenario={scenario} />,
  ])
  const head = ['Scenario', ...summary.arms.map(({ arm }) => <ArmName key={arm} arm={arm} />), 'Criteria']
  return (
    <Card title="Scenarios, worst first">
      {results.scenarios.length > 1 && <Filter label="Filter by name, prompt or criterion" choices={choices} />}
      <Table class="scenarios" head={head} rows={rows} />
      {more}
      <p role="status" class="muted">
        {picked.length < results.scenarios.length && `Matching: ${picked.length} of ${results.scenarios.length}. `}
        {place.q && <Link to={{ eval: run_id, view: 'search', q: place.q }}>Search the runs for this</Link>}
      </p>
    </Card>
  )
}

function Overview({ block, place }: { block: EvalBlock; place: Place }) {
  const { results } = block
  const { summary, scenarios } = results
  return (
    <>
      <div class="split">
        <div>
          <Failures results={results} />
          <Lines title="Regressions" lines={summary.regressions} isWarning />
          <Lines title="Skipped" lines={summary.skipped} isWarning />
          <Lines title="Before you trust these numbers" lines={summary.caveats} isWarning />
          {failuresOf(results).length === 0 && <Lines title="Recommendations" lines={summary.recommendations} />}
        </div>
        <Rates results={results} />
      </div>
      <Scenarios results={results} place={place} />
      {scenarios.length === 1 && scenarios[0] && <Criteria block={block} scenario={scenarios[0]} />}
    </>
  )
}

const Details = ({ results: { run_id, skill, summary } }: EvalBlock) => (
  <>
    <Lines title="Recommendations" lines={summary.recommendations} />
    <Lines title="Issues in the skill" lines={summary.issues} />
    <Lines title="Ambiguities" lines={summary.ambiguities} />
    <Card title="The arms">
      <Table head={ARM_COLUMNS} rows={armRows(summary)} />
      <p class="muted">{intervalText(summary)}</p>
    </Card>
    <Lines title="How the runs were made" lines={summary.method} />
    <p class="muted">
      Eval <code>{run_id}</code> of <Path>{skill.path}</Path>
    </p>
  </>
)

function Tab({ block, place }: { block: EvalBlock; place: Place }) {
  const { results } = block
  switch (place.view) {
    case 'details':
      return <Details {...block} />
    case 'diff':
      return <SkillDiff results={results} />
    case 'trend':
      return <TrendView {...block} />
    case 'search':
      return <Search evalIds={[results.run_id]} query={place.q} />
    case 'review':
      return (
        <>
          <OwnReview evalId={results.run_id} />
          <TakenReviews {...block} />
        </>
      )
    default:
      return <Overview block={block} place={place} />
  }
}

export function EvalView({ block, place }: { block: EvalBlock; place: Place }) {
  const { results } = block
  const { run_id, skill, created_at, models, scenarios, baseline_ref, summary } = results
  const runs = scenarios.flatMap((scenario) => scenario.runs)
  const reused = runs.filter((run) => run.reused).length
  const facts = [
    dateText(created_at),
    summary.agents?.tested,
    models.join(', '),
    plural(scenarios.length, 'scenario'),
    `${plural(runs.length, 'run')}${reused > 0 ? `, ${reused} of them reused` : ''}`,
    baseline_ref && `previous version: ${baseline_ref}`,
    `cost: ${describeCost(summary)}`,
  ]
  const badge = (
    <>
      <VerdictBadge verdict={summary.verdict} />{' '}
      {summary.require?.met === false && <Badge tone="fail">--require {summary.require.effect} is not met</Badge>}
    </>
  )
  const [comparisons, moreComparisons] = limited('comparisons', comparisonLines(summary), 3)
  const [worst] = failuresOf(results)
  const tabs = {
    '': 'Overview',
    details: 'Advice and method',
    diff: baseline_ref !== null && 'Skill diff',
    trend: 'Trend',
    search: 'Search',
    review: 'Review',
  }
  return (
    <>
      <Header crumbs={suiteCrumbs(run_id)} title={skill.name} badge={badge} facts={facts}>
        <p class="lead">
          <Words>{summary.reason}</Words>
        </p>
        {comparisons.map((line) => (
          <p key={line}>
            <Words>{line}</Words>
          </p>
        ))}
        {moreComparisons}
        <ReviewLines summary={summary} />
        {worst && (
          <Link class="skip" to={placeOf(run_id, worst)}>
            Open the worst failure
          </Link>
        )}
      </Header>
      <Tabs evalId={run_id} tabs={tabs} />
      <Tab block={block} place={place} />
    </>
  )
}
