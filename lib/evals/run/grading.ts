import type { Criterion, Grading } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { violations } from '../../core/schema/violations.ts'
import type { ContentStore } from '../../runs/content.ts'
import { totalCost } from '../../runs/cost.ts'
import { isHalt } from '../../runs/executor.ts'
import { maskGrade } from '../masking.ts'
import { failIfAborted } from '../mocks/calls.ts'
import { gradeSchema, type Scenario, type StoredGrade } from '../plan-schema.ts'
import { leavesOf } from '../suite/checks.ts'
import { UNWATCHED } from './changes.ts'
import { asStored } from './citation.ts'
import { type ActiveRun, type Round, readSkillCopy } from './job.ts'
import type { Evidence } from './runner.ts'

const REBUILT = "had a command check in a rebuilt worktree, without the agent's commits or installed packages"

/** The commands that a criterion's check runs, one after the other, or `undefined` if it runs none. */
export function commandOf({ check }: Criterion): string | undefined {
  const lines = leavesOf(check).flatMap(({ type, run }) => (type === 'command' ? String(run) : []))
  return lines.length > 0 ? lines.join('; ') : undefined
}

/** A command may change the workspace, which the other checks must see as the run left it. */
export function commandsLast(criteria: Criterion[]): Criterion[] {
  const runsCommand = (criterion: Criterion) => Number(commandOf(criterion) !== undefined)
  return criteria.toSorted((a, b) => runsCommand(a) - runsCommand(b))
}

/** A command that passes by exiting with 0, and is all of its check. */
const isPlainCommand = ({ check }: Criterion) => check?.type === 'command' && Object.keys(check).length === 2

/** The same for two checks only if a verdict on one is a verdict on the other. */
const commandKey = (criterion: Criterion) =>
  isPlainCommand(criterion) ? commandOf(criterion) : commandOf(criterion) && JSON.stringify(criterion.check)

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
    const command = commandKey(criterion)
    const verdict = command && earlier?.verdicts.find((old) => earlier.commands[old.criterion] === command)
    if (!verdict) continue
    grade.verdicts.push({ ...verdict, criterion: criterion.id })
    grade.commands[criterion.id] = command
    grade.notes = ['kept the verdict of an unchanged command check from its first grading']
  }
  return grade
}

/** What a grader is told of the scenario and the skill. It is the same for every arm. */
export const describeSubject = async ({ scenario, skill }: Round, content: ContentStore) => ({
  scenario: { id: scenario.id, name: scenario.name, prompt: scenario.task.prompt, notes: scenario.notes },
  skill: { name: skill.name, names: skill.names, text: await readSkillCopy(skill.byArm.skill, content) },
})

interface RunHistory {
  /** The evidence's worktree is not the one that the agent worked in. */
  rebuilt: boolean
  /** It was given the skill, and not left to choose it. */
  wasForced?: boolean
  earlier?: StoredGrade
}

/** A stored run that was given the skill cannot show whether the agent would have chosen it. */
function refuseForcedChoice(grading: Grading): void {
  for (const { id, check } of grading.pending()) {
    if (leavesOf(check).some(({ type }) => type === 'skill_loaded'))
      grading.grade(id, { error: 'the skill was loaded for this run, so it shows no choice. Run the eval anew' })
  }
}

/** A rebuilt worktree lacks what the agent did in the folders that are not watched. */
function refuseUnwatched(grading: Grading): void {
  for (const { id, check } of grading.pending()) {
    const onFiles = leavesOf(check).filter(({ type, created }) => type === 'file_contains' || created === false)
    const folder = onFiles.flatMap(({ path }) => String(path).split('/')).find((name) => UNWATCHED.includes(name))
    if (folder) grading.grade(id, { error: `what the run left in ${folder} was not kept. Run the eval anew` })
  }
}

/** Has the plugins grade whatever a run still lacks, and sends what they gave even if they were cut short. */
export async function gradeRun(
  { id: runId, round, worker }: ActiveRun,
  evidence: Evidence & Pick<Grading, 'originals'>,
  { rebuilt, wasForced, earlier }: RunHistory,
  ctx: Context,
): Promise<void> {
  const secrets = await ctx.secrets()
  const { scenario } = round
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
    ...(await describeSubject(round, worker.content)),
    pending,
    grade(given, verdict) {
      const criterion = scenario.criteria.find(({ id }) => id === String(given))
      if (!criterion) throw new TypeError(`there is no criterion "${given}"`)
      const { id } = criterion
      if (settled.has(id)) return
      const command = commandKey(criterion)
      const isRerun = rebuilt && command !== undefined
      if (isRerun && !grade.notes.includes(REBUILT)) grade.notes.push(REBUILT)
      if ('error' in verdict) {
        errors.push(`Criterion ${id}: ${verdict.error}`)
      } else if (isRerun && !(verdict.passed && isPlainCommand(criterion)) && /\bgit\b/.test(command)) {
        errors.push(`Criterion ${id}: its command uses git, and the run's commits are gone`)
      } else {
        const { passed, basis = 'check', reason = '', quote = '', entry = null, file = null, at } = verdict
        const full = { criterion: id, passed, basis, reason, quote, entry, file, ...(at !== undefined && { at }) }
        accept({ verdicts: [...grade.verdicts, asStored(full, evidence, secrets)] })
        if (command) grade.commands[id] = command
      }
      settled.add(id)
    },
    observe: ({ phases = grade.phases, issues = [], ambiguities = [] }) =>
      accept({ phases, issues: [...grade.issues, ...issues], ambiguities: [...grade.ambiguities, ...ambiguities] }),
  }
  const graderCtx = worker.metered(ctx, (cost) => Object.assign(grade, totalCost([grade, cost])))
  try {
    // Before the hook, so that no plugin passes a criterion of such a run.
    failIfAborted(grading)
    if (wasForced) refuseForcedChoice(grading)
    if (rebuilt) refuseUnwatched(grading)
    await ctx.bus.call('evalGrade', grading, graderCtx)
    for (const { id, check } of pending())
      errors.push(`No plugin graded criterion ${id}${check ? `, whose check is "${check.type}"` : ''}`)
  } catch (error) {
    if (isHalt(error) || ctx.signal.aborted) throw error
    errors.push(messageOf(error))
  } finally {
    const masked = maskGrade({ ...grade, error: errors[0] ?? '' }, secrets)
    await worker.send({ type: 'grade', id: runId, grade: masked })
  }
}
