// The reviews that an eval has taken in. They lie beside the grades, which stay the grader's own.

import { join } from 'node:path'
import type { Secrets } from '../../../hooks/plugin.ts'
import type { ScenarioResult, Summary, Verdict, VerdictResult } from '../../../hooks/results-schema.ts'
import { unique } from '../../core/lists.ts'
import { groupBy } from '../../core/lookups.ts'
import { damaged, readRecord } from '../../core/store/records.ts'
import { plural } from '../../core/text/text.ts'
import { isOverruled } from '../results/runs.ts'
import { type ReviewedVerdict, reviewsFormat } from './review-schema.ts'

export const reviewsFileOf = (dir: string) => join(dir, 'reviews.json')

/** Two reviews of one verdict that disagree. */
export function findConflict(reviews: ReviewedVerdict[]): [ReviewedVerdict, ReviewedVerdict] | undefined {
  for (const [first, ...others] of groupBy(reviews, ({ fingerprint }) => fingerprint).values()) {
    const other = others.find(({ passed }) => passed !== first.passed)
    if (other) return [first, other]
  }
  return undefined
}

export function readReviews(dir: string): ReviewedVerdict[] {
  const reviews = readRecord(reviewsFileOf(dir), reviewsFormat)?.verdicts ?? []
  const [one] = findConflict(reviews) ?? []
  if (one) throw damaged(reviewsFileOf(dir), `it has both verdicts on criterion ${one.criterion} of run ${one.run}`)
  return reviews
}

/** A run's verdicts, given the reviews that fit that run. */
export const applyReviews = (verdicts: Verdict[], reviews: ReviewedVerdict[], { mask }: Secrets): VerdictResult[] =>
  verdicts.map((verdict) => {
    const own = reviews.filter(({ criterion }) => criterion === verdict.criterion)
    if (!own[0]) return verdict
    const reviewers = own.map(({ reviewer, note }) => mask({ name: reviewer, note }))
    return { ...verdict, passed: own[0].passed, review: { graded_passed: verdict.passed, reviewers } }
  })

const reviewedIn = (scenarios: ScenarioResult[]) =>
  scenarios.flatMap(({ runs }) => runs.flatMap(({ verdicts }) => verdicts.filter(({ review }) => review)))

const reviewersOf = (verdicts: VerdictResult[]) => verdicts.flatMap(({ review }) => review?.reviewers ?? [])

const agreementOn = (verdicts: VerdictResult[]) => ({
  reviewed: verdicts.length,
  agreed: verdicts.filter((verdict) => !isOverruled(verdict)).length,
})

export function summariseReviews(scenarios: ScenarioResult[], graded_verdict: Summary['verdict']): Summary['review'] {
  const reviewed = reviewedIn(scenarios)
  if (reviewed.length === 0) return undefined
  return {
    reviewers: unique(reviewersOf(reviewed).map(({ name }) => name)),
    grader: agreementOn(reviewed.filter(({ basis }) => basis !== 'check')),
    checks: agreementOn(reviewed.filter(({ basis }) => basis === 'check')),
    graded_verdict,
  }
}

/** The caveat for stored reviews that fit no verdict any more. */
export function describeUnapplied(reviews: ReviewedVerdict[], scenarios: ScenarioResult[]): string[] {
  const count = reviews.length - reviewersOf(reviewedIn(scenarios)).length
  if (count === 0) return []
  return [`Left out: ${plural(count, 'reviewed verdict')} from before the run was regraded or tried again.`]
}
