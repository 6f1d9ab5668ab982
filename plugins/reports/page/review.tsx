// Agreeing with or overruling a verdict, and saving those decisions as a file for `report --review`.

import { useState } from 'preact/hooks'
import type { Summary, VerdictResult } from '../../../hooks/results-schema.ts'
import { plural } from '../../../lib/core/text/text.ts'
import { verdictOf } from '../../../lib/evals/results/runs.ts'
import { cellText, graderName, passText, reviewLines } from '../../../lib/evals/results/wording.ts'
import type { Review } from '../../../lib/evals/review/review-schema.ts'
import { tidyName } from '../../../lib/evals/review/reviewer-name.ts'
import type { EvalBlock } from '../page-data.ts'
import { isLoading, readEval, suite } from './blocks.ts'
import {
  type Draft,
  draftOf,
  dropDraft,
  fitsPage,
  isForgetful,
  keepDraft,
  listDrafts,
  reviewerName,
  setReviewerName,
  useDrafts,
} from './drafts.ts'
import { Badge, Card, Link, limited, Notice, Table } from './parts.tsx'
import { Words } from './text.tsx'

const FORGETFUL = 'This browser does not keep your review. Save it before you close or reload the page.'

const gradedPassed = ({ passed, review }: VerdictResult) => review?.graded_passed ?? passed

const NameField = () => (
  <label class="field">
    Your name
    <input
      required
      pattern=".*\S.*"
      maxLength={100}
      autocomplete="name"
      dir="auto"
      value={reviewerName()}
      onInput={({ currentTarget }) => setReviewerName(currentTarget.value)}
    />
  </label>
)

interface FormProps {
  subject: Omit<Draft, 'passed' | 'note' | 'reviewed_at'>
  verdict: VerdictResult
}

export function ReviewForm({ subject, verdict }: FormProps) {
  useDrafts()
  const draft = draftOf(subject.fingerprint)
  const [earlyNote, setEarlyNote] = useState('')
  const note = draft?.note ?? earlyNote
  const decide = (passed: boolean, text = note) =>
    keepDraft({ ...subject, passed, note: text, reviewed_at: new Date().toISOString() })
  const graded = gradedPassed(verdict)
  const choice = (passed: boolean, label: string) => (
    <button
      type="button"
      aria-pressed={draft?.passed === passed}
      onClick={() => (draft?.passed === passed ? dropDraft(draft) : decide(passed))}
    >
      {label}: {passText(passed)}
    </button>
  )
  function editNote(text: string): void {
    setEarlyNote(text)
    if (draft) decide(draft.passed, text)
  }
  return (
    <Card title="Your review">
      <p class="muted">
        Was {graderName(verdict)}'s {passText(graded)} right?
      </p>
      <div class="actions">
        {choice(graded, 'Agree')}
        {choice(!graded, 'Overrule')}
      </div>
      <label class="field">
        Note
        <textarea
          rows={2}
          maxLength={2000}
          dir="auto"
          value={note}
          onInput={({ currentTarget }) => editNote(currentTarget.value)}
        />
      </label>
      <p role="status" class="muted">
        {draft && !isTakenIn(draft, verdict) && (
          <>
            Noted. No score changes until you{' '}
            <Link to={{ eval: subject.shownIn, view: 'review' }}>save the review</Link> and take it in.
          </>
        )}
      </p>
      {isForgetful() && <Notice>{FORGETFUL}</Notice>}
    </Card>
  )
}

const isTakenIn = ({ passed, note }: Draft, verdict: VerdictResult) =>
  verdict.passed === passed &&
  verdict.review?.reviewers.some((one) => one.name === tidyName(reviewerName()) && one.note === note)

function save(drafts: Draft[]): void {
  const verdicts = drafts.map(({ shownIn: _, ...verdict }) => verdict)
  const review: Review = { format_version: 1, reviewer: reviewerName().trim(), verdicts }
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([`${JSON.stringify(review, null, 2)}\n`], { type: 'application/json' }))
  link.download = 'review.json'
  link.click()
}

