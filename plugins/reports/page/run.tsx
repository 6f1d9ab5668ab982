// One run, and one of its verdicts with the evidence for it.

import type { RunResult, VerdictResult } from '../../../hooks/results-schema.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import { isOverruled } from '../../../lib/evals/results/runs.ts'
import { ARM_NAMES, cellText, evidenceText, graderName, passText } from '../../../lib/evals/results/wording.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import { readRun, whyAbsent } from './blocks.ts'
import { placeOf, weightText } from './failures.tsx'
import { Header } from './frame.tsx'
import { ArmName, Badge, Card, Lines, Link, Notice, Table } from './parts.tsx'
import type { Place } from './place.ts'
import { failuresOf } from './ranking.ts'
import { Reviewers, ReviewForm } from './review.tsx'
import {
  armsOf,
  CriterionName,
  runFacts,
  type ScenarioProps,
  scenarioCrumbs,
  toneOf,
  VerdictCell,
  VerdictLink,
} from './scenario.tsx'
import { LongText, Path, Words } from './text.tsx'
import { Part, type RunProps, Transcript } from './transcript.tsx'

type Props = ScenarioProps & { run: RunResult }

/** A longer criterion would push its evidence off the screen. */
const MAX_TITLE = 160

const BASES: Record<VerdictResult['basis'], string> = {
  check: 'A check decided this.',
  quote: 'The grader passed it, and code found its quote in the run.',
  absence: 'The grader passed it because something did not happen. No quote backs that.',
  judgement: 'The grader failed it.',
  unverified: 'The grader passed it, but its evidence was not found or was too weak, so it became a FAIL.',
}

const CompareLink = ({ block, scenario, run }: Props) => (
  <Link class="button" to={{ eval: block.results.run_id, scenario: scenario.id, view: 'compare', runs: run.id }}>
    Runs side by side
  </Link>
)

export function RunView({ block, scenario, run, place }: Props & { place: Place }) {
  const evalId = block.results.run_id
  const badge = <Badge tone="none">{run.status === 'graded' ? `Score ${percent(run.score)}` : run.status}</Badge>
  const rows = run.verdicts.map((verdict) => [
    <CriterionName key="name" scenario={scenario} id={verdict.criterion} />,
    <VerdictLink key="verdict" evalId={evalId} run={run} id={verdict.criterion} />,
    <Words key="reason">{excerpt(evidenceText(verdict), 300)}</Words>,
  ])
  return (
    <>
      <Header
        crumbs={scenarioCrumbs({ block, scenario })}
        title={run.label}
        badge={badge}
        facts={[ARM_NAMES[run.arm], run.model, ...runFacts(run)]}
      >
        <div class="actions">
          <CompareLink block={block} scenario={scenario} run={run} />
        </div>
      </Header>
      {run.detail && <Notice>{`This run is in no rate: ${run.detail}`}</Notice>}
      <Lines title="What may have affected its score" lines={run.notes.map((note) => `The run ${note}.`)} isWarning />
      {rows.length > 0 && (
        <Card title="Verdicts">
          <Table class="reasons" head={['Criterion', 'Verdict', 'Why']} rows={rows} />
        </Card>
      )}
      <Card title="Transcript and files">
        <Transcript evalId={evalId} run={run} place={place} />
      </Card>
    </>
  )
}

/** The cited entry or file, with this verdict's quote marked and no other. */
function Evidence({ evalId, run, verdict }: RunProps & { verdict: VerdictResult }) {
  const record = readRun(evalId, run.id)
  if (!record) return <Notice>{whyAbsent(evalId)}</Notice>
  const { criterion, entry, file, quote } = verdict
  const part = record.parts.find((one) => (file === null ? one.entry === entry : one.file === file))
  const mark = part?.quotes[criterion]
  const lastMessage = record.parts.findLast(({ kind }) => kind === 'agent')
  const citesNothing = file === null && entry === null
  return (
    <div class="evidence">
      {quote && !mark && (
        <>
          <p class="muted">It quotes these words, which this page cannot point to in the run:</p>
          <div class="prompt">
            <LongText text={quote} />
          </div>
        </>
      )}
      {part && <Part evalId={evalId} run={run} part={part} mark={mark} onlyMark />}
      {!part && !citesNothing && (
        <p class="muted">
          It cites {file === null ? `entry ${entry}` : <Path>{file}</Path>}, which is not among the run's stored entries
          and changed files.
        </p>
      )}
      {citesNothing && (
        <p class="muted">It cites no place in the run.{lastMessage && " This is the agent's last message:"}</p>
      )}
      {citesNothing && lastMessage && <Part evalId={evalId} run={run} part={lastMessage} />}
    </div>
  )
}

export function VerdictView({ block, scenario, run, verdict }: Props & { verdict: VerdictResult }) {
  const evalId = block.results.run_id
  const id = verdict.criterion
  const criterion = scenario.criteria.find((one) => one.id === id)
  const record = readRun(evalId, run.id)
  const fingerprint = record?.fingerprints[id]
  const failures = failuresOf(block.results)
  const at = failures.findIndex((failure) => failure.criterion === criterion && failure.runs.includes(run))
  const next = at >= 0 ? failures[at + 1] : undefined
  const text = criterion?.text ?? `Criterion ${id}`
  const title = excerpt(text, MAX_TITLE)
  const facts = [
    `${scenario.id}, criterion ${id}`,
    `${run.label} (${ARM_NAMES[run.arm].toLowerCase()})`,
    criterion?.type,
    criterion && weightText(criterion, scenario),
    run.reused && 'a reused run',
    at >= 0 && `failure ${at + 1} of ${failures.length}`,
  ]
  return (
    <>
      <Header
        crumbs={[...scenarioCrumbs({ block, scenario }), [run.label, { eval: evalId, run: run.id }]]}
        title={title}
        badge={<Badge tone={toneOf(run, id)}>{cellText(run, id)}</Badge>}
        facts={facts}
      >
        <div class="actions">
          {next && (
            <Link class="button" to={placeOf(evalId, next)}>
              Next failure
            </Link>
          )}
          <CompareLink block={block} scenario={scenario} run={run} />
        </div>
      </Header>
      <div class="split">
        <Card title="Why">
          {text.length > MAX_TITLE && (
            <div class="prompt">
              <LongText text={text} />
            </div>
          )}
          {verdict.review && (
            <div class="reviewed">
              A reviewer {isOverruled(verdict) ? 'overruled' : 'confirmed'} {graderName(verdict)}'s{' '}
              {passText(verdict.review.graded_passed)}.
              <Reviewers verdict={verdict} />
            </div>
          )}
          <p class="muted">{BASES[verdict.basis]}</p>
          <div class="reason">
            <LongText text={verdict.reason} />
          </div>
          <Evidence evalId={evalId} run={run} verdict={verdict} />
        </Card>
        <div>
          {record && fingerprint && (
            <ReviewForm
              subject={{ shownIn: evalId, eval: record.evalId, run: run.id, criterion: id, fingerprint }}
              verdict={verdict}
            />
          )}
          <Card title="This criterion in every run">
            {armsOf(scenario).map(([arm, runs]) => (
              <div key={arm} class="arm-verdicts">
                <ArmName arm={arm} />
                <VerdictCell evalId={evalId} runs={runs} id={id} />
              </div>
            ))}
          </Card>
        </div>
        <Card title="The whole run">
          <Transcript evalId={evalId} run={run} />
        </Card>
      </div>
    </>
  )
}
