import type { TrendPoint } from '../../../hooks/eval.ts'
import type { Arm } from '../../../hooks/results-schema.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import type { EvalBlock } from '../page-data.ts'
import { ArmName, Card, dateText, Lines, limited, Table, VerdictBadge } from './parts.tsx'
import { Words } from './text.tsx'

const DRAWN_ARMS: Arm[] = ['skill', 'baseline']
const MAX_DRAWN = 30

const y = (rate: number) => `${(1 - rate) * 100}%`

const armOf = (point: TrendPoint | undefined, wanted: Arm) => point?.arms.find(({ arm }) => arm === wanted)

/** Its rate is of another test than the one before it, so no line joins them. */
const breaksLine = ({ changed }: TrendPoint) => changed.some((what) => what !== 'skill')

function Chart({ points, current, threshold }: { points: TrendPoint[]; current: string; threshold: number }) {
  const x = (at: number) => `${((at + 0.5) / points.length) * 100}%`
  function series(arm: Arm) {
    return points.map((point, at) => {
      const { pass_rate = null, low, high } = armOf(point, arm) ?? {}
      const before = armOf(points[at - 1], arm)?.pass_rate ?? null
      if (pass_rate === null) return null
      return (
        <g key={point.run_id} class={arm}>
          {arm === 'skill' && <line class="interval" x1={x(at)} x2={x(at)} y1={y(low ?? 0)} y2={y(high ?? 1)} />}
          {before !== null && !breaksLine(point) && (
            <line class="join" x1={x(at - 1)} x2={x(at)} y1={y(before)} y2={y(pass_rate)} />
          )}
          <circle cx={x(at)} cy={y(pass_rate)} r={point.run_id === current ? 7 : 4.5}>
            <title>{`${dateText(point.created_at)}: ${percent(pass_rate, threshold)}`}</title>
          </circle>
        </g>
      )
    })
  }
  return (
    <figure class="trend">
      <svg role="img" aria-label="The pass rates of the table below, oldest first">
        {[0, 0.5, 1].map((rate) => (
          <g key={rate}>
            <line class="grid" x1="0" x2="100%" y1={y(rate)} y2={y(rate)} />
            <text x="-6" y={y(rate)} dy="4" text-anchor="end">
              {percent(rate)}
            </text>
          </g>
        ))}
        <line class="threshold" x1="0" x2="100%" y1={y(threshold)} y2={y(threshold)} />
        {points.map(
          (point, at) =>
            at > 0 &&
            breaksLine(point) && <line key={at} class="break" x1={x(at - 0.5)} x2={x(at - 0.5)} y1="0" y2="100%" />,
        )}
        {DRAWN_ARMS.toReversed().map(series)}
        <text x="0" y="100%" dy="20">
          {points[0]?.created_at.slice(0, 10)}
        </text>
        <text x="100%" y="100%" dy="20" text-anchor="end">
          {points.at(-1)?.created_at.slice(0, 10)}
        </text>
      </svg>
      <figcaption class="muted">
        <ArmName arm="skill" /> with its 95% interval, and <ArmName arm="baseline" />, for the last {points.length}{' '}
        evals with a verdict. The larger point is this eval. An upright line marks changed scenarios or conditions.
      </figcaption>
    </figure>
  )
}

function PointTable({ name, points, current }: { name: string; points: TrendPoint[]; current: string }) {
  const [shown, more] = limited(name, points.toReversed(), 15)
  const rows = shown.map((point) => [
    <span key="date" title={point.run_id}>
      {dateText(point.created_at)} {point.run_id === current && <b>This eval</b>}
      {!point.comparable && (
        <div class="muted">
          <Words>{[point.agent, ...point.models].join(' · ')}</Words>
        </div>
      )}
    </span>,
    <>
      <VerdictBadge verdict={point.verdict} /> {point.reviewed && <span class="muted">reviewed</span>}
    </>,
    ...DRAWN_ARMS.map((arm) => {
      const { pass_rate = null, graded = 0, runs = 0 } = armOf(point, arm) ?? {}
      return pass_rate === null ? 'none' : `${percent(pass_rate, point.threshold)} (${graded} of ${runs} graded)`
    }),
    point.changed.join(', '),
  ])
  const head = ['Eval', 'Verdict', ...DRAWN_ARMS.map((arm) => <ArmName key={arm} arm={arm} />), 'What changed']
  return (
    <>
      <Table class={name} head={head} rows={rows} />
      {more}
    </>
  )
}

export function TrendView({ results: { run_id, summary }, trend: { points, notes } }: EvalBlock) {
  const own = points.filter(({ comparable }) => comparable)
  const others = points.filter(({ comparable }) => !comparable)
  const drawn = own.filter(({ verdict }) => verdict !== null).slice(-MAX_DRAWN)
  return (
    <>
      <Card title="On this agent and model">
        {drawn.length > 1 ? (
          <Chart points={drawn} current={run_id} threshold={summary.threshold} />
        ) : (
          <p>There is no trend yet. It takes two evals with a verdict, whose JSON reports are kept.</p>
        )}
        <PointTable name="points" points={own} current={run_id} />
      </Card>
      <Lines title="Not in this trend" lines={notes} isWarning />
      {others.length > 0 && (
        <Card title="On other agents and models, and so not comparable">
          <PointTable name="others" points={others} current={run_id} />
        </Card>
      )}
    </>
  )
}
