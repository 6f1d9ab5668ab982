// `report --review`: checks review files against the stored evals, and keeps them in those evals' folders.

import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { groupBy } from '../../core/lookups.ts'
import { isMapping } from '../../core/mapping.ts'
import { violations } from '../../core/schema/violations.ts'
import { checkVersion, writeRecord } from '../../core/store/records.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseJson } from '../../core/text/json.ts'
import { plural, printable, sampleOf } from '../../core/text/text.ts'
import { withRunLock } from '../../runs/steps.ts'
import type { Origin } from '../results/read.ts'
import { passText } from '../results/wording.ts'
import { findConflict, readReviews, reviewsFileOf } from './apply.ts'
import { fingerprinter } from './fingerprint.ts'
import { type Review, type ReviewedVerdict, reviewFormat } from './review-schema.ts'
import { tidyName } from './reviewer-name.ts'

const MAX_BYTES = 20 * 2 ** 20

interface Given {
  file: string
  review: ReviewedVerdict
}

async function readReviewFile(file: string): Promise<Given[]> {
  const invalid = (fault: string) =>
    new UserError('review.invalid', `${file} is not a review: ${fault}`, {
      hint: 'Give the file that "Save the review" in the HTML report wrote. No review was taken in.',
    })
  const stats = statOf(file)
  if (!stats?.isFile()) throw invalid('there is no such file')
  if (stats.size > MAX_BYTES) throw invalid('it is larger than 20 MB')
  const found = await parseJson(readTextFile(file)).catch((error) => Promise.reject(invalid(messageOf(error))))
  if (isMapping(found)) checkVersion(file, found.format_version, reviewFormat.version)
  const [violation] = violations(reviewFormat.schema, found)
  if (violation) throw invalid(violation.message)
  const { reviewer, verdicts } = found as Review
  if (verdicts.length === 0) throw invalid('it has no verdicts')
  const undated = verdicts.find(({ reviewed_at }) => Number.isNaN(Date.parse(reviewed_at)))
  if (undated) throw invalid(`there is no such time as ${undated.reviewed_at}`)
  const name = tidyName(reviewer)
  return verdicts.map(({ eval: id, run, criterion, fingerprint, passed, note, reviewed_at }) => ({
    file,
    review: { reviewer: name, eval: id, run, criterion, fingerprint, passed, note, reviewed_at },
  }))
}

/** A file for a whole suite may be given for one of its evals, but not for an eval that it says nothing of. */
function checkEvalsKnown(file: string, given: Given[], evals: Origin[], ctx: Context): void {
  const ids = evals.map(({ plan }) => plan.run_id)
  const others = given.map(({ review }) => review.eval).filter((id) => !ids.includes(id))
  const named = printable(sampleOf(unique(others)))
  if (others.length === given.length) {
    throw new UserError('review.mismatch', `${file} is a review of the eval ${named}, and not of ${sampleOf(ids)}`, {
      hint: 'Give the folder of the eval that was reviewed, which is runs/ID in the results. No review was taken in.',
    })
  }
  if (others.length > 0)
    ctx.log.warn(`Left out of ${file}: ${plural(others.length, 'verdict')} on other evals (${named}).`)
}

function nameVerdict({ run, criterion }: ReviewedVerdict, { plan }: Origin): string {
  const planned = plan.jobs.find(({ id }) => id === run)
  return printable(`criterion ${criterion} of run ${run}${planned ? ` in scenario ${planned.scenario}` : ''}`)
}

function checkFit(given: Given[], origin: Origin): void {
  for (const [run, own] of groupBy(given, ({ review }) => review.run)) {
    const fingerprintOf = fingerprinter(origin, run)
    const unfit = own.find(({ review }) => review.fingerprint !== fingerprintOf(review.criterion))
    if (!unfit) continue
    const cause = 'The run has been regraded or tried again since, or the file was edited'
    const message = `${unfit.file} does not fit the stored verdict on ${nameVerdict(unfit.review, origin)}. ${cause}`
    throw new UserError('review.mismatch', message, {
      hint: "Review it in the eval's newest HTML report, and save the review again. No review was taken in.",
    })
  }
}

const timeOf = ({ reviewed_at }: ReviewedVerdict) => Date.parse(reviewed_at)

/** The stored reviews with the given ones. Of one person's reviews of a verdict, the latest counts. */
function mergeReviews(given: ReviewedVerdict[], origin: Origin, ctx: Context): ReviewedVerdict[] {
  const conflict = ([one, other]: [ReviewedVerdict, ReviewedVerdict]) => {
    const says = ({ reviewer, passed }: ReviewedVerdict) => `${reviewer} says ${passText(passed)}`
    return new UserError('review.conflict', `On ${nameVerdict(one, origin)}, ${says(one)} and ${says(other)}`, {
      hint: 'Settle it, and have one of them save the review again. No review was taken in.',
    })
  }
  for (const atOnce of groupBy(given, (review) => `${timeOf(review)} ${review.reviewer}`).values()) {
    const pair = findConflict(atOnce)
    if (pair) throw conflict(pair)
  }
  const all = [...readReviews(origin.dir), ...given].sort((a, b) => timeOf(a) - timeOf(b))
  const histories = [...groupBy(all, ({ fingerprint, reviewer }) => `${fingerprint} ${reviewer}`).values()]
  const merged = histories.map((history) => {
    const latest = history.at(-1) as ReviewedVerdict
    const { reviewer, passed } = latest
    if (findConflict(history))
      ctx.log.warn(
        `${reviewer} gave both verdicts on ${nameVerdict(latest, origin)}. The later, ${passText(passed)}, counts.`,
      )
    return latest
  })
  const pair = findConflict(merged)
  if (pair) throw conflict(pair)
  return merged
}

const withLocks = ([first, ...rest]: string[], work: () => Promise<void>): Promise<void> =>
  first === undefined ? work() : withRunLock(first, () => withLocks(rest, work))

/** Stores the reviews in `files` with the evals that they are about. If any does not fit, none is stored. */
export async function takeReviews(files: string[], evals: Origin[], ctx: Context): Promise<void> {
  const all: Given[][] = []
  for (const file of unique(files.map((path) => expandPath(path, ctx.cwd)))) {
    const given = await readReviewFile(file)
    checkEvalsKnown(file, given, evals, ctx)
    all.push(given)
  }
  const byEval = groupBy(all.flat(), ({ review }) => review.eval)
  const reviewed = evals.filter(({ plan }) => byEval.has(plan.run_id))
  await withLocks(unique(reviewed.map(({ dir }) => dir)), async () => {
    const { mask } = await ctx.secrets()
    const records = reviewed.map((origin) => {
      const given = byEval.get(origin.plan.run_id) ?? []
      checkFit(given, origin)
      const masked = given.map(({ review }) => ({ ...review, note: mask(review.note) }))
      return { dir: origin.dir, verdicts: mergeReviews(masked, origin, ctx) }
    })
    for (const { dir, verdicts } of records) writeRecord(reviewsFileOf(dir), { format_version: 1, verdicts })
  })
}
