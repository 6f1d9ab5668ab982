import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { agentSettings } from '../core/agent/settings.ts'
import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt, UserError } from '../core/errors.ts'
import { warnOfLink } from '../core/files/links.ts'
import { expandPath, realPath } from '../core/files/paths.ts'
import { makeScratchDir } from '../core/files/scratch.ts'
import { fillTemplate } from '../core/files/template.ts'
import { ignoreFolder } from '../core/files/write.ts'
import { buildNext } from '../core/next.ts'
import { withLock } from '../core/store/lock.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { plural, printable } from '../core/text/text.ts'
import { consentFor } from '../evals/consent.ts'
import { withSource } from '../evals/execute.ts'
import { keepCopies } from '../evals/kept-copies.ts'
import { chooseSource, MAX_RUNS, newRunId, type PlanInput } from '../evals/plan.ts'
import { settingsText } from '../evals/plan-text.ts'
import { needAfter, type PoolLimits } from '../evals/run/pool.ts'
import { committedRubrics } from '../evals/shared-repository.ts'
import { filesOf } from '../evals/skill-copy.ts'
import { findEarlier, folderNameOf, PLAN_FILE } from '../evals/store.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { resolveReadableSkill } from '../skills/catalog/installed.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { queriesFile, readQueries } from './queries.ts'
import { type Bench, runTrials, Unfinished } from './trials.ts'
import { type TriggerPlan, triggerPlanFormat } from './trigger-schema.ts'

export interface TriggerInput extends PlanInput, PoolLimits {
  skill: string
  queries?: string
  runs?: number
  turns?: number
  rounds?: number
  model?: string
  yes?: boolean
  resume?: boolean
  run?: string
  out?: string
}

/** What `trigger` and `improve` each add to the plan, the consent, the control and the resuming that they share. */
export interface Experiment {
  folder: string
  rounds: number
  /** The most runs that it takes, without the control. It throws if the plan will not do. */
  runsFor(plan: TriggerPlan): number
  conduct(bench: Bench, skill: LoadedSkill): Promise<Outcome>
}

const TIMEOUT_SECONDS = 300
const CONTROLS = [
  'Use the skill "NAME" now.',
  'Load the skill "NAME" with the Skill tool, before you do anything else.',
]

async function makePlan(
  name: string,
  skill: LoadedSkill,
  file: string,
  input: TriggerInput,
  rounds: number,
  ctx: Context,
): Promise<TriggerPlan> {
  const { description, disableModelInvocation } = skill.fields
  const refuse = (fault: string, hint: string) =>
    new UserError('trigger.never', `${skill.path} ${fault}, so no model will choose it`, { hint })
  if (disableModelInvocation)
    throw refuse('has disable-model-invocation', 'It is invoked by name only. Remove that key to let it trigger.')
  if (description === undefined) throw refuse('has no description', 'Give it one.')
  const {
    permissionMode = null,
    allowedTools = [],
    timeoutSeconds = TIMEOUT_SECONDS,
  } = agentSettings(input, ctx.config.claude)
  const source = await chooseSource(input.dir, ctx)
  return {
    format_version: 1,
    run_id: newRunId(),
    created_at: new Date().toISOString(),
    source,
    rubric_paths: [
      ...[file, join(skill.dir, 'evals')].map(realPath),
      ...(source ? await committedRubrics(source, [name]) : []),
    ],
    permission_mode: permissionMode,
    allowed_tools: allowedTools,
    timeout_seconds: timeoutSeconds,
    name,
    description,
    model: input.model ?? null,
    queries: await readQueries(file),
    runs: input.runs ?? 3,
    turns: input.turns ?? 5,
    rounds,
  }
}

/** What is measured cannot change midway. The grant and the timeout can, since they may be why it stopped. */
async function resumed(plan: TriggerPlan, input: TriggerInput, ctx: Context): Promise<TriggerPlan> {
  const queries = input.queries === undefined ? undefined : await readQueries(expandPath(input.queries, ctx.cwd))
  const given = { queries, model: input.model, runs: input.runs, turns: input.turns, rounds: input.rounds }
  const changed = Object.entries(given).find(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, Reflect.get(plan, key)),
  )
  if (changed)
    throw new UserError('usage', `--${changed[0]} differs from that of the run ${plan.run_id}`, {
      hint: 'Leave it out, or start anew without --resume.',
    })
  const {
    permissionMode = plan.permission_mode,
    allowedTools = plan.allowed_tools,
    timeout = plan.timeout_seconds,
  } = input
  return { ...plan, permission_mode: permissionMode, allowed_tools: allowedTools, timeout_seconds: timeout }
}

/** If asking for the skill by name does not load it, a miss says nothing about its description. */
async function failedControl(bench: Bench, ctx: Context): Promise<Outcome['error']> {
  let detail = ''
  for (const control of CONTROLS) {
    const [[trial] = []] = await runTrials(
      [control.replace('NAME', bench.plan.name)],
      bench.plan.description,
      1,
      bench,
      ctx,
    )
    if (trial?.outcome === 'loaded') return undefined
    detail = trial?.detail || 'The agent did not load it'
  }
  const message = `The positive control failed, so nothing was measured: the skill was asked for by name. ${detail}`
  return {
    code: 'trigger.control',
    message,
    hint: 'Check it with `validate --target claude-code` and `catalog --host claude-code`.',
  }
}

