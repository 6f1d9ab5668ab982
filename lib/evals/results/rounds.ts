// Whether an eval with --until-clear stops after a round.

import type { Rounds, ScenarioResult } from '../../../hooks/results-schema.ts'
import { chanceOfSoFew } from '../statistics/losses.ts'
import { pocockBound, settle } from '../statistics/sequential.ts'
import { compareAllowingForLosses } from './comparisons.ts'
import { findLoadFailure, isBlank } from './fairness.ts'
import { findShortfalls } from './losses.ts'
import { ARMS, countPending, countUnproven, isLost, OTHER_ARMS, runsIn } from './runs.ts'

/** With fewer runs of each version, a loss on one criterion could hardly show. */
const ROUNDS_FOR_REGRESSIONS = 5

const MAX_LOST_RUNS = 2

/** The chance of a criterion's fall, taken alone, at which it is worth more rounds. 5 of 5 to 1 of 5 is just under. */
const WORTH_MORE_ROUNDS = 0.025

/** The test for regressions allows for only one look, so we do not ask it whether to stop. */
const mayHaveRegressed = (scenarios: ScenarioResult[]) =>
  findShortfalls(scenarios, 'previous').some(
    ({ ours, theirs }) => chanceOfSoFew(ours.map(Boolean), theirs.map(Boolean)) <= WORTH_MORE_ROUNDS,
  )

function whyStop(scenarios: ScenarioResult[], rounds: number, max_rounds: number): Rounds['stopped'] {
  const isFailing = ARMS.map((arm) => runsIn(scenarios, arm)).some(
    (runs) => runs.filter(isLost).length > Math.max(MAX_LOST_RUNS, runs.length / 2),
  )
  const hasBlank = scenarios.some(isBlank)
  if (isFailing || findLoadFailure(scenarios) || (hasBlank && rounds > MAX_LOST_RUNS)) return 'errors'
  if (countUnproven(scenarios) > 0) return 'unproven'
  const planned = OTHER_ARMS.filter((arm) => runsIn(scenarios, arm).length > 0)
  const comparisons = compareAllowingForLosses(scenarios, pocockBound(max_rounds))
  // No gain over the baseline makes up for a regression.
  if (comparisons.some(({ effect }) => effect === 'harms')) return 'clear'
  const outcomes = comparisons.flatMap((comparison) => settle(comparison) ?? [])
  const fewest = planned.includes('previous') ? Math.min(ROUNDS_FOR_REGRESSIONS, max_rounds) : 1
  const isSettled = outcomes.length === planned.length && rounds >= fewest && !hasBlank
  if (isSettled && !mayHaveRegressed(scenarios)) return outcomes.includes('clear') ? 'clear' : 'too-small'
  return rounds < max_rounds ? null : 'cap'
}

/** Given the results of the rounds that have started: how many rounds are due, and why no more are. */
export function decideRounds(scenarios: ScenarioResult[], started: number, max_rounds: number): Rounds {
  if (countPending(scenarios) > 0) return { rounds: started, max_rounds, stopped: null }
  const stopped = whyStop(scenarios, started, max_rounds)
  return { rounds: stopped ? started : started + 1, max_rounds, stopped }
}
