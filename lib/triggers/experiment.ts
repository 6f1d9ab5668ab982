// What `trigger` and `improve` share as experiments of lib/runs: the plan, the positive control and the common fields.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { DEFAULT_AGENT, withAgent } from '../core/agent/choice.ts'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, realPath } from '../core/files/paths.ts'
import { fillTemplate } from '../core/files/template.ts'
import { plural } from '../core/text/text.ts'
import { agentsOf, testedAgent } from '../runs/agents.ts'
import { totalCost } from '../runs/cost.ts'
import type { Draft, Experiment } from '../runs/experiment.ts'
import {
  checkRunCount,
  conditionsOf,
  findSubject,
  planPlugin,
  type RunInput,
  readOwnFiles,
  refuseChanges,
  type Subject,
  startPlan,
} from '../runs/plan.ts'
import type { Session } from '../runs/session.ts'
import { plannedWorkspace, sandboxText, setupText, workspaceText } from '../runs/settings-text.ts'
import { askForTests } from '../runs/test-files.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { openTriggerRun, runTrials, type TriggerRun } from './dispatch.ts'
import { queriesFile, readQueries } from './queries.ts'
import { readProposals, readTrials, trialIdOf } from './store.ts'
import { type TriggerPlan, triggerPlanFormat } from './trigger-schema.ts'

const DEFAULT_TIMEOUT_SECONDS = 300
const DEFAULT_RUNS = 3
const DEFAULT_TURNS = 5

export interface TriggerInput extends RunInput {
  queries?: string
  runs?: number
  turns?: number
  rounds?: number
  model?: string
}

/** Where `trigger` and `improve` differ. */
export interface TriggerMethod {
  folder: string
  rounds: number
  /** The most runs that it takes, without the control. It throws if the plan will not do. */
  countRuns(plan: TriggerPlan): number
  measure(run: TriggerRun, skill: LoadedSkill): Promise<Outcome>
}

const controlQueries = ({ name }: TriggerPlan) => [
  `Use the skill "${name}" now.`,
  `Load the skill "${name}" with the Skill tool, before you do anything else.`,
]

/** The description that a model would choose the skill by. */
function requireDescription({ path, fields }: LoadedSkill): string {
  const refuse = (fault: string, hint: string) =>
    new UserError('trigger.never', `${path} ${fault}, so no model will choose it`, { hint })
  if (fields.disableModelInvocation)
    throw refuse('has disable-model-invocation', 'It is invoked by name only. Remove that key to let it trigger.')
  if (fields.description === undefined) throw refuse('has no description', 'Give it one.')
  return fields.description
}

async function askForQueries({ name, skill }: Subject, file: string, ctx: Context): Promise<Outcome> {
  const prompt = { name: 'write-queries.md', text: fillTemplate('prompts/queries.md', { skill: skill.path, file }) }
  return { fields: {}, next: await askForTests(`Skill "${name}" has no trigger queries.`, file, prompt, ctx) }
}

/** Where the model chooses by name alone, a rate is still true, but one description is as good as another. */
function judgeDescription(hidden: string | undefined, { rounds }: TriggerPlan) {
  if (hidden === undefined || rounds === 0) return { hidden }
  const message = "The model is not shown the skill's description, so no other can do better"
  return { hidden, error: { code: 'trigger.description-hidden', message, hint: hidden } }
}

/** If asking for the skill by name does not load it, a miss says nothing about its description. */
async function runControl(run: TriggerRun, ctx: Context): Promise<{ error?: Outcome['error']; hidden?: string }> {
  const { target } = testedAgent(run.plan, ctx)
  let detail = ''
  for (const query of controlQueries(run.plan)) {
    const [[trial] = []] = await runTrials([query], run.plan.description, 1, { ...run, isControl: true }, ctx)
    if (trial?.outcome === 'loaded') return judgeDescription(trial.description_hidden, run.plan)
    detail = trial?.detail || 'The agent did not load it'
  }
  const message = `The positive control failed, so nothing was measured: the skill was asked for by name. ${detail}`
  const commands = target ? `\`validate --target ${target}\` and \`catalog --host ${target}\`` : '`validate`'
  return { error: { code: 'trigger.control', message, hint: `Check it with ${commands}.` } }
}

function methodText(plan: TriggerPlan, ctx: Context): string {
  const conditions = conditionsOf(plan)
  const setup = plan.user_setup ? setupText(conditions, plan.user_setup) : 'not known'
  const workspace = workspaceText(plannedWorkspace(plan, ctx))
  const { tested } = agentsOf(plan)
  const agent = tested === DEFAULT_AGENT ? '' : `Agent: ${tested}. `
  return `${agent}Each run had ${workspace}. Sandbox: ${sandboxText(conditions)}. Your own set-up in the runs: ${setup}.`
}

