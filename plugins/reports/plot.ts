import type { ScenarioResult, Summary } from '../../hooks/results-schema.ts'
import { scoresOf } from '../../lib/evals/results/runs.ts'
import { ARM_NAMES } from '../../lib/evals/results/wording.ts'
import { percent } from '../../lib/runs/statistics.ts'
import { markup } from './markup.ts'

const WIDTH = 640
const LEFT = 130
const RIGHT = 60
const ROW = 46
const TOP = 22

const x = (rate: number) => (LEFT + rate * (WIDTH - LEFT - RIGHT)).toFixed(1)

/** Each arm's pass rate and interval on one scale, with a tick under it for each score that a run had. */
export function armsPlot({ arms, threshold }: Summary, scenarios: ScenarioResult[]) {
  const bottom = TOP + arms.length * ROW
  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (rate) => markup`<line class="grid" x1="${x(rate)}" x2="${x(rate)}" y1="${TOP}" y2="${bottom}"/>
<text class="tick" x="${x(rate)}" y="${bottom + 16}" text-anchor="middle">${percent(rate)}</text>`,
  )
  const rows = arms.map(({ arm, pass_rate, low, high }, at) => {
    const y = TOP + at * ROW + ROW / 2
    const name = markup`<text x="${LEFT - 16}" y="${y + 5}" text-anchor="end">${ARM_NAMES[arm]}</text>`
    if (pass_rate === null) return markup`${name}<text class="tick" x="${LEFT + 10}" y="${y + 5}">no graded run</text>`
    const scores = new Set(scoresOf(scenarios, arm).flat())
    return markup`${name}<g class="${arm}">
<line class="interval" x1="${x(low ?? 0)}" x2="${x(high ?? 1)}" y1="${y}" y2="${y}"/>
${[...scores].map((score) => markup`<line class="score" x1="${x(score)}" x2="${x(score)}" y1="${y + 10}" y2="${y + 16}"/>`)}
<circle cx="${x(pass_rate)}" cy="${y}" r="7"/></g>
<text class="value" x="${WIDTH - 4}" y="${y + 5}" text-anchor="end">${percent(pass_rate, threshold)}</text>`
  })
  const label = arms.map(({ arm, pass_rate }) => `${ARM_NAMES[arm]}: ${percent(pass_rate, threshold)}`).join('; ')
  return markup`<svg viewBox="0 0 ${WIDTH} ${bottom + 22}" role="img" aria-label="${label}">${grid}
<line class="threshold" x1="${x(threshold)}" x2="${x(threshold)}" y1="${TOP - 6}" y2="${bottom}"/>
<text class="tick" x="${x(threshold)}" y="${TOP - 11}" text-anchor="middle">threshold</text>${rows}</svg>`
}
