// A suite's first screen, and one skill in it.

import type { Comparison } from '../../../hooks/results-schema.ts'
import type { SuiteEval, SuiteResults, SuiteSkill } from '../../../hooks/suite-schema.ts'
import { describeCost } from '../../../lib/core/agent/usage.ts'
import { unique } from '../../../lib/core/lists.ts'
import { excerpt, plural } from '../../../lib/core/text/text.ts'
import { percent, points } from '../../../lib/runs/statistics.ts'
import { isFailing } from '../../../lib/suites/wording.ts'
import { evalIds } from './blocks.ts'
import { Header, suiteCrumbs, Tabs } from './frame.tsx'
import {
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
  Table,
  type Tone,
} from './parts.tsx'
import type { Place } from './place.ts'
import { rankEvals, rankSkills } from './ranking.ts'
import { OwnReview, ReviewLines } from './review.tsx'
import { Search } from './search.tsx'
import { Path, Words } from './text.tsx'

const STATUSES: Record<SuiteSkill['status'] | SuiteEval['status'], [name: string, tone: Tone]> = {
  failed: ['Failed', 'fail'],
  error: ['Error', 'fail'],
  unfinished: ['Unfinished', 'warn'],
  passed: ['Passed', 'pass'],
  'no-scenarios': ['No scenarios', 'none'],
  unchanged: ['Unchanged', 'none'],
  'left-out': ['Left out', 'none'],
}

const Status = ({ status }: { status: keyof typeof STATUSES }) => (
  <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge>
)

const columnOf = ({ agent, model }: SuiteEval) => (model === null ? agent : `${agent} · ${model}`)

const placeOfEval = ({ place }: SuiteSkill, { run_id, summary }: SuiteEval): Place =>
  run_id !== null && summary ? { eval: run_id } : { skill: place }

const errorsOf = ({ findings }: SuiteSkill) => findings.filter(({ severity }) => severity === 'error')

function findingsText(skill: SuiteSkill): string {
  const errors = errorsOf(skill).length
  const warnings = skill.findings.length - errors
  return [errors > 0 && plural(errors, 'error'), warnings > 0 && plural(warnings, 'warning')].filter(Boolean).join(', ')
}

const differenceText = ({ against, difference, effect }: Comparison) =>
  `${points(difference)} points on ${against}${effect === 'unclear' ? ' (unclear)' : ''}`

/** The colour is the gate's: an eval that is Ready may still fail it. */
function EvalCell({ skill, one }: { skill: SuiteSkill; one: SuiteEval }) {
  const { status, summary, reused } = one
  const [name, tone] = STATUSES[status]
  const isJudged = summary && (status === 'passed' || status === 'failed')
  const facts = [
    Boolean(summary?.regressions?.length) && 'regressed',
    summary?.require?.met === false && '--require not met',
    reused > 0 && `${reused} reused`,
    summary?.review && 'reviewed',
  ]
  return (
    <Link class={`cell ${tone}`} to={placeOfEval(skill, one)} title={columnOf(one)}>
      <b>
        {isJudged ? (summary.verdict ?? 'No verdict') : name}
        {isJudged && summary.verdict && ` · ${percent(summary.pass_rate, summary.threshold)}`}
      </b>
      {summary?.comparisons.map(
        (comparison) => !comparison.withheld && <small key={comparison.against}>{differenceText(comparison)}</small>,
      )}
      <small>{facts.filter(Boolean).join(' · ')}</small>
    </Link>
  )
}

const SKILL_FILTERS: Filters<SuiteSkill> = {
  ...Object.fromEntries(
    Object.entries(STATUSES).map(([value, [name]]) => [value, [name, ({ status }: SuiteSkill) => status === value]]),
  ),
  findings: ['With findings', ({ findings }) => findings.length > 0],
}

function Matrix({ suite, query }: { suite: SuiteResults; query?: string }) {
  const columns = unique(suite.skills.flatMap(({ evals }) => evals.map(columnOf)))
  const found = rankSkills(suite.skills).filter(({ name, place, detail, findings }) =>
    matches(query, () => [name, place, detail, ...findings.flatMap(({ rule, message }) => [rule, message])]),
  )
  const { picked, choices } = applyFilter(found, SKILL_FILTERS)
  const [shown, more] = limited('skills', picked, 50)
  const rows = shown.map((skill) => [
    <>
      <Link to={{ skill: skill.place }}>
        <Words>{skill.name}</Words>
      </Link>
      <div class="muted">
        <Path>{skill.place}</Path>
      </div>
    </>,
    <>
      <Status status={skill.status} />
      <div class="muted">{findingsText(skill)}</div>
    </>,
    ...columns.map((column) => {
      const one = skill.evals.find((other) => columnOf(other) === column)
      return one ? <EvalCell key={column} skill={skill} one={one} /> : <span class="muted">not run</span>
    }),
  ])
  const head = ['Skill', 'Status', ...columns.map((column) => <Words key={column}>{column}</Words>)]
  return (
    <Card title="Skills, worst first">
      <Filter label="Filter by name, path or finding" choices={choices} />
      <Table class="skills" head={head} rows={rows} />
      {more}
      <p role="status" class="muted">
        {picked.length < suite.skills.length && `Matching: ${picked.length} of ${suite.skills.length}.`}
      </p>
    </Card>
  )
}

