import type { Grading } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { messageOf } from '../../../lib/core/errors.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { violations } from '../../../lib/core/schema/violations.ts'
import { isHalt } from '../../../lib/runs/executor.ts'
import { ANSWER, type Answer, answerSchema } from './answer-schema.ts'
import { type Checked, checkEvidence } from './evidence.ts'
import { buildGraderPrompt, describeRejected, phasesOf } from './prompt.ts'

const ATTEMPTS = 2
const FOLLOWED = { yes: true, no: false, 'not-applicable': null }

/** The answer's verdict on each criterion that is pending. Totals, and ids that were not asked about, are ignored. */
function readVerdicts(answer: Answer, run: Grading): [id: string, verdict: Checked][] {
  return run.pending().flatMap((criterion) => {
    const given = answer.criteria.filter(({ id }) => String(id) === criterion.id)
    const verdicts = given.map((judgement) => checkEvidence(judgement, criterion, run))
    // Where two verdicts on one criterion disagree, the FAIL stands.
    const verdict = verdicts.find(({ passed }) => !passed) ?? verdicts[0]
    return verdict ? [[criterion.id, verdict]] : []
  })
}

function recordObservations(answer: Answer, run: Grading, phases: string[]): void {
  const followed = phases.flatMap((name, at) => {
    const given = answer.phases?.find(({ id }) => String(id) === String(at + 1))?.followed
    return given ? [{ name, followed: FOLLOWED[given] }] : []
  })
  run.observe({
    phases: followed.length > 0 ? followed : undefined,
    issues: answer.issues,
    ambiguities: answer.ambiguities,
  })
}

/** Gives the grader's answer, or what went wrong. */
async function askGrader(run: Grading, phases: string[], more: string, ctx: HookContext): Promise<Answer | string> {
  // Not in the worktree, where the run could have left settings or instructions for it.
  const { outcome, error, answer } = await withScratchDir((cwd) =>
    ctx.runAgent({
      purpose: 'grader',
      prompt: buildGraderPrompt(run, phases, cwd) + more,
      cwd,
      access: 'read-only',
      readDirs: [run.filesDir],
      schema: ANSWER,
      keepTranscript: false,
      cleanRoom: true,
      ephemeral: true,
    }),
  )
  if (outcome !== 'success') return `the grader failed: ${error ?? outcome}`
  return violations(answerSchema, answer).length > 0 ? 'the grader gave no valid answer' : (answer as Answer)
}

/** Tells a grader the rules that its evidence broke, once. Where it has nothing better, the first verdict stands. */
async function askForBetterEvidence(whole: Grading, weak: Map<string, Checked>, ctx: HookContext): Promise<void> {
  const run = { ...whole, pending: () => whole.pending().filter(({ id }) => weak.has(id)) }
  const answer = await askGrader(run, [], describeRejected(weak), ctx).catch((error: unknown) => {
    if (isHalt(error) || ctx.signal.aborted) throw error
    // As when a recording from before these rules is replayed, which has no second call.
    return messageOf(error)
  })
  if (typeof answer === 'string') ctx.log.warn(`A grader could not be asked for better evidence: ${answer}`)
  const better = typeof answer === 'string' ? [] : readVerdicts(answer, run)
  for (const [id, verdict] of [...better, ...weak]) run.grade(id, verdict)
}

/** Has a fresh, read-only agent grade the criteria that have no check. */
export async function gradeByModel(whole: Grading, ctx: HookContext): Promise<void> {
  const weak = new Map<string, Checked>()
  const run = { ...whole, pending: () => whole.pending().filter(({ id, check }) => !check && !weak.has(id)) }
  const phases = phasesOf(run.skill.text)
  let fault = ''
  for (let attempt = 0; attempt < ATTEMPTS && run.pending().length > 0; attempt++) {
    const answer = await askGrader(run, phases, '', ctx)
    fault = typeof answer === 'string' ? answer : 'the grader gave no verdict on it'
    if (typeof answer === 'string') continue
    for (const [id, verdict] of readVerdicts(answer, run)) {
      if (verdict.weakness) weak.set(id, verdict)
      else run.grade(id, verdict)
    }
    recordObservations(answer, run, phases)
  }
  for (const { id } of run.pending()) run.grade(id, { error: fault })
  if (weak.size > 0) await askForBetterEvidence(whole, weak, ctx)
}
