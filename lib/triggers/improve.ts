// `improve`: has a model propose better descriptions, chooses on one split of the queries, and reports on the other.

import { join } from 'node:path'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { fillTemplate } from '../core/files/template.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { columns, excerpt, printable } from '../core/text/text.ts'
import type { Experiment } from '../runs/experiment.ts'
import { runExperiment } from '../runs/life-cycle.ts'
import { runJobs } from '../runs/session.ts'
import { compareSamples, percent, points } from '../runs/statistics.ts'
import { skillCopyOf } from '../runs/store.ts'
import { type LoadedSkill, loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { writeDescription } from './description.ts'
import { scoreDescription, type TriggerRun } from './dispatch.ts'
import { defineTriggerExperiment, type TriggerInput, type TriggerMethod } from './experiment.ts'
import { descriptionProposal, UNMEASURED } from './proposal.ts'
import { splitQueries } from './queries.ts'
import { accuracyOf, ratesText, rightRates } from './score.ts'
import { choiceFileOf, proposalFileOf } from './store.ts'
import {
  type Choice,
  choiceFormat,
  type HeldOut,
  type Proposal,
  proposalFormat,
  type Round,
  type Score,
  type TriggerPlan,
} from './trigger-schema.ts'

const DEFAULT_ROUNDS = 3

/** How much of the skill's body the model is shown. */
const BODY_CHARACTERS = 8000

type ImproveInput = TriggerInput & { write?: boolean }

/** It shows the model only the queries that descriptions are chosen on. */
function buildPrompt({ dir, plan }: TriggerRun, best: Round, score: Score, rounds: Round[]): string {
  const rates = rightRates(score)
  const misses = score.results
    .filter((_, at) => rates[at] !== 1)
    .map(({ query, should_trigger, triggers, runs, won_instead }) => {
      return { query, should_trigger, loaded: `${triggers} of ${runs}`, won_instead }
    })
  const jsonLines = (items: object[]) => items.map((item) => JSON.stringify(item)).join('\n')
  const { body } = loadSkill(join(skillCopyOf(dir), SKILL_FILE))
  return fillTemplate('prompts/improve.md', {
    name: plan.name,
    description: JSON.stringify(best.description),
    misses: jsonLines(misses),
    earlier: jsonLines(rounds),
    body: JSON.stringify(body.slice(0, BODY_CHARACTERS)),
  })
}

/** A round's proposal, which is kept so that resuming goes the same way. */
async function propose(round: number, prompt: string, run: TriggerRun, ctx: Context): Promise<Proposal> {
  const { session, plan, dir } = run
  let proposal = readRecord(proposalFileOf(dir, round), proposalFormat)
  if (proposal) return proposal
  const tasks = [{ label: `proposal ${round}`, prompt }]
  const job = { ...session.settings, about: { skill: { name: plan.name } }, model: plan.model, tasks }
  function save(result: Proposal): void {
    proposal = result
    // A call that failed is made again on resuming.
    if (!result.fault.startsWith(UNMEASURED)) writeRecord(proposalFileOf(dir, round), result)
  }
  await runJobs({ type: descriptionProposal, batches: [[job]], save }, session, ctx)
  if (!proposal) throw new Error(`The job for proposal ${round} finished with no result`)
  return proposal
}

function roundOf(round: number, description: string, measured: Score): Round {
  const score = accuracyOf(measured)
  return { round, description, score, fault: score === null ? UNMEASURED + measured.error_causes.join('; ') : '' }
}

async function chooseDescription(run: TriggerRun, ctx: Context): Promise<Choice> {
  const { plan, dir } = run
  const kept = readRecord(choiceFileOf(dir), choiceFormat)
  if (kept) return kept
  const { train } = splitQueries(plan.queries)
  let bestScore = await scoreDescription(plan.description, train, run, ctx)
  let best = roundOf(0, plan.description, bestScore)
  const rounds = [best]
  for (let round = 1; round <= plan.rounds && best.score !== null && best.score < 1; round++) {
    const { description, fault } = await propose(round, buildPrompt(run, best, bestScore, rounds), run, ctx)
    if (description === null) {
      rounds.push({ round, description, score: null, fault })
      continue
    }
    const score = await scoreDescription(description, train, run, ctx)
    const entry = roundOf(round, description, score)
    rounds.push(entry)
    if ((entry.score ?? 0) > best.score) {
      best = entry
      bestScore = score
    }
  }
  const choice: Choice = { format_version: 1, rounds, best: best.round }
  if (best.round > 0) writeRecord(choiceFileOf(dir), choice)
  return choice
}

/** Compares a description with the present one, on the queries that took no part in choosing it. */
async function measureGain(description: string, run: TriggerRun, ctx: Context): Promise<HeldOut> {
  const { test } = splitQueries(run.plan.queries)
  const before = await scoreDescription(run.plan.description, test, run, ctx)
  const after = await scoreDescription(description, test, run, ctx)
  const [was, now] = [rightRates(before), rightRates(after)]
  const isInBoth = (_: unknown, at: number) => was[at] !== null && now[at] !== null
  const gain = compareSamples(now.filter(isInBoth) as number[], was.filter(isInBoth) as number[]) ?? null
  return { queries: test.length, before, after, gain }
}

function gainText({ before, after, gain }: HeldOut): string {
  if (!gain)
    return `No gain could be measured: ${printable([...before.error_causes, ...after.error_causes].join('; '))}`
  const figure = `Gain: ${points(gain.difference)} points (${points(gain.low)} to ${points(gain.high)})`
  if (gain.low > 0) return `${figure}.`
  if (gain.high < 0) return `${figure}, so it is worse.`
  return gain.difference < 0 ? `${figure}, so it may be worse.` : `${figure}, which may be chance.`
}

const heldOutText = (heldOut: HeldOut) => `On the ${heldOut.queries} queries that were kept back:
  before: ${ratesText(heldOut.before)}
  after:  ${ratesText(heldOut.after)}
${gainText(heldOut)}`

function whyNoWinner(rounds: Round[]): string {
  const unmeasured = rounds.find(({ fault }) => fault.startsWith(UNMEASURED))
  if (unmeasured)
    return `Round ${unmeasured.round} ended in errors, which --resume tries again. ${printable(unmeasured.fault)}`
  return rounds[0]?.score === 1 ? 'The description has no misses to learn from.' : 'No proposal did better.'
}

function replaceDescription({ path }: LoadedSkill, before: string, description: string): void {
  const now = loadSkill(path)
  if (![before, description].includes(now.fields.description ?? '')) {
    const hint = `Nothing was written. The proposal was: ${description}`
    throw new UserError('skill.changed', `The description in ${path} has been edited since this run began`, { hint })
  }
  writeDescription(now, description)
}

async function improve(run: TriggerRun, skill: LoadedSkill, input: ImproveInput, ctx: Context): Promise<Outcome> {
  const { plan } = run
  const { rounds, best } = await chooseDescription(run, ctx)
  const rows = rounds.map(({ round, score, description, fault }) => [
    String(round),
    percent(score),
    excerpt(fault || (description ?? ''), 90),
  ])
  const table = printable(columns([['ROUND', 'SCORE', 'DESCRIPTION'], ...rows]))
  const description = best > 0 ? rounds[best]?.description : undefined
  if (!description) {
    const fields = { rounds, best_description: null, held_out: null, written: false }
    return { fields, text: `${table}\n\n${whyNoWinner(rounds)}`, failed: rounds[0]?.score !== 1 }
  }
  const held_out = await measureGain(description, run, ctx)
  const failed = held_out.gain === null || held_out.gain.high < 0
  const written = input.write === true && !failed
  let ending = 'It is not fit to be written.'
  if (written) {
    replaceDescription(skill, plan.description, description)
    ending = `It is written to ${realPath(skill.path)}.`
  } else if (!failed) {
    ending = `To write it, run:\n${ctx.repeat({ resume: true, run: plan.run_id, write: true })}`
  }
  const text = [table, printable(`- ${plan.description}\n+ ${description}`), heldOutText(held_out), ending].join('\n\n')
  return { fields: { rounds, best_description: description, held_out, written }, text, failed }
}

export function defineImprove(input: ImproveInput, ctx: Context): Promise<Experiment<TriggerPlan>> {
  const method: TriggerMethod = {
    folder: 'improve',
    rounds: input.rounds ?? DEFAULT_ROUNDS,
    countRuns({ queries, runs, rounds }) {
      const { train, test } = splitQueries(queries)
      return (train.length * (rounds + 1) + test.length * 2) * runs + rounds
    },
    measure: (run, skill) => improve(run, skill, input, ctx),
  }
  return defineTriggerExperiment(method, input, ctx)
}

export const improveDescription = async (input: ImproveInput, ctx: Context) =>
  runExperiment(await defineImprove(input, ctx), input, ctx)
