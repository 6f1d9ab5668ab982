// Plans a suite: an ordinary eval for each skill that is to run, on each agent and model.

import { dirname } from 'node:path'
import type { Context } from '../core/context.ts'
import { describeError, UserError } from '../core/errors.ts'
import { expandPath, realPath } from '../core/files/paths.ts'
import { removeTree } from '../core/files/write.ts'
import { unique } from '../core/lists.ts'
import { defineEval, isSameAsPrevious } from '../evals/eval.ts'
import { type EvalInput, readShard } from '../evals/plan.ts'
import type { Plan } from '../evals/plan-schema.ts'
import type { Draft } from '../runs/experiment.ts'
import { newRunId } from '../runs/plan.ts'
import { isRepository } from '../runs/source.ts'
import { givenPathsOf, keepDraft, warnOfDraft } from '../runs/steps.ts'
import { findUncommittedWarnings } from '../scopes/repository.ts'
import type { History } from './changes/history.ts'
import {
  type Column,
  checkFlags,
  evalInputOf,
  hashSettings,
  listColumns,
  resultsRootOf,
  type SuiteInput,
} from './input.ts'
import { findOtherSkills } from './other-skills.ts'
import { createOutline, type Outline } from './outline.ts'
import type { PlannedEval, SuitePlan } from './plan-schema.ts'
import { hashInputs } from './reuse/keys.ts'
import { createSuiteFolder, type StoredSuite } from './store.ts'
import { type SurveyedSkill, surveySkills } from './survey.ts'

const MAX_EVALS = 2000
const MAX_RUNS = 50_000

function checkSize(count: number, most: number, what: string): void {
  if (count <= most) return
  const hint = 'Name fewer skills, agents or models, or split the suite with --shard.'
  throw new UserError('usage', `That is more than ${most} ${what} in one suite`, { hint })
}

async function draftEval(input: EvalInput, ctx: Context) {
  const experiment = await defineEval(input, ctx)
  const draft = await experiment.draftPlan()
  if ('plan' in draft) return { experiment, draft }
  throw new UserError('scenario.missing', 'Its scenarios have just been removed', { hint: 'Run the suite again.' })
}

/** With the old version as an arm, where there is one that differs. */
async function draftWithOldArm(skill: SurveyedSkill, input: EvalInput, history: History | undefined, ctx: Context) {
  if (!history) return draftEval(input, ctx)
  const { ref, skillDirs } = history.old
  const isNew = !skillDirs.has(realPath(dirname(skill.path)))
  const compared = isNew ? undefined : await draftEval({ ...input, baselineRef: ref }, ctx)
  if (compared && !isSameAsPrevious(compared.draft)) return compared
  const why = isNew ? `${ref} has no skill in this folder` : `Its own files are the same at ${ref}`
  skill.notes = unique([...skill.notes, `${why}, so it is not compared with an old version.`])
  // Rounds must have something to compare with.
  return draftEval(input.untilClear ? { ...input, baselines: undefined } : input, ctx)
}

/**
 * If the developer has agreed already, each eval is stored as soon as it is planned, so that only one skill's files
 * are in memory at a time.
 */
export async function planSuite(
  input: SuiteInput,
  isAgreed: boolean,
  ctx: Context,
): Promise<{ suite: StoredSuite; outline: Outline }> {
  const root = resultsRootOf(input, ctx)
  const columns = listColumns(input, ctx)
  checkFlags(input, columns, ctx)
  const { skills, commit, history } = await surveySkills(input, ctx)
  const toRun = skills.filter(({ state }) => state === 'planned')
  checkSize(toRun.length * columns.length, MAX_EVALS, 'evals')
  const outline = createOutline(root, input, ctx)
  const keptDirs: string[] = []
  const givenPaths = new Set([root])
  let source: Plan['source'] = null
  let runs = 0

  async function planEval(skill: SurveyedSkill, column: Column): Promise<PlannedEval> {
    const flags = { ...evalInputOf(input, skill, column, ctx), only: skill.only }
    const { experiment, draft } = await draftWithOldArm(skill, flags, history, ctx)
    const others = await findOtherSkills(experiment.subject.skill, draft.plan, ctx.configFile)
    if (others.length > 0) draft.plan.other_skills = others
    const warn = (note: string) => {
      skill.notes = unique([...skill.notes, note])
    }
    await warnOfDraft(experiment.subject, draft, { ...ctx, log: { ...ctx.log, warn } })
    const planned = { ...column, run_id: draft.plan.run_id, error: null, inputs: await hashInputs(draft) }
    await outline.add(skill, planned, draft.plan)
    noteNeeds(givenPathsOf(experiment.subject, draft), draft)
    if (isAgreed) keptDirs.push(await keepDraft(experiment, draft, ctx))
    return planned
  }

  function noteNeeds(paths: string[], { plan }: Draft<Plan>): void {
    for (const path of paths) givenPaths.add(path)
    if (plan.scenarios.some(({ empty_start }) => !empty_start)) source = plan.source
    runs += plan.jobs.length
  }

  try {
    for (const skill of toRun) {
      for (const column of columns) {
        ctx.log.progress(`Planning ${skill.name}`)
        const planned = await planEval(skill, column).catch((error: unknown) => {
          ctx.signal.throwIfAborted()
          return { ...column, run_id: null, error: describeError(error), inputs: [] }
        })
        skill.evals.push(planned)
        checkSize(runs, MAX_RUNS, 'runs')
      }
    }
  } catch (error) {
    for (const dir of keptDirs) removeTree(dir)
    throw error
  }

  const unseen = await findUnseen(source, [...givenPaths])
  for (const note of unseen) ctx.log.warn(note)
  const plan: SuitePlan = {
    format_version: 1,
    run_id: newRunId(),
    created_at: new Date().toISOString(),
    project: ctx.root,
    commit,
    paths: (input.path.length > 0 ? input.path : ['.']).map((path) => expandPath(path, ctx.cwd)),
    scenarios: input.scenarios === undefined ? null : expandPath(input.scenarios, ctx.cwd),
    columns,
    only: input.only ?? [],
    changed: input.changed ?? null,
    baseline_ref: input.baselineRef ?? null,
    shard: readShard(input.shard, Infinity),
    settings: hashSettings(input),
    strict: input.strict === true,
    fresh: input.fresh === true,
    notes: [...(history?.notes ?? []), ...unseen],
    skills: skills.map(({ only: _, ...skill }) => skill),
  }
  const suite = { root, plan }
  if (isAgreed || outline.isEmpty()) createSuiteFolder(suite, ctx)
  return { suite, outline }
}

const findUnseen = async (source: Plan['source'], given: string[]) =>
  source && isRepository(source) ? findUncommittedWarnings(source.repo, given) : []