/** How many stored trials enter a rate. */
function countMeasured(plan: TriggerPlan, dir: string): number {
  const controls = controlQueries(plan).map((query) => trialIdOf(plan.description, query, 1))
  return [...readTrials(dir)].filter(([id, { outcome }]) => outcome !== 'error' && !controls.includes(id)).length
}

export async function defineTriggerExperiment(
  method: TriggerMethod,
  input: TriggerInput,
  ctx: Context,
): Promise<Experiment<TriggerPlan>> {
  const subject = await findSubject(input, ctx)
  const { name, skill } = subject
  const file = queriesFile(input.queries, name, skill.dir, ctx)
  const countAllRuns = (plan: TriggerPlan) => method.countRuns(plan) + controlQueries(plan).length

  async function draftPlan(): Promise<Draft<TriggerPlan> | Outcome> {
    if (input.queries === undefined && !existsSync(file)) return askForQueries(subject, file, ctx)
    const description = requireDescription(skill)
    const rubricPaths = [file, join(skill.dir, 'evals')].map(realPath)
    const settings = { rubricPaths, defaultTimeout: DEFAULT_TIMEOUT_SECONDS }
    // Nothing is graded here and nobody answers, so the config's agents for that have no part.
    const { id } = withAgent(ctx, input.agent).agent
    const helpers = { graderAgent: id, personaAgent: id }
    const base = await startPlan(subject, settings, { ...input, ...helpers, load: 'auto' }, ctx)
    const { planned, copy } = await planPlugin(skill, base)
    const plan: TriggerPlan = {
      ...base,
      ...(planned && { plugin: planned }),
      name,
      description,
      model: input.model ?? null,
      queries: await readQueries(file),
      runs: input.runs ?? DEFAULT_RUNS,
      turns: input.turns ?? DEFAULT_TURNS,
      rounds: method.rounds,
    }
    checkRunCount(countAllRuns(plan), 'Use fewer queries, runs or rounds.')
    return {
      plan,
      files: await readOwnFiles(skill, plan),
      plugin: copy,
      quoted: [{ source: file, content: plan.queries }],
      givenPaths: plan.source ? [join(plan.source.repo, testedAgent(plan, ctx).skillsDir)] : [],
    }
  }

  const planFields = (plan: TriggerPlan) => ({
    skill_name: name,
    description: plan.description,
    plan: { queries: plan.queries.length, runs: countAllRuns(plan), turns: plan.turns },
    agent: agentsOf(plan).tested,
    conditions: conditionsOf(plan),
    user_setup: plan.user_setup,
  })

  function commonFields({ plan, dir, spent }: Session<TriggerPlan>) {
    const stored = [...readTrials(dir).values(), ...readProposals(dir, plan)]
    const total = totalCost(stored)
    return {
      ...planFields(plan),
      cost_usd: spent.cost_usd,
      total_cost_usd: total.cost_usd,
      cost_known: spent.cost_known && total.cost_known,
      replayed: stored.some(({ replayed }) => replayed),
    }
  }

  return {
    subject,
    folder: method.folder,
    format: triggerPlanFormat,
    draftPlan,
    async resumePlan(plan) {
      const queries = input.queries === undefined ? undefined : await readQueries(expandPath(input.queries, ctx.cwd))
      refuseChanges(plan, {
        queries: [queries, plan.queries],
        model: [input.model, plan.model],
        runs: [input.runs, plan.runs],
        turns: [input.turns, plan.turns],
        rounds: [input.rounds, plan.rounds],
      })
      return plan
    },
    hasResults: (plan, dir) => countMeasured(plan, dir) > 0,
    describePlan(plan) {
      const totals = `up to ${plural(countAllRuns(plan), 'agent run')} of at most ${plural(plan.turns, 'turn')}`
      const text = `Queries: ${plan.queries.length}, from ${file}\nIt takes ${totals}.`
      return { fields: planFields(plan), totals, text }
    },
    async measure(session) {
      const run = await openTriggerRun(session, ctx)
      const { error, hidden } = await runControl(run, ctx)
      const outcome = error ? { fields: {}, error } : await method.measure(run, skill)
      const fields = { ...commonFields(session), ...outcome.fields, description_hidden: hidden }
      if (outcome.text && hidden) outcome.text += `\nThese rates are those of the skill's name. ${hidden}`
      if (outcome.text) outcome.text = `${methodText(session.plan, ctx)}\n\n${outcome.text}`
      if (outcome.text && fields.replayed) outcome.text += '\nSome of these runs were replayed from a recording.'
      return { ...outcome, fields }
    },
    countRunsLeft: ({ plan, dir }) =>
      method.countRuns(plan) - countMeasured(plan, dir) - readProposals(dir, plan).length,
    reportUnfinished: async (session) => ({ fields: commonFields(session) }),
  }
}
