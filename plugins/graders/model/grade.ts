import type { Grading } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { withScratchDir } from '../../../lib/core/files/scratch.ts'
import { violations } from '../../../lib/core/schema/violations.ts'
import { ANSWER, type Answer, answerSchema } from './answer-schema.ts'
import { checkEvidence } from './evidence.ts'
import { buildGraderPrompt, phasesOf } from './prompt.ts'

const ATTEMPTS = 2
const FOLLOWED = { yes: true, no: false, 'not-applicable': null }

/** Records the verdicts by id. Totals, and ids that were not asked about, are ignored. */
function recordAnswer(answer: Answer, run: Grading, phases: string[]): void {
  for (const { id } of run.pending()) {
    const verdicts = answer.criteria.filter((one) => String(one.id) === id).map((one) => checkEvidence(one, run))
    // Where two verdicts on one criterion disagree, the FAIL stands.
    const verdict = verdicts.find(({ passed }) => !passed) ?? verdicts[0]
    if (verdict) run.grade(id, verdict)
  }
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

/** Has a fresh, read-only agent grade the criteria that have no check. */
export async function gradeByModel(whole: Grading, ctx: HookContext): Promise<void> {
  const run = { ...whole, pending: () => whole.pending().filter(({ check }) => !check) }
  const phases = phasesOf(run.skill.text)
  let fault = ''
  for (let attempt = 0; attempt < ATTEMPTS && run.pending().length > 0; attempt++) {
    // Not in the worktree, where the run could have left settings or instructions for it.
    const { outcome, error, answer } = await withScratchDir((cwd) =>
      ctx.runAgent({
        purpose: 'grader',
        prompt: buildGraderPrompt(run, phases, cwd),
        cwd,
        access: 'read-only',
        readDirs: [run.filesDir],
        schema: ANSWER,
        keepTranscript: false,
        cleanRoom: true,
        ephemeral: true,
      }),
    )
    if (outcome !== 'success') fault = `the grader failed: ${error ?? outcome}`
    else if (violations(answerSchema, answer).length > 0) fault = 'the grader gave no valid answer'
    else {
      recordAnswer(answer as Answer, run, phases)
      fault = 'the grader gave no verdict on it'
    }
  }
  for (const { id } of run.pending()) run.grade(id, { error: fault })
}