/** One for each skill that did not pass, which leads to its worst eval or else to its findings. */
function listFailures({ skills }: SuiteResults) {
  const failing = rankSkills(skills).filter(isFailing)
  return failing.map((skill) => {
    const [worst] = rankEvals(skill.evals).filter(({ status }) => status !== 'passed')
    const [error] = errorsOf(skill)
    if (worst) return { skill, where: columnOf(worst), why: worst.detail, to: placeOfEval(skill, worst) }
    return { skill, where: 'validation', why: error?.message ?? skill.detail, to: { skill: skill.place } }
  })
}

function SuiteFailures({ suite }: { suite: SuiteResults }) {
  const failures = listFailures(suite)
  if (failures.length === 0) return null
  const [shown, more] = limited('failures', failures, 3)
  return (
    <Card title={`Failures, worst first (${failures.length})`}>
      <ol class="failures">
        {shown.map(({ skill, where, why, to }) => (
          <li key={skill.place}>
            <Status status={skill.status} />
            <div>
              <Link to={to}>
                <Words>{skill.name}</Words>
              </Link>{' '}
              <span class="muted">
                <Words>{`${skill.place} · ${where}`}</Words>
              </span>
              <div class="why">
                <Words>{excerpt(why, 240)}</Words>
              </div>
            </div>
          </li>
        ))}
      </ol>
      {more}
    </Card>
  )
}

function ReviewedEvals({ suite }: { suite: SuiteResults }) {
  const rows = suite.skills.flatMap(({ place, evals }) =>
    evals.flatMap((one) => {
      if (!one.summary?.review || one.run_id === null) return []
      const link = (
        <Link to={{ eval: one.run_id, view: 'review' }}>
          <Words>{`${place} · ${columnOf(one)}`}</Words>
        </Link>
      )
      return [[link, <ReviewLines key="lines" summary={one.summary} />]]
    }),
  )
  if (rows.length === 0) return null
  return (
    <Card title="Reviews in these scores">
      <Table head={['Eval', 'Review']} rows={rows} />
    </Card>
  )
}

function Tab({ suite, place }: { suite: SuiteResults; place: Place }) {
  if (place.view === 'review')
    return (
      <>
        <OwnReview />
        <ReviewedEvals suite={suite} />
      </>
    )
  if (place.view === 'search') return <Search evalIds={evalIds} query={place.q} />
  return (
    <>
      <SuiteFailures suite={suite} />
      <Lines title="Notes" lines={suite.notes} isWarning />
      <Matrix suite={suite} query={place.q} />
    </>
  )
}

export function SuiteView({ suite, place }: { suite: SuiteResults; place: Place }) {
  const { passed, reason, created_at, changed, skills, runs, reused } = suite
  const facts = [
    dateText(created_at),
    changed && `what changed since ${changed}`,
    plural(skills.length, 'skill'),
    `${plural(runs, 'run')}${reused > 0 ? `, ${reused} of them reused` : ''}`,
    `cost: ${describeCost(suite)}`,
  ]
  const badge = <span class={`badge verdict ${passed ? 'pass' : 'fail'}`}>{passed ? 'Passed' : 'Not passed'}</span>
  const [worst] = listFailures(suite)
  return (
    <>
      <Header crumbs={[]} title="Skill suite" badge={badge} facts={facts}>
        <p class="lead">
          <Words>{reason}</Words>
        </p>
        {worst && (
          <Link class="skip" to={worst.to}>
            Open the worst failure
          </Link>
        )}
      </Header>
      <Tabs tabs={{ '': 'Overview', search: 'Search', review: 'Review' }} />
      <Tab suite={suite} place={place} />
    </>
  )
}

export function SkillView({ skill }: { skill: SuiteSkill }) {
  const evals = rankEvals(skill.evals).map((one) => [
    <Words key="name">{columnOf(one)}</Words>,
    <EvalCell key="cell" skill={skill} one={one} />,
    <>
      <Words>{one.detail}</Words>
      {one.error && (
        <p class="muted">
          <Words>
            {one.detail.includes(one.error.message) ? one.error.hint : `${one.error.message} ${one.error.hint}`}
          </Words>
        </p>
      )}
      {one.summary && <ReviewLines summary={one.summary} />}
    </>,
  ])
  const errorsFirst = unique([...errorsOf(skill), ...skill.findings])
  const [findings, more] = limited('findings', errorsFirst, 50)
  return (
    <>
      <Header crumbs={suiteCrumbs()} title={skill.name} badge={<Status status={skill.status} />} facts={[skill.place]}>
        <p class="lead">
          <Words>{skill.detail}</Words>
        </p>
      </Header>
      <Lines title="Notes" lines={skill.notes} isWarning />
      {evals.length > 0 && (
        <Card title="Evals">
          <Table class="evals" head={['Agent and model', 'Result', 'Why']} rows={evals} />
        </Card>
      )}
      {findings.length > 0 && (
        <Card title={`Validation: ${findingsText(skill)}`}>
          <ol class="failures">
            {findings.map(({ severity, rule, message, file, line, hint }, at) => (
              <li key={at}>
                <Badge tone={severity === 'error' ? 'fail' : 'warn'}>{severity}</Badge>
                <div>
                  <Words>{message}</Words>
                  <div class="muted">
                    <Path>{`${file}:${line}`}</Path> <Words>{rule}</Words>
                  </div>
                  <div class="why">
                    <Words>{hint}</Words>
                  </div>
                </div>
              </li>
            ))}
          </ol>
          {more}
        </Card>
      )}
      <Lines title="The changed files that touch it" lines={skill.touched_by} />
    </>
  )
}