function locate(evalId: string, runId: string, id: string) {
  const { skill, scenarios = [] } = readEval(evalId)?.results ?? {}
  const scenario = scenarios.find(({ runs }) => runs.some((run) => run.id === runId))
  const run = scenario?.runs.find((one) => one.id === runId)
  const text = scenario?.criteria.find((criterion) => criterion.id === id)?.text
  const link = (
    <>
      <Link to={{ eval: evalId, run: runId, criterion: id }}>
        {id}. <Words>{text ?? ''}</Words>
      </Link>
      <div class="muted">
        <Words>{[suite && skill?.name, scenario?.id, run?.label].filter(Boolean).join(' · ')}</Words>
      </div>
    </>
  )
  return { link, verdict: run && verdictOf(run, id) }
}

const PassBadge = ({ passed }: { passed: boolean }) => <Badge tone={passed ? 'pass' : 'fail'}>{passText(passed)}</Badge>

function draftRow(draft: Draft) {
  const { link, verdict } = locate(draft.shownIn, draft.run, draft.criterion)
  return [
    link,
    verdict && <PassBadge passed={gradedPassed(verdict)} />,
    <>
      <PassBadge passed={draft.passed} /> <Words>{draft.note}</Words>
    </>,
    verdict && isTakenIn(draft, verdict) ? 'Taken in' : 'Not in these scores',
    <button key="drop" type="button" class="quiet" onClick={() => dropDraft(draft)}>
      Discard
    </button>,
  ]
}

export function OwnReview({ evalId }: { evalId?: string }) {
  useDrafts()
  const all = listDrafts()
  const drafts = all.filter(fitsPage)
  const unfit = all.filter((draft) => !fitsPage(draft))
  if (isLoading()) return <Notice>The file is still loading.</Notice>
  function submit(event: Event): void {
    event.preventDefault()
    save(drafts)
  }
  return (
    <Card title="Your review">
      {unfit.length > 0 && (
        <p class="notice">
          Left out: {plural(unfit.length, 'verdict')} that you gave on another grading of this eval.{' '}
          <button type="button" class="quiet" onClick={() => unfit.forEach(dropDraft)}>
            Discard
          </button>
        </p>
      )}
      {isForgetful() && <Notice>{FORGETFUL}</Notice>}
      {drafts.length === 0 ? (
        <p>Open any PASS or FAIL to agree with it or overrule it. Your decisions gather here.</p>
      ) : (
        <>
          <Table head={['Verdict', 'As graded', 'Yours', 'State', '']} rows={drafts.map(draftRow)} />
          <form class="actions" onSubmit={submit}>
            <NameField />
            <button type="submit" class="primary">
              Save the review
            </button>
          </form>
          <p>
            Then run <code>skill-writer report DIR --review review.json</code>, where DIR is the folder of the{' '}
            {suite ? `suite ${suite.run_id}` : `eval ${evalId}, or of its shards`}. It works out the scores and the
            verdict again, and writes new reports.
          </p>
        </>
      )}
    </Card>
  )
}

export const ReviewLines = ({ summary }: { summary: Summary }) =>
  reviewLines(summary).map((line) => (
    <p key={line} class="reviewed">
      <Words>{line}</Words>
    </p>
  ))

/** The reviews that the eval has taken in, the overruled verdicts first. */
export function TakenReviews({ results }: EvalBlock) {
  const reviewed = results.scenarios
    .flatMap(({ runs }) => runs)
    .flatMap((run) => run.verdicts.filter(({ review }) => review).map((verdict) => ({ run, verdict })))
    .sort(
      (a, b) =>
        Number(a.verdict.passed === gradedPassed(a.verdict)) - Number(b.verdict.passed === gradedPassed(b.verdict)),
    )
  if (reviewed.length === 0) return null
  const [shown, more] = limited('reviews', reviewed, 50)
  const rows = shown.map(({ run, verdict }) => [
    locate(results.run_id, run.id, verdict.criterion).link,
    <PassBadge key="graded" passed={gradedPassed(verdict)} />,
    <Badge key="now" tone={verdict.passed ? 'pass' : 'fail'}>
      {cellText(run, verdict.criterion)}
    </Badge>,
    <Reviewers key="by" verdict={verdict} />,
  ])
  return (
    <Card title="Reviews in these scores">
      <Table head={['Verdict', 'As graded', 'Now', 'By']} rows={rows} />
      {more}
    </Card>
  )
}

export const Reviewers = ({ verdict }: { verdict: VerdictResult }) =>
  verdict.review?.reviewers.map(({ name, note }) => (
    <div key={name}>
      <b>
        <Words>{name}</Words>
      </b>
      {note && ': '}
      <Words>{note}</Words>
    </div>
  ))
