// The script of the HTML report. It picks the view that the URL names.

import { render } from 'preact'
import { verdictOf } from '../../../lib/evals/results/runs.ts'
import type { EvalBlock } from '../page-data.ts'
import { evalIds, home, readEval, whyAbsent } from './blocks.ts'
import { CompareView } from './compare.tsx'
import { EvalView } from './eval.tsx'
import { Header } from './frame.tsx'
import { Notice } from './parts.tsx'
import { type Place, usePlace } from './place.ts'
import { RunView, VerdictView } from './run.tsx'
import { ScenarioView } from './scenario.tsx'
import { SkillView, SuiteView } from './suite.tsx'

const Absent = ({ why = 'The link may be from the report of another eval.' }) => (
  <>
    <Header crumbs={[['To the start', {}]]} title="This place is not in the report" />
    <Notice>{why}</Notice>
  </>
)

function viewOfEval(block: EvalBlock, place: Place) {
  const { scenarios } = block.results
  if (place.run) {
    const scenario = scenarios.find(({ runs }) => runs.some(({ id }) => id === place.run))
    const run = scenario?.runs.find(({ id }) => id === place.run)
    if (!scenario || !run) return <Absent />
    if (!place.criterion) return <RunView block={block} scenario={scenario} run={run} place={place} />
    const verdict = verdictOf(run, place.criterion)
    return verdict ? <VerdictView block={block} scenario={scenario} run={run} verdict={verdict} /> : <Absent />
  }
  if (!place.scenario) return <EvalView block={block} place={place} />
  const scenario = scenarios.find(({ id }) => id === place.scenario)
  if (!scenario) return <Absent />
  if (place.view === 'compare') return <CompareView block={block} scenario={scenario} place={place} />
  return <ScenarioView block={block} scenario={scenario} />
}

function viewOf(place: Place) {
  if ('suite' in home && !place.eval) {
    if (!place.skill) return <SuiteView suite={home.suite} place={place} />
    const skill = home.suite.skills.find((one) => one.place === place.skill)
    return skill ? <SkillView skill={skill} /> : <Absent />
  }
  const evalId = place.eval ?? ('evalId' in home ? home.evalId : '')
  if (!evalIds.includes(evalId)) return <Absent />
  const block = readEval(evalId)
  return block ? viewOfEval(block, place) : <Absent why={whyAbsent(evalId)} />
}

function Report() {
  const { place, visit } = usePlace()
  // The key drops what the last place had unfolded or half typed.
  return <div key={visit}>{viewOf(place)}</div>
}

const main = document.querySelector('main') as HTMLElement
main.replaceChildren()
render(<Report />, main)
