import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Secrets } from '../../hooks/plugin.ts'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { warnOfLink } from '../core/files/links.ts'
import { expandPath, realPath } from '../core/files/paths.ts'
import { makeScratchDir } from '../core/files/scratch.ts'
import { fillTemplate } from '../core/files/template.ts'
import { ignoreFolder } from '../core/files/write.ts'
import { buildNext } from '../core/next.ts'
import { withLock } from '../core/store/lock.ts'
import { describeUnseen } from '../scopes/repository.ts'
import { resolveReadableSkill } from '../skills/catalog/installed.ts'
import { namesOf } from '../skills/names.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { consentFor } from './consent.ts'
import { execute } from './execute.ts'
import { keepCopies } from './kept-copies.ts'
import { type EvalFields, NOTHING_RUN } from './output-schema.ts'
import { makePlan, type PlanInput } from './plan.ts'
import type { Plan, Scenario } from './plan-schema.ts'
import { describePlan, planTotals, renderPlan } from './plan-text.ts'
import { regradedPlan, resumedPlan } from './replan.ts'
import type { Limits } from './run/schedule.ts'
import { committedRubrics } from './shared-repository.ts'
import { filesAtRef, filesOf, hashFiles, writeSkillFiles } from './skill-copy.ts'
import { findEarlier, folderNameOf, jobStore, readPlan, skillCopyOf, writePlan } from './store.ts'
import { loadSuite, scenarioFolders, selectScenarios, withoutSlashCommand } from './suite/suite.ts'

export interface EvalInput extends PlanInput, Limits {
  skill: string
  scenarios?: string
  only?: string[]
  out?: string
  yes?: boolean
  resume?: boolean
  run?: string
}

interface Subject {
  name: string
  skill: LoadedSkill
  /** Where its evals are kept. */
  runsDir: string
  loadScenarios(): Promise<Scenario[]>
}

type Result = Promise<Outcome<EvalFields>>

const withRunLock = (dir: string, work: () => Result) =>
  withLock(join(dir, 'lock'), { subject: `The eval ${basename(dir)}`, waitMs: 0 }, work)

async function askForScenarios({ name, skill }: Subject, input: EvalInput, ctx: Context): Result {
  const write =
    input.scenarios === undefined
      ? (scenarioFolders(name, skill.dir, ctx)[0] ?? '')
      : expandPath(input.scenarios, ctx.cwd)
  const prompt = join(makeScratchDir(), 'design-scenarios.md')
  writeFileSync(prompt, fillTemplate('prompts/scenarios.md', { skill: skill.path, folder: write }))
  const reason = `Skill "${name}" has no scenarios to run.`
  return {
    fields: NOTHING_RUN,
    next: await buildNext(ctx, { action: 'analyse', need: 'scenarios', reason, prompt, write }),
  }
}

/** `undefined` if the developer has agreed already. */
async function askForConsent(plan: Plan, input: EvalInput, ctx: Context): Promise<Outcome<EvalFields> | undefined> {
  const fields = describePlan(plan, input.regrade)
  const next = await consentFor(planTotals(fields), input.yes, ctx)
  return next && { fields: { ...NOTHING_RUN, plan: fields }, text: renderPlan(fields, plan), next }
}

/** What is measured must be stored as it was written, or the eval could not be resumed. */
function warnOfKeptSecrets(skill: LoadedSkill, { scenarios }: Plan, { mask }: Secrets, ctx: Context): void {
  const texts = [{ source: skill.path, text: skill.text }, ...scenarios]
  for (const { source } of texts.filter((text) => !isDeepStrictEqual(mask(text), text)))
    ctx.log.warn(
      `${source} holds what looks like a secret. Reports mask it, but the eval's own copy of that file does not.`,
    )
}

