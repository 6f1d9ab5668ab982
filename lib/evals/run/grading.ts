import type { Criterion, Grading } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { violations } from '../../core/schema/violations.ts'
import { totalCost } from '../../runs/cost.ts'
import { isHalt } from '../../runs/executor.ts'
import { maskGrade } from '../masking.ts'
import { gradeSchema, type Scenario, type StoredGrade } from '../plan-schema.ts'
import { type ActiveRun, type Round, readSkillCopy } from './job.ts'
import type { Evidence } from './runner.ts'

const REBUILT = "had a command check in a rebuilt worktree, without the agent's commits or installed packages"

export const commandOf = ({ check }: Criterion) => (check?.type === 'command' ? String(check.run) : undefined)

/** Every criterion has a verdict. The grade must be of the plan's current grading. */
export const isGraded = (grade: StoredGrade | undefined, { criteria }: Scenario) =>
  criteria.every(({ id }) => grade?.verdicts.some(({ criterion }) => criterion === id))

/** What still holds of an earlier grade. A command's verdict outlives a regrade: the real worktree is gone by then. */
function carryOver(earlier: StoredGrade | undefined, { scenario, grading }: Round): StoredGrade {
  if (earlier?.grading === grading) return { ...earlier, error: '' }
  const grade: StoredGrade = {
    format_version: 1,
    grading,
    verdicts: [],
    commands: {},
    error: '',
    notes: [],
    phases: [],
    issues: [],
    ambiguities: [],
    cost_usd: 0,
  }
  for (const criterion of scenario.criteria) {
    const command = commandOf(criterion)
    const verdict = command && earlier?.verdicts.find((old) => earlier.commands[old.criterion] === command)
    if (!verdict) continue
    grade.verdicts.push({ ...verdict, criterion: criterion.id })
    grade.commands[criterion.id] = command
    grade.notes = ['kept the verdict of an unchanged command check from its first grading']
  }
  return grade
}

/**
 * Has the plugins grade whatever a run still lacks, and sends what they gave even if they were cut short.
 * `rebuilt` says that the evidence's worktree is not the one that the agent worked in.
 */
export async function gradeRun(
  { id: runId, round, worker }: ActiveRun,
  evidence: Evidence,
  { rebuilt, earlier }: { rebuilt: boolean; earlier?: StoredGrade },
  ctx: Context,
): Promise<void> {
  const { scenario, skill } = round
  const grade = carryOver(earlier, round)
  const settled = new Set(grade.verdicts.map(({ criterion }) => criterion))
  const errors: string[] = []
  const pending = () => scenario.criteria.filter(({ id }) => !settled.has(id))
  const accept = (changes: Partial<StoredGrade>) => {
    const [violation] = violations(gradeSchema, { ...grade, ...changes })
    if (violation) throw new TypeError(violation.message)
    Object.assign(grade, changes)
  }
  const grading: Grading = {
    ...evidence,
    scenario: { id: scenario.id, name: scenario.name, prompt: scenario.task.prompt, notes: scenario.notes },
    skill: { name: skill.name, text: await readSkillCopy(skill.byArm.skill, worker.content) },
    pending,
    grade(given, verdict) {
      const criterion = scenario.criteria.find(({ id }) => id === String(given))
      if (!criterion) throw new TypeError(`there is no criterion "${given}"`)
      const { id } = criterion
      if (settled.has(id)) return
      const command = commandOf(criterion)
      const isRerun = rebuilt && command !== undefined
      if (isRerun && !grade.notes.includes(REBUILT)) grade.notes.push(REBUILT)
      if ('error' in verdict) {
        errors.push(`Criterion ${id}: ${verdict.error}`)
      } else if (isRerun && !verdict.passed && /\bgit\b/.test(command)) {
        errors.push(`Criterion ${id}: its command uses git, and the run's commits are gone`)
      } else {
        const { passed, basis = 'check', reason = '', quote = '', entry = null, file = null } = verdict
        accept({ verdicts: [...grade.verdicts, { criterion: id, passed, basis, reason, quote, entry, file }] })
        if (command) grade.commands[id] = command
      }
      settled.add(id)
    },
    observe: ({ phases = grade.phases, issues = [], ambiguities = [] }) =>
      accept({ phases, issues: [...grade.issues, ...issues], ambiguities: [...grade.ambiguities, ...ambiguities] }),
  }
  const graderCtx = worker.metered(ctx, (cost) => Object.assign(grade, totalCost([grade, cost])))
  try {
    await ctx.bus.call('evalGrade', grading, graderCtx)
    for (const { id, check } of pending())
      errors.push(`No plugin graded criterion ${id}${check ? `, whose check is "${check.type}"` : ''}`)
  } catch (error) {
    if (isHalt(error) || ctx.signal.aborted) throw error
    errors.push(messageOf(error))
  } finally {
    const masked = maskGrade({ ...grade, error: errors[0] ?? '' }, await ctx.secrets())
    await worker.send({ type: 'grade', id: runId, grade: masked })
  }
}
