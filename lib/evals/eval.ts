// `eval`: measures a skill against a baseline, as an experiment of lib/runs.

import { join } from 'node:path'
import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, realPath } from '../core/files/paths.ts'
import { fillTemplate } from '../core/files/template.ts'
import { unique } from '../core/lists.ts'
import { testedAgent } from '../runs/agents.ts'
import type { Draft, Experiment } from '../runs/experiment.ts'
import { runExperiment } from '../runs/life-cycle.ts'
import {
  conditionsOf,
  findSubject,
  hashFiles,
  planPlugin,
  readOwnFiles,
  type Subject,
  startPlan,
} from '../runs/plan.ts'
import { type Session, Unfinished } from '../runs/session.ts'
import { askForTests } from '../runs/test-files.ts'
import { ROOT_SKILL_PARTS } from '../skills/skill-file.ts'
import { checkScenariosFit } from './agent-fit.ts'
import { collectRounds, runRounds } from './dispatch.ts'
import { NOTHING_RUN } from './output-schema.ts'
import {
  applyResumeFlags,
  type EvalInput,
  planRuns,
  readMaxRounds,
  readRequire,
  readShard,
  refuseOtherScenarios,
  regradePlan,
  runsOf,
} from './plan.ts'
import { type Plan, planFormat } from './plan-schema.ts'
import { describePlan } from './plan-text.ts'
import { readFilesAtRef } from './previous-version.ts'
import { NOT_FINISHED } from './results/fairness.ts'
import { publish } from './results/publish.ts'
import { storedEval } from './results/read.ts'
import { setupScriptKey } from './run/job.ts'
import { checkInputsStayInside } from './sandbox-inputs.ts'
import { withSpendingKept } from './spending.ts'
import { runStore } from './store.ts'
import { loadSuite, type Suite, scenarioFolders, selectScenarios, withoutSlashCommand } from './suite/suite.ts'
import { countUnstarted, runUntilClear } from './until-clear.ts'

const DEFAULT_TIMEOUT_SECONDS = 1800

async function loadScenarios({ name, names, skill }: Subject, input: EvalInput, ctx: Context): Promise<Suite> {
  const suite = await loadSuite(scenarioFolders(name, skill.dir, ctx), input.scenarios, skill.dir, ctx)
  const scenarios = suite.scenarios
    .map((scenario) => withoutSlashCommand(scenario, names, ctx))
    .map((scenario) => ({ ...scenario, task: { ...scenario.task, model: input.model ?? scenario.task.model } }))
  return { ...suite, scenarios }
}

async function askForScenarios({ name, skill }: Subject, input: EvalInput, ctx: Context): Promise<Outcome> {
  const [usualFolder = ''] = scenarioFolders(name, skill.dir, ctx)
  const folder = input.scenarios === undefined ? usualFolder : expandPath(input.scenarios, ctx.cwd)
  const prompt = {
    name: 'design-scenarios.md',
    text: fillTemplate('prompts/scenarios.md', { skill: skill.path, folder }),
  }
  return {
    fields: NOTHING_RUN,
    next: await askForTests(`Skill "${name}" has no scenarios to run.`, folder, prompt, ctx),
  }
}

/** Refuses, or warns of, conditions that do not suit this skill or these scenarios. */
async function checkConditions(plan: Plan, { skill }: Subject, input: EvalInput, ctx: Context): Promise<void> {
  const { load, sandbox } = conditionsOf(plan)
  checkScenariosFit(plan, ctx)
  if (load === 'auto' && skill.fields.disableModelInvocation) {
    throw new UserError('usage', `${skill.path} has disable-model-invocation, so no model will choose it`, {
      hint: 'Leave out --load auto, and it is invoked as a user would invoke it.',
    })
  }
  if (input.dir !== undefined && plan.scenarios.some(({ empty_start }) => empty_start))
    ctx.log.warn('A `claude plugin eval` case starts in an empty folder, so --dir does not apply to it.')
  const fewest = Math.min(
    ...plan.scenarios.map((scenario) => runsOf(plan, scenario).filter(({ arm }) => arm === 'previous').length),
  )
  if (plan.baseline_ref !== null && fewest < 3)
    ctx.log.warn(
      'With under 3 runs of each version, a loss in one scenario or criterion cannot be told from chance. --runners 5 can show one.',
    )
  if (plan.skill_places?.includes('')) {
    const parts = ROOT_SKILL_PARTS.join(', ')
    ctx.log.warn(
      `The skill is the repository's root, so the baseline has all its files but ${parts}. --dir can name another repository.`,
    )
  }
  if (!sandbox) return
  const ownDirs = [skill.dir, ...(plan.plugin ? [plan.plugin.root] : [])]
  await checkInputsStayInside(plan.scenarios, ownDirs, ctx)
}