async function startEval(subject: Subject, input: EvalInput, ctx: Context): Result {
  const { name, skill, runsDir } = subject
  const suite = await subject.loadScenarios()
  if (suite.length === 0) return askForScenarios(subject, input, ctx)
  const rubric_paths = [...new Set([join(skill.dir, 'evals'), ...suite.map(({ source }) => source)].map(realPath))]
  const files = filesOf(skill, rubric_paths)
  const previous =
    input.baselineRef === undefined ? undefined : await filesAtRef(skill, input.baselineRef, rubric_paths)
  const identity = { name, path: skill.path, names: namesOf(skill.path), hash: hashFiles(files) }
  const plan = await makePlan(
    { skill: identity, scenarios: selectScenarios(suite, input.only), rubric_paths },
    input,
    ctx,
  )

  for (const { file, message } of skill.bundle.faults)
    ctx.log.warn(`The runs will not have ${file ?? 'all of the skill'}. ${message}.`)
  if (previous && hashFiles(previous) === identity.hash)
    ctx.log.warn(`The skill at ${input.baselineRef} is the same as this one.`)
  const unseen =
    plan.source && plan.source.ref !== 'HEAD'
      ? await describeUnseen(plan.source.repo, [skill.dir, ...rubric_paths])
      : []
  for (const note of unseen) ctx.log.warn(note)
  const refusal = await askForConsent(plan, input, ctx)
  if (refusal) return refusal

  const dir = join(runsDir, plan.run_id)
  warnOfLink(runsDir, ctx)
  mkdirSync(dir, { recursive: true })
  ignoreFolder(dir)
  const secrets = await ctx.secrets()
  const inputs = plan.scenarios.flatMap(({ task }) => task.inputs.map(({ from }) => from))
  keepCopies(dir, { skillDir: skill.dir, files, inputs }, secrets)
  warnOfKeptSecrets(skill, plan, secrets, ctx)
  if (previous) writeSkillFiles(skillCopyOf(dir, 'previous'), previous)
  if (plan.source) plan.rubric_paths.push(...(await committedRubrics(plan.source, identity.names)))
  return withRunLock(dir, () => {
    writePlan(dir, plan)
    return execute(plan, dir, input, ctx)
  })
}

function continueEval(subject: Subject, input: EvalInput, ctx: Context): Result {
  const dir = findEarlier(subject.name, subject.runsDir, input.run)
  return withRunLock(dir, async () => {
    const stored = readPlan(dir) as Plan
    if (hashFiles(filesOf(subject.skill, stored.rubric_paths)) !== stored.skill.hash) {
      ctx.log.warn(`The skill has changed since ${stored.created_at}. This eval goes on with its copy from then.`)
    }
    const resumed = resumedPlan(
      stored,
      input,
      stored.jobs.some((job) => jobStore(dir, job).readRun()?.status === 'finished'),
    )
    const plan = input.regrade ? regradedPlan(resumed, await subject.loadScenarios(), ctx) : resumed
    const refusal = input.regrade ? await askForConsent(plan, input, ctx) : undefined
    if (refusal) return refusal
    writePlan(dir, plan)
    return execute(plan, dir, input, ctx)
  })
}

/** Measures a skill against a baseline. */
export async function evaluateSkill(input: EvalInput, ctx: Context): Result {
  const continues = input.resume || input.regrade
  if (input.run !== undefined && !continues)
    throw new UserError('usage', '--run names an earlier eval', { hint: 'Add --resume or --regrade.' })
  const resolved = await resolveReadableSkill(input.skill, ctx, true)
  const { skill } = resolved
  const name = folderNameOf(resolved)
  const home = input.out === undefined ? join(ctx.config.evals.dir, name) : expandPath(input.out, ctx.cwd)
  const loadScenarios = async () => {
    const suite = await loadSuite(scenarioFolders(name, skill.dir, ctx), input.scenarios, skill.dir, ctx)
    const names = namesOf(skill.path)
    return suite.map((scenario) => withoutSlashCommand(scenario, names, ctx))
  }
  const subject = { name, skill, runsDir: join(home, 'runs'), loadScenarios }
  return continues ? continueEval(subject, input, ctx) : startEval(subject, input, ctx)
}
