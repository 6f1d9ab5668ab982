import { join } from 'node:path'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { fillTemplate } from '../core/files/template.ts'
import { mappingOf } from '../core/mapping.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { columns, excerpt, printable } from '../core/text/text.ts'
import { compareArms } from '../evals/results/statistics.ts'
import { percent } from '../evals/results/wording.ts'
import { isHalt, metered } from '../evals/run/session.ts'
import { skillCopyOf } from '../evals/store.ts'
import { type LoadedSkill, loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { characterCount, MAX_DESCRIPTION_CHARACTERS } from '../skills/spec.ts'
import { type Experiment, runExperiment, type TriggerInput } from './bench.ts'
import { writeDescription } from './description.ts'
import { splitQueries } from './queries.ts'
import { accuracyOf, ratesText, rightness } from './score.ts'
import { type Bench, measure, Unfinished } from './trials.ts'
import {
  type Choice,
  choiceFormat,
  PROPOSAL,
  type Proposal,
  proposalFormat,
  type Round,
  type Score,
} from './trigger-schema.ts'

const BODY_CHARACTERS = 8000
const UNMEASURED = 'Not measured: '

function faultOf(description: string): string {
  if (description === '') return 'The model proposed nothing'
  if (characterCount(description) > MAX_DESCRIPTION_CHARACTERS)
    return `It has more than ${MAX_DESCRIPTION_CHARACTERS} characters`
  return /[<>]/.test(description) ? 'It has angle brackets, which some hosts refuse' : ''
}

/** It shows the model only the queries that descriptions are chosen on. */
function promptFor({ dir, plan }: Bench, best: Round, score: Score, rounds: Round[]): string {
  const misses = score.results.filter((_, at) => rightness(score)[at] !== 1)
  const lines = (items: object[]) => items.map((item) => JSON.stringify(item)).join('\n')
  return fillTemplate('prompts/improve.md', {
    name: plan.name,
    description: JSON.stringify(best.description),
    misses: lines(
      misses.map(({ query, should_trigger, triggers, runs, won_instead }) => ({
        query,
        should_trigger,
        loaded: `${triggers} of ${runs}`,
        won_instead,
      })),
    ),
    earlier: lines(rounds),
    body: JSON.stringify(loadSkill(join(skillCopyOf(dir, 'skill'), SKILL_FILE)).body.slice(0, BODY_CHARACTERS)),
  })
}

/** A round's proposal, which is kept so that resuming goes the same way. */
async function propose(round: number, prompt: string, bench: Bench, ctx: Context): Promise<Proposal> {
  const file = join(bench.dir, `round-${round}.json`)
  const kept = readRecord(file, proposalFormat)
  if (kept) return kept
  if (bench.costUsd >= (bench.limits.maxCost ?? Infinity)) throw new Unfinished()
  const ask = (cwd: string) =>
    metered(bench, ctx).runAgent({
      purpose: 'improve',
      prompt,
      cwd,
      schema: PROPOSAL,
      model: bench.plan.model ?? undefined,
    })
  const result = await withScratchDir(ask).catch((error: unknown) =>
    Promise.reject(isHalt(error) ? new Unfinished() : error),
  )
  const { description: answer } = mappingOf(result.answer)
  const description = typeof answer === 'string' ? answer.replace(/\s+/g, ' ').trim() : ''
  const fault = result.outcome === 'success' ? faultOf(description) : `${UNMEASURED}${result.error ?? result.outcome}`
  const proposal: Proposal = {
    format_version: 1,
    description: fault ? null : description,
    fault: (await ctx.secrets()).mask(fault),
    cost_usd: result.usage.costUsd,
    replayed: result.replayed === true,
  }
  // A call that failed is made again on resuming.
  if (result.outcome === 'success') writeRecord(file, proposal)
  return proposal
}

function roundOf(round: number, description: string, measured: Score): Round {
  const score = accuracyOf(measured)
  return { round, description, score, fault: score === null ? UNMEASURED + measured.error_causes.join('; ') : '' }
}

async function search(bench: Bench, ctx: Context): Promise<Choice> {
  const { plan } = bench
  const file = join(bench.dir, 'choice.json')
  const kept = readRecord(file, choiceFormat)
  if (kept) return kept
  const { train } = splitQueries(plan.queries)
  let score = await measure(train, plan.description, bench, ctx)
  let best = roundOf(0, plan.description, score)
  const rounds = [best]
  for (let round = 1; round <= plan.rounds && best.score !== null && best.score < 1; round++) {
    const { description, fault, replayed } = await propose(round, promptFor(bench, best, score, rounds), bench, ctx)
    const measured = description === null ? undefined : await measure(train, description, bench, ctx)
    const entry = measured ? roundOf(round, description ?? '', measured) : { round, description, score: null, fault }
    bench.replayed ||= replayed
    rounds.push(entry)
    if (measured && (entry.score ?? 0) > best.score) [best, score] = [entry, measured]
  }
  const choice: Choice = { format_version: 1, rounds, best: best.round }
  if (best.round > 0) writeRecord(file, choice)
  return choice
}

async function judge(description: string, bench: Bench, ctx: Context) {
  const { test } = splitQueries(bench.plan.queries)
  const before = await measure(test, bench.plan.description, bench, ctx)
  const after = await measure(test, description, bench, ctx)
  const pairs = rightness(before).flatMap((was, at) =>
    was === null || (rightness(after)[at] ?? null) === null ? [] : [[rightness(after)[at] ?? 0, was] as const],
  )
  const gain = compareArms([pairs.map(([now]) => now)], [pairs.map(([, was]) => was)])
  return {
    queries: test.length,
    before,
    after,
    gain: gain ? { difference: gain.difference, low: gain.low, high: gain.high } : null,
  }
}

function gainText({ queries, before, after, gain }: Awaited<ReturnType<typeof judge>>): string {
  const points = (rate: number) => `${rate > 0 ? '+' : ''}${Math.round(rate * 100)}`
  const verdict = !gain
    ? `No gain could be measured: ${printable([...before.error_causes, ...after.error_causes].join('; '))}`
    : `Gain: ${points(gain.difference)} points (${points(gain.low)} to ${points(gain.high)})${gain.low > 0 ? '' : gain.high < 0 ? ', so it is worse' : gain.difference < 0 ? ', so it may be worse' : ', which may be chance'}.`
  return `On the ${queries} queries that were kept back:\n  before: ${ratesText(before)}\n  after:  ${ratesText(after)}\n${verdict}`
}

function whyNoWinner(rounds: Round[]): string {
  const unmeasured = rounds.find(({ fault }) => fault.startsWith(UNMEASURED))
  if (unmeasured)
    return `Round ${unmeasured.round} ended in errors, which --resume tries again. ${printable(unmeasured.fault)}`
  return rounds[0]?.score === 1 ? 'The description has no misses to learn from.' : 'No proposal did better.'
}

function write({ path }: LoadedSkill, before: string, description: string): void {
  const now = loadSkill(path)
  if (![before, description].includes(now.fields.description ?? '')) {
    const hint = `Nothing was written. The proposal was: ${description}`
    throw new UserError('skill.changed', `The description in ${path} has been edited since this run began`, { hint })
  }
  writeDescription(now, description)
}

async function improve(
  bench: Bench,
  skill: LoadedSkill,
  mayWrite: boolean | undefined,
  ctx: Context,
): Promise<Outcome> {
  const { plan } = bench
  const { rounds, best } = await search(bench, ctx)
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
  const held_out = await judge(description, bench, ctx)
  const failed = held_out.gain === null || held_out.gain.high < 0
  const written = mayWrite === true && !failed
  if (written) write(skill, plan.description, description)
  const offer = `To write it, run:\n${ctx.repeat({ resume: true, run: plan.run_id, write: true })}`
  const ending = failed ? 'It is not fit to be written.' : written ? `It is written to ${realPath(skill.path)}.` : offer
  const text = [table, printable(`- ${plan.description}\n+ ${description}`), gainText(held_out), ending].join('\n\n')
  return { fields: { rounds, best_description: description, held_out, written }, text, failed }
}

/** Has a model propose better descriptions, chooses on one split of the queries, and reports on the other. */
export function improveDescription(input: TriggerInput & { write?: boolean }, ctx: Context): Promise<Outcome> {
  const experiment: Experiment = {
    folder: 'improve',
    rounds: input.rounds ?? 3,
    runsFor({ queries, runs, rounds }) {
      const { train, test } = splitQueries(queries)
      return (train.length * (rounds + 1) + test.length * 2) * runs + rounds
    },
    conduct: (bench, skill) => improve(bench, skill, input.write, ctx),
  }
  return runExperiment(experiment, input, ctx)
}