async function draftPlan(subject: Subject, input: EvalInput, ctx: Context): Promise<Draft<Plan> | Outcome> {
  const { name, names, skill } = subject
  const { scenarios: suite, skipped } = await loadScenarios(subject, input, ctx)
  if (suite.length === 0) return askForScenarios(subject, input, ctx)
  const scenarios = selectScenarios(suite, input.only)
  const rubricPaths = unique([join(skill.dir, 'evals'), ...suite.map(({ source }) => source)].map(realPath))
  const { baselineRef } = input
  const base = await startPlan(subject, { rubricPaths, defaultTimeout: DEFAULT_TIMEOUT_SECONDS }, input, ctx)
  const files = await readOwnFiles(skill, base)
  const { planned, copy } = await planPlugin(skill, base)
  const previous =
    baselineRef === undefined ? undefined : await readFilesAtRef(skill, planned, baselineRef, base.rubric_paths)
  const jobs = planRuns(scenarios, input, ctx)
  const plan: Plan = {
    ...base,
    ...(planned && { plugin: planned }),
    skill: { name, path: skill.path, names, hash: hashFiles(files) },
    baseline_ref: baselineRef ?? null,
    shard: readShard(input.shard, scenarios.length),
    threshold: input.threshold ?? ctx.config.evals.threshold,
    grading: 1,
    scenarios,
    ...(skipped.length > 0 && { skipped }),
    jobs,
    ...readRequire(input, jobs),
    ...(input.untilClear && { max_rounds: readMaxRounds(input) }),
  }
  await checkConditions(plan, subject, input, ctx)
  const inputs = scenarios.flatMap(({ task }) => task.inputs.map(({ from }) => from))
  const quoted = scenarios.map((scenario) => ({ source: scenario.source, content: scenario }))
  const plugin = copy && { ...copy, previousFiles: previous?.pluginFiles }
  const draft = { plan, files, previousFiles: previous?.files, plugin, inputs, quoted }
  if (isSameAsPrevious(draft)) ctx.log.warn(`The skill at ${baselineRef} is the same as this one.`)
  return draft
}

export const isSameAsPrevious = ({ files, previousFiles, plugin }: Draft<Plan>) =>
  previousFiles !== undefined &&
  hashFiles([...previousFiles, ...(plugin?.previousFiles ?? [])]) === hashFiles([...files, ...(plugin?.files ?? [])])

function findLocalPaths(plan: Plan): Record<string, string> {
  const { scenarios } = plan
  const paths: Record<string, string> = {}
  for (const { id, task } of scenarios) if (task.setup_script) paths[setupScriptKey(id)] = task.setup_script
  return paths
}

/** `runSome` does what is left of the runs with some numbers. */
export async function defineEval(input: EvalInput, ctx: Context, runSome = runRounds): Promise<Experiment<Plan>> {
  const subject = await findSubject(input, ctx)
  const report = (session: Session<Plan>, unfinished?: string) =>
    publish(
      { ...storedEval(session), unfinished },
      join(subject.resultsDir, 'reports'),
      unfinished ? uninterrupted(ctx) : ctx,
    )
  return {
    subject,
    folder: 'runs',
    format: planFormat,
    draftPlan: () => draftPlan(subject, input, ctx),
    async resumePlan(stored, hasResults) {
      const plan = applyResumeFlags(stored, input, hasResults)
      if (!input.regrade) {
        refuseOtherScenarios(plan, input.scenarios, ctx)
        return plan
      }
      const regraded = regradePlan(plan, await loadScenarios(subject, input, ctx), ctx)
      checkScenariosFit(regraded, ctx)
      return regraded
    },
    hasResults: (plan, dir) => plan.jobs.some(({ id }) => runStore(dir, id).readRun()?.status === 'finished'),
    describePlan: (plan) => describePlan(plan, testedAgent(plan, ctx), input.regrade),
    localPaths: findLocalPaths,
    async measure(session) {
      const run = () =>
        session.plan.max_rounds ? runUntilClear(runSome, session, input, ctx) : runSome(session, input, ctx)
      try {
        await collectRounds(session)
        await withSpendingKept(session, ctx, run)
      } catch (error) {
        // Or the newest report would be an earlier eval's. A fault in writing it must not hide the first one.
        if (!(error instanceof Unfinished || ctx.signal.aborted))
          await report(session, 'An error stopped the eval').catch(() => {})
        throw error
      }
      return report(session)
    },
    countRunsLeft: (session) => (session.plan.max_rounds && !input.regrade ? countUnstarted(session) : 0),
    async reportUnfinished(session, { need }) {
      if (ctx.signal.aborted) return report(session, 'The eval was interrupted')
      const outcome = await report(session, NOT_FINISHED)
      // When the agent could not even start, showing the report would only bury the need.
      return need === 'limit' ? outcome : { fields: NOTHING_RUN }
    },
  }
}

export const evaluateSkill = async (input: EvalInput, ctx: Context) =>
  runExperiment(await defineEval(input, ctx), input, ctx)
