import type { Criterion, Grading } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { violations } from '../../core/schema/violations.ts'
import { maskGrade } from '../masking.ts'
import { gradeSchema, type Plan, type Scenario, type StoredGrade } from '../plan-schema.ts'
import { jobStore } from '../store.ts'
import { type Assignment, type Evidence, skillTextOf } from './runner.ts'
import { isHalt, metered } from './session.ts'

const REBUILT = "had a command check in a rebuilt worktree, without the agent's commits or installed packages"

const commandOf = ({ check }: Criterion) => (check?.type === 'command' ? String(check.run) : undefined)

/** Every criterion has a verdict. The grade must be of the plan's current grading. */
export const isGraded = (grade: StoredGrade | undefined, { criteria }: Scenario) =>
  criteria.every(({ id }) => grade?.verdicts.some(({ criterion }) => criterion === id))

/** What still holds of an earlier grade. A command's verdict outlives a regrade: the real worktree is gone by then. */
function carryOver(earlier: StoredGrade | undefined, { criteria }: Scenario, { grading }: Plan): StoredGrade {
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
  for (const criterion of criteria) {
    const command = commandOf(criterion)
    const verdict = command && earlier?.verdicts.find((old) => earlier.commands[old.criterion] === command)
    if (!verdict) continue
    grade.verdicts.push({ ...verdict, criterion: criterion.id })
    grade.commands[criterion.id] = command
    grade.notes = ['kept the verdict of an unchanged command check from its first grading']
  }
  return grade
}

/** Has the plugins grade whatever a run still lacks, and saves what they gave even if they were cut short. */
export async function gradeRun(
  { job, scenario, session }: Assignment,
  evidence: Evidence,
  worktree: { path(): Promise<string>; rebuilt: boolean },
  ctx: Context,
): Promise<void> {
  const store = jobStore(session.dir, job)
  const grade = carryOver(store.readGrade(), scenario, session.plan)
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
    skill: { name: session.plan.skill.name, text: skillTextOf(session, 'skill') },
    worktree: worktree.path,
    pending,
    grade(given, verdict) {
      const criterion = scenario.criteria.find(({ id }) => id === String(given))
      if (!criterion) throw new TypeError(`there is no criterion "${given}"`)
      const { id } = criterion
      if (settled.has(id)) return
      const command = commandOf(criterion)
      const rerun = worktree.rebuilt && command !== undefined
      if (rerun && !grade.notes.includes(REBUILT)) grade.notes.push(REBUILT)
      if ('error' in verdict) errors.push(`Criterion ${id}: ${verdict.error}`)
      else if (rerun && !verdict.passed && /\bgit\b/.test(command))
        errors.push(`Criterion ${id}: its command uses git, and the run's commits are gone`)
      else {
        const { passed, basis = 'check', reason = '', quote = '', entry = null, file = null } = verdict
        accept({ verdicts: [...grade.verdicts, { criterion: id, passed, basis, reason, quote, entry, file }] })
        if (command) grade.commands[id] = command
      }
      settled.add(id)
    },
    observe: ({ phases = grade.phases, issues = [], ambiguities = [] }) =>
      accept({ phases, issues: [...grade.issues, ...issues], ambiguities: [...grade.ambiguities, ...ambiguities] }),
  }
  const graderCtx = metered(session, ctx, ({ usage }) => {
    grade.cost_usd += usage.costUsd
  })
  try {
    await ctx.bus.call('evalGrade', grading, graderCtx)
    errors.push(
      ...pending().map(
        ({ id, check }) => `No plugin graded criterion ${id}${check ? `, whose check is "${check.type}"` : ''}`,
      ),
    )
  } catch (error) {
    if (isHalt(error) || ctx.signal.aborted) throw error
    errors.push(messageOf(error))
  } finally {
    store.writeGrade(maskGrade({ ...grade, error: errors[0] ?? '' }, await ctx.secrets()))
  }
}
