// Finds a suite's skills, validates them, and decides which are to run.

import { basename, dirname, relative } from 'node:path'
import type { Context } from '../core/context.ts'
import { codeOf, describeError, UserError } from '../core/errors.ts'
import { ancestors, expandPath, isInside, realPath, statOf } from '../core/files/paths.ts'
import { TOOL_FOLDERS } from '../core/files/walk.ts'
import { createPacer } from '../core/pace.ts'
import { plural, sampleOf } from '../core/text/text.ts'
import { readShard } from '../evals/plan.ts'
import type { Scenario } from '../evals/plan-schema.ts'
import { loadSuite, scenarioFolders, selectScenarios } from '../evals/suite/suite.ts'
import { findSubject } from '../runs/plan.ts'
import { folderNameOf } from '../runs/store.ts'
import { openRepository } from '../scopes/repository.ts'
import { validateSkills } from '../skills/check/validate.ts'
import type { SkillResult } from '../skills/output-schema.ts'
import { type History, readHistory } from './changes/history.ts'
import { findTouches } from './changes/touches.ts'
import type { SuiteInput } from './input.ts'
import type { PlannedSkill } from './plan-schema.ts'
import { hashSkill } from './skill-hashes.ts'
import { isResult, SUITES_FOLDER } from './store.ts'
import { listScenarioFiles } from './used-files.ts'

const MAX_TOUCHES_NAMED = 20

/** A skill as far as it is known before its evals are planned. `only` are the globs that match a scenario of it. */
export type SurveyedSkill = PlannedSkill & { only?: string[] }

export interface Survey {
  skills: SurveyedSkill[]
  commit: string | null
  history?: History
}

/** Stored results hold copies of skills. */
const SEARCH = { skip: [...TOOL_FOLDERS, SUITES_FOLDER], isWanted: (path: string) => !isResult(path) }

function matchesAny(scenarios: Scenario[], glob: string): boolean {
  try {
    return selectScenarios(scenarios, [glob]).length > 0
  } catch (error) {
    if (codeOf(error) === 'scenario.missing') return false
    throw error
  }
}

/** Fills in whether the skill is to run, and why not. */
async function decide(skill: SurveyedSkill, input: SuiteInput, history: History | undefined, ctx: Context) {
  const subject = await findSubject({ skill: skill.path }, ctx)
  const { dir } = subject.skill
  const suite = await loadSuite(scenarioFolders(subject.name, dir, ctx), input.scenarios, dir, ctx)
  skill.hashes = await hashSkill(subject.skill, suite.scenarios)
  const skip = (state: PlannedSkill['state'], detail: string) => Object.assign(skill, { state, detail })
  const { repo = '', changes } = history ?? {}
  const touches = changes && findTouches(subject, suite, { repo, index: changes.index }, ctx)
  const fromRepo = (files: string[]) => files.map((file) => relative(repo, file))
  if (touches) skill.touched_by = fromRepo(Object.values(touches).flat()).slice(0, MAX_TOUCHES_NAMED)
  if (suite.scenarios.length === 0) {
    skill.notes.push(...suite.skipped)
    return skip('no-scenarios', 'It has no scenarios that can run, so nothing shows that it works.')
  }
  if (input.only?.length) skill.only = input.only.filter((glob) => matchesAny(suite.scenarios, glob))
  if (changes && skill.touched_by.length === 0) {
    const sources = [skill.path, ...listScenarioFiles(suite.scenarios)].map(realPath)
    const untracked = sources.filter((file) => !ancestors(file).some((path) => changes.tracked.has(path)))
    if (untracked.length > 0)
      skill.notes.push(
        `git does not track ${sampleOf(untracked)}, so a change there is not seen. Run it without --changed.`,
      )
    return skip('unchanged', 'The change does not touch it.')
  }
  if (skill.only?.length === 0) return skip('not-selected', '--only matches none of its scenarios.')
  // In either case, a pass would be taken for a pass of a change that no run had.
  const { shared = [], lacking = [] } = touches ?? {}
  const unseen = shared.filter((file) => changes?.uncommitted.has(file) && file !== ctx.configFile)
  if (unseen.length > 0)
    return skip(
      'blocked',
      `It uses ${sampleOf(fromRepo(unseen))}, and runs get only what is committed of that. Commit the change.`,
    )
  if (lacking.length > 0)
    return skip(
      'blocked',
      `A link leads out of its folder to ${sampleOf(fromRepo(lacking))}, so no run would get that change. Put a copy in the link's place.`,
    )
  return skill
}

function toSkill({ path, name, findings }: SkillResult, base: string): SurveyedSkill {
  const dir = statOf(path)?.isFile() ? dirname(path) : path
  const known = name || basename(dir)
  return {
    name: known,
    path,
    place: isInside(base, realPath(dir)) ? relative(base, realPath(dir)) || '.' : dir,
    folder: folderNameOf({ name: known, skill: { dir } }),
    state: 'planned',
    hashes: { files: '', scenarios: '' },
    is_stale: false,
    detail: '',
    touched_by: [],
    notes: [],
    findings,
    evals: [],
  }
}

function leaveToOtherShards(skills: SurveyedSkill[], input: SuiteInput): void {
  const shard = readShard(input.shard, Infinity)
  if (!shard) return
  for (const [at, skill] of skills.filter(({ state }) => state === 'planned').entries()) {
    const index = (at % shard.count) + 1
    if (index !== shard.index)
      Object.assign(skill, { state: 'other-shard', detail: `It is in shard ${index} of ${shard.count}.` })
  }
}

export async function surveySkills(input: SuiteInput, ctx: Context): Promise<Survey> {
  const { results } = (await validateSkills({ path: input.path }, ctx, SEARCH)).fields
  if (input.scenarios !== undefined && results.length > 1) {
    throw new UserError('usage', `--scenarios is for one skill, and there are ${plural(results.length, 'skill')}`, {
      hint: "Name one skill, or leave the flag out, and each skill's own scenarios are found.",
    })
  }
  const first = expandPath(input.path[0] ?? '.', ctx.cwd)
  const repository = await openRepository(statOf(first)?.isFile() ? dirname(first) : first).catch(() => undefined)
  const files = results.map(({ path }) => path).filter((path) => statOf(path)?.isFile())
  const history = await readHistory(input, repository, files, ctx)
  const skills = results.map((result) => toSkill(result, repository?.root ?? realPath(ctx.cwd)))
  const pace = createPacer(ctx.signal, 10)
  for (const skill of skills) {
    await pace()
    await decide(skill, input, history, ctx).catch((error: unknown) => {
      ctx.signal.throwIfAborted()
      const { message, hint } = describeError(error)
      Object.assign(skill, { state: 'blocked', detail: `${message}. ${hint}` })
    })
  }
  const unmatched = input.only?.find((glob) => !skills.some(({ only }) => only?.includes(glob)))
  if (unmatched !== undefined) {
    throw new UserError('scenario.missing', `--only ${unmatched} matches no scenario of any skill`, {
      hint: 'It chooses among scenarios. To choose among skills, give their paths.',
    })
  }
  leaveToOtherShards(skills, input)
  return { skills, commit: repository?.head ?? null, history }
}
