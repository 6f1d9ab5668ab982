import { unique } from '../core/lists.ts'
import { columns, excerpt, plural, printable } from '../core/text/text.ts'
import { mean, percent, sum, wilson } from '../runs/statistics.ts'
import type { Query, Score, Trial } from './trigger-schema.ts'

/** Half the time is right for neither kind. */
const passes = (rate: number, shouldTrigger: boolean) => (shouldTrigger ? rate > 0.5 : rate < 0.5)

function resultOf({ query, should_trigger }: Query, trials: Trial[]): Score['results'][number] {
  const counted = trials.filter(({ outcome }) => outcome !== 'error')
  const triggers = counted.filter(({ outcome }) => outcome === 'loaded').length
  const winners = counted.flatMap(({ outcome, others }) => (outcome === 'loaded' ? [] : others.slice(0, 1)))
  const trigger_rate = counted.length > 0 ? triggers / counted.length : null
  return {
    query,
    should_trigger,
    triggers,
    runs: counted.length,
    errors: trials.length - counted.length,
    trigger_rate,
    pass: trigger_rate === null ? null : passes(trigger_rate, should_trigger),
    won_instead: unique(winners).map((skill) => ({ skill, runs: winners.filter((other) => other === skill).length })),
  }
}

const ratesOf = (results: Score['results'], kind: boolean) =>
  results.flatMap(({ should_trigger, trigger_rate }) => (should_trigger === kind ? (trigger_rate ?? []) : []))

/** The runs of one query tend to agree, so for an interval each query counts once. */
export function scoreOf(measured: { query: Query; trials: Trial[] }[]): Score {
  const results = measured.map(({ query, trials }) => resultOf(query, trials))
  const wanted = ratesOf(results, true)
  const loads = sum(wanted) + sum(ratesOf(results, false))
  const having = (pass: boolean) => results.filter((result) => result.pass === pass).length
  return {
    results,
    error_causes: unique(measured.flatMap(({ trials }) => trials.flatMap(({ detail }) => detail || []))).slice(0, 5),
    recall: wanted.length > 0 ? wilson(mean(wanted), wanted.length) : null,
    // With no query that should not trigger, it could only be perfect.
    precision: loads > 0 && ratesOf(results, false).length > 0 ? wilson(sum(wanted) / loads, loads) : null,
    summary: {
      total: results.length,
      passed: having(true),
      failed: having(false),
      errors: sum(results.map(({ errors }) => errors)),
    },
  }
}

/** For each query, how often the agent did the right thing; `null` where every run failed. */
export const rightRates = ({ results }: Score) =>
  results.map(({ should_trigger, trigger_rate: rate }) => (rate === null || should_trigger ? rate : 1 - rate))

/** Both kinds weigh the same, so that "always" and "never" both get a half. `null` unless every query has a rate. */
export function accuracyOf(score: Score): number | null {
  if (rightRates(score).includes(null)) return null
  return (mean(ratesOf(score.results, true)) + 1 - mean(ratesOf(score.results, false))) / 2
}

const rateText = (rate: Score['recall']) =>
  rate ? `${percent(rate.rate)} (${percent(rate.low)} to ${percent(rate.high)})` : 'not measured'

export const ratesText = ({ recall, precision }: Score) =>
  `Recall ${rateText(recall)}, precision ${rateText(precision)}.`

function passText(pass: boolean | null): string {
  if (pass === null) return 'error'
  return pass ? 'pass' : 'FAIL'
}

export function scoreText(score: Score): string {
  const { passed, total, errors } = score.summary
  const rows = score.results.map(({ pass, should_trigger, triggers, runs, won_instead, query }) => [
    passText(pass),
    should_trigger ? 'yes' : 'no',
    `${triggers}/${runs}`,
    won_instead.map(({ skill }) => skill).join(', '),
    excerpt(query, 70),
  ])
  const table = columns([['', 'SHOULD', 'LOADED', 'INSTEAD', 'QUERY'], ...rows])
  let summary = `${ratesText(score)} ${passed} of ${total} queries pass.`
  if (errors > 0)
    summary += ` ${plural(errors, 'run')} ended in an error, and entered no rate: ${score.error_causes.join('; ')}`
  return printable(`${table}\n\n${summary}`)
}