async function conduct(
  plan: TriggerPlan,
  dir: string,
  skill: LoadedSkill,
  experiment: Experiment,
  limits: PoolLimits,
  ctx: Context,
): Promise<Outcome> {
  await sweepTemporaryScopes(ctx)
  return withSource(plan, async (source) => {
    const bench: Bench = {
      plan,
      dir,
      source,
      limits,
      costUsd: 0,
      progress: { done: 0, left: 0 },
      tried: new Set(),
      replayed: false,
    }
    let outcome: Outcome
    try {
      const error = await failedControl(bench, ctx)
      outcome = error ? { fields: {}, error } : await experiment.conduct(bench, skill)
    } catch (error) {
      const { reason } = ctx.signal
      if (!(error instanceof Unfinished) && !(reason instanceof Interrupt)) throw error
      const need = needAfter(bench, { ...bench.progress, left: Math.max(1, bench.progress.left) }, ctx)
      const next =
        need &&
        (await buildNext(uninterrupted(ctx), { ...need, flags: { ...need.flags, resume: true, run: plan.run_id } }))
      outcome = {
        fields: {},
        next,
        ...(reason instanceof Interrupt && { error: describeError(reason), exitCode: reason.exitCode }),
      }
    }
    const text =
      outcome.text && bench.replayed
        ? `${outcome.text}\nSome of these runs were replayed from a recording.`
        : outcome.text
    return {
      ...outcome,
      text,
      fields: {
        ...outcome.fields,
        run_id: plan.run_id,
        run_dir: dir,
        cost_usd: bench.costUsd,
        replayed: bench.replayed,
      },
    }
  })
}

async function askForQueries(name: string, skill: LoadedSkill, write: string, ctx: Context): Promise<Outcome> {
  const prompt = join(makeScratchDir(), 'write-queries.md')
  writeFileSync(prompt, fillTemplate('prompts/queries.md', { skill: skill.path, file: write }))
  const reason = `Skill "${name}" has no trigger queries.`
  return { fields: {}, next: await buildNext(ctx, { action: 'analyse', need: 'scenarios', reason, prompt, write }) }
}

/** Plans an experiment on a skill's description, asks for consent, and runs or resumes it. */
export async function runExperiment(experiment: Experiment, input: TriggerInput, ctx: Context): Promise<Outcome> {
  if (input.run !== undefined && !input.resume)
    throw new UserError('usage', '--run names an earlier run', { hint: 'Add --resume.' })
  const resolved = await resolveReadableSkill(input.skill, ctx, true)
  const { skill } = resolved
  const name = folderNameOf(resolved)
  const runsDir = join(
    input.out === undefined ? join(ctx.config.evals.dir, name) : expandPath(input.out, ctx.cwd),
    experiment.folder,
  )
  const file = queriesFile(input.queries, name, skill.dir, ctx)
  if (!input.resume && input.queries === undefined && !existsSync(file)) return askForQueries(name, skill, file, ctx)

  const earlier = input.resume ? findEarlier(name, runsDir, input.run) : undefined
  const stored = earlier === undefined ? undefined : readRecord(join(earlier, PLAN_FILE), triggerPlanFormat)
  const plan = stored
    ? await resumed(stored, input, ctx)
    : await makePlan(name, skill, file, input, experiment.rounds, ctx)
  const runs = experiment.runsFor(plan) + CONTROLS.length
  if (runs > MAX_RUNS)
    throw new UserError('usage', `That is more than ${MAX_RUNS} runs`, { hint: 'Use fewer queries, runs or rounds.' })
  if (plan.description !== skill.fields.description)
    ctx.log.warn(`The description has changed since ${plan.created_at}. This goes on with the one from then.`)
  const head = {
    skill_name: name,
    description: plan.description,
    plan: { queries: plan.queries.length, runs, turns: plan.turns },
  }
  const totals = `up to ${plural(runs, 'agent run')} of at most ${plural(plan.turns, 'turn')}`
  const next = stored ? undefined : await consentFor(totals, input.yes, ctx)
  if (next)
    return {
      fields: head,
      next,
      text: printable(
        `${settingsText(skill.path, plan)}\nQueries: ${plan.queries.length}, from ${file}\nIt takes ${totals}. Nothing has run.`,
      ),
    }

  const dir = earlier ?? join(runsDir, plan.run_id)
  warnOfLink(runsDir, ctx)
  mkdirSync(dir, { recursive: true })
  ignoreFolder(dir)
  if (!stored) keepCopies(dir, { skillDir: skill.dir, files: filesOf(skill, plan.rubric_paths) }, await ctx.secrets())
  return withLock(join(dir, 'lock'), { subject: `The run ${basename(dir)}`, waitMs: 0 }, async () => {
    writeRecord(join(dir, PLAN_FILE), plan)
    const outcome = await conduct(plan, dir, skill, experiment, input, ctx)
    return { ...outcome, fields: { ...head, ...outcome.fields } }
  })
}
