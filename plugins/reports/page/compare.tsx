// One run of each arm, side by side.

import type { ComponentChildren } from 'preact'
import type { RunResult } from '../../../hooks/results-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import { readRun, whyAbsent } from './blocks.ts'
import { SkillDiff } from './diff.tsx'
import { Header } from './frame.tsx'
import { ArmName, Card, limited, Notice, Table } from './parts.tsx'
import { adjustPlace, type Place } from './place.ts'
import { rankRuns } from './ranking.ts'
import { armsOf, CriterionName, runFacts, type ScenarioProps, scenarioCrumbs, VerdictLink } from './scenario.tsx'
import { Path, Words } from './text.tsx'
import { Part, Transcript } from './transcript.tsx'

const Columns = ({ runs, cell }: { runs: RunResult[]; cell: (run: RunResult) => ComponentChildren }) => (
  <div class="columns">
    {runs.map((run) => (
      <div key={run.arm}>
        <p class="muted">
          <ArmName arm={run.arm} />
        </p>
        {cell(run)}
      </div>
    ))}
  </div>
)

export function CompareView({ block, scenario, place }: ScenarioProps & { place: Place }) {
  const { results } = block
  const evalId = results.run_id
  const wanted = place.runs?.split(',') ?? []
  const arms = new Map(armsOf(scenario))
  // The worst run of every arm, since the worst of one beside the best of another would mislead.
  const runs = [...arms.values()].flatMap((own) => own.find(({ id }) => wanted.includes(id)) ?? rankRuns(own)[0] ?? [])
  const choose = (run: RunResult, id: string) =>
    adjustPlace({ runs: runs.map((one) => (one === run ? id : one.id)).join() })
  const partsOf = (run: RunResult) => readRun(evalId, run.id)?.parts
  const paths = unique(runs.flatMap((run) => partsOf(run)?.flatMap(({ file }) => file ?? []) ?? [])).sort()
  const [shownPaths, morePaths] = limited('files', paths, 10)

  const picker = (run: RunResult) => (
    <>
      <select
        aria-label={`The run to show for the arm ${run.arm}`}
        value={run.id}
        onChange={({ currentTarget }) => choose(run, currentTarget.value)}
      >
        {arms.get(run.arm)?.map(({ id, label, status, score }) => (
          <option key={id} value={id}>
            {label}: {status === 'graded' ? percent(score) : status}
          </option>
        ))}
      </select>
      <p class="muted">
        <Words>{[...runFacts(run), run.detail].filter(Boolean).join(' · ')}</Words>
      </p>
    </>
  )

  function fileCell(run: RunResult, path: string) {
    const part = partsOf(run)?.find(({ file }) => file === path)
    if (part) return <Part key={run.id} evalId={evalId} run={run} part={part} />
    if (!partsOf(run)) return <Notice>{whyAbsent(evalId)}</Notice>
    return (
      <p class="entry absent">
        <Path>{path}</Path> is not among this run's changes.
      </p>
    )
  }

  const verdicts = scenario.criteria.map(({ id }) => [
    <CriterionName key="name" scenario={scenario} id={id} />,
    ...runs.map((run) => <VerdictLink key={run.id} evalId={evalId} run={run} id={id} />),
  ])
  return (
    <>
      <Header crumbs={scenarioCrumbs({ block, scenario })} title="Runs side by side" />
      <Card title="Runs">
        <Columns runs={runs} cell={picker} />
        <Table head={['Criterion', ...runs.map(({ arm }) => <ArmName key={arm} arm={arm} />)]} rows={verdicts} />
      </Card>
      {paths.length > 0 && (
        <Card title="Files">
          {shownPaths.map((path) => (
            <Columns key={path} runs={runs} cell={(run) => fileCell(run, path)} />
          ))}
          {morePaths}
        </Card>
      )}
      {results.baseline_ref !== null && <SkillDiff results={results} />}
      <Card title="Transcripts">
        <Columns runs={runs} cell={(run) => <Transcript evalId={evalId} run={run} withFiles={false} />} />
      </Card>
    </>
  )
}
