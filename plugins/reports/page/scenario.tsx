import type { ComponentChildren } from 'preact'
import type { RunResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import { describeCost } from '../../../lib/core/agent/usage.ts'
import { unique } from '../../../lib/core/lists.ts'
import { groupBy } from '../../../lib/core/lookups.ts'
import { plural } from '../../../lib/core/text/text.ts'
import { verdictOf } from '../../../lib/evals/results/runs.ts'
import { cellText, diagnosisOf } from '../../../lib/evals/results/wording.ts'
import type { EvalBlock } from '../page-data.ts'
import { Diagnosis, weightText } from './failures.tsx'
import { type Crumb, evalCrumbs, Header } from './frame.tsx'
import { ArmName, Card, dateText, Lines, Link, limited, Score, Table } from './parts.tsx'
import { currentPlace, hrefOf } from './place.ts'
import { rankRuns, scoreOf } from './ranking.ts'
import { LongText, Words } from './text.tsx'

export interface ScenarioProps {
  block: EvalBlock
  scenario: ScenarioResult
}

export const armsOf = ({ runs }: ScenarioResult) => [...groupBy(runs, ({ arm }) => arm)]

export const scenarioCrumbs = ({ block, scenario }: ScenarioProps): Crumb[] => [
  ...evalCrumbs(block),
  [<Words key="name">{scenario.name}</Words>, { eval: block.results.run_id, scenario: scenario.id }],
]

export const runFacts = ({ status, tool_calls, usage, reused }: RunResult) => [
  plural(tool_calls, 'tool call'),
  `cost: ${status === 'pending' && usage.turns === 0 ? 'none yet' : describeCost(usage)}`,
  `${(usage.duration_ms / 1000).toFixed(1)} s`,
  ...(reused ? [`reused from the eval of ${dateText(reused.created_at)}`] : []),
]

export function toneOf(run: RunResult, id: string) {
  const verdict = verdictOf(run, id)
  if (!verdict) return 'none'
  return verdict.passed ? 'pass' : 'fail'
}

/** A run's verdict on a criterion, as a link to its evidence. */
export const VerdictLink = ({ evalId, run, id }: { evalId: string; run: RunResult; id: string }) => (
  <a
    class={`badge ${toneOf(run, id)}`}
    href={hrefOf({ eval: evalId, run: run.id, criterion: verdictOf(run, id)?.criterion })}
    title={run.label}
    aria-current={currentPlace().run === run.id && currentPlace().criterion === id ? 'page' : undefined}
    aria-label={`${cellText(run, id)}: ${run.label}, criterion ${id}`}
  >
    {cellText(run, id)}
  </a>
)

export const CriterionName = ({ scenario, id }: { scenario: ScenarioResult; id: string }) => {
  const criterion = scenario.criteria.find((one) => one.id === id)
  if (!criterion) return null
  return (
    <>
      {id}. <Words>{criterion.text}</Words>{' '}
      <span class="muted aside">
        <Words>{[criterion.type, weightText(criterion, scenario)].filter(Boolean).join(' · ')}</Words>
      </span>
    </>
  )
}

/** Of many runs, those that did not pass come first, so that a cut list hides no failure behind passes. */
export function VerdictCell({ evalId, runs, id }: { evalId: string; runs: RunResult[]; id: string }) {
  const passed = runs.filter((run) => verdictOf(run, id)?.passed)
  const ordered = runs.length > 9 ? [...runs.filter((run) => !verdictOf(run, id)?.passed), ...passed] : runs
  const [shown, more] = limited(`${runs[0]?.arm}-${id}`, ordered, 8)
  return (
    <div class="badges">
      {more && (
        <span class="count">
          {passed.length} of {runs.filter((run) => verdictOf(run, id)).length} passed
        </span>
      )}
      {shown.map((run) => (
        <VerdictLink key={run.id} evalId={evalId} run={run} id={id} />
      ))}
      {more}
    </div>
  )
}

function Runs({ block, scenario }: ScenarioProps) {
  const [shown, more] = limited(
    'runs',
    armsOf(scenario).flatMap(([, runs]) => rankRuns(runs)),
    20,
  )
  const rows = shown.map((run) => [
    <Link key="run" to={{ eval: block.results.run_id, run: run.id }}>
      <span class={`dot ${run.arm}`} />
      {run.label}
    </Link>,
    run.status === 'graded' ? <Score arm={run.arm} rate={run.score} /> : run.status,
    <Words key="facts">{[...runFacts(run), run.detail].filter(Boolean).join(' · ')}</Words>,
  ])
  return (
    <Card title="Runs">
      <Table class="runs" head={['Run', 'Score', 'Details']} rows={rows} />
      {more}
    </Card>
  )
}

const armNames = (scenario: ScenarioResult) => armsOf(scenario).map(([arm]) => <ArmName key={arm} arm={arm} />)

export function Criteria({ block, scenario }: ScenarioProps) {
  const { run_id } = block.results
  const arms = armsOf(scenario)
  const rows: ComponentChildren[][] = scenario.criteria.map((criterion) => [
    <CriterionName key="name" scenario={scenario} id={criterion.id} />,
    ...arms.map(([arm, runs]) => <VerdictCell key={arm} evalId={run_id} runs={runs} id={criterion.id} />),
    <Diagnosis key="diagnosis" criterion={criterion} />,
  ])
  const scores = [
    <b key="title">Score</b>,
    ...arms.map(([arm]) => <Score key={arm} arm={arm} rate={scoreOf(scenario, arm)} />),
    '',
  ]
  const diagnoses = unique(scenario.criteria.map(diagnosisOf))
  return (
    <Card title="Criteria">
      <Table class="matrix" head={['Criterion', ...armNames(scenario), 'Diagnosis']} rows={[...rows, scores]} />
      <p class="muted">{diagnoses.map(({ label, meaning }) => `${label}: ${meaning}. `)}</p>
    </Card>
  )
}

export function ScenarioView({ block, scenario }: ScenarioProps) {
  const { run_id, scenarios } = block.results
  const conduct = block.conduct[scenarios.indexOf(scenario)]
  const facts = [
    scenario.id !== scenario.name && scenario.id,
    scenario.type,
    scenario.should_load === false && 'the agent should leave the skill alone',
  ]
  return (
    <>
      <Header crumbs={evalCrumbs(block)} title={scenario.name} facts={facts}>
        <div class="prompt">
          <LongText text={scenario.prompt} />
        </div>
        <div class="actions">
          <Link class="button" to={{ eval: run_id, scenario: scenario.id, view: 'compare' }}>
            Runs side by side
          </Link>
        </div>
      </Header>
      <Criteria block={block} scenario={scenario} />
      <Runs block={block} scenario={scenario} />
      <Card title="What the runs did">
        <Table
          class="even"
          head={['', ...armNames(scenario)]}
          rows={conduct?.rows.map((cells) => cells.map((cell, at) => <Words key={at}>{cell}</Words>)) ?? []}
        />
      </Card>
      <Lines title="Consistency" lines={conduct?.divergences} />
    </>
  )
}
