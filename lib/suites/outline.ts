// What the developer is asked to agree to: one plan for all of a suite's evals.

import type { Context, Outcome } from '../core/context.ts'
import { unique } from '../core/lists.ts'
import { buildNext } from '../core/next.ts'
import { columns, plural, printable } from '../core/text/text.ts'
import type { Plan } from '../evals/plan-schema.ts'
import { describePlan } from '../evals/plan-text.ts'
import { accountsText, agentsOf, testedAgent } from '../runs/agents.ts'
import { findMachineKey } from '../runs/machine-key.ts'
import { conditionsOf } from '../runs/plan.ts'
import { settingsLines } from '../runs/settings-text.ts'
import { sum } from '../runs/statistics.ts'
import { countFindings } from '../skills/check/findings-text.ts'
import type { SuiteInput } from './input.ts'
import { type EvalOutline, NOTHING_RUN, type SuiteOutline } from './output-schema.ts'
import type { PlannedEval, PlannedSkill, SuitePlan } from './plan-schema.ts'
import { type Choice, chooseRuns } from './reuse/choose.ts'
import { describeColumn } from './wording.ts'

/** The key of the machine that will make an eval's runs, if that is this one. */
export const findOwnMachine = async (plan: Plan, input: SuiteInput, ctx: Context) =>
  input.queue
    ? undefined
    : findMachineKey({ agents: agentsOf(plan), conditions: conditionsOf(plan), skillNames: plan.skill.names }, ctx)

const section = (title: string, lines: string[]) =>
  lines.length > 0 ? [`${title}:\n${lines.map((line) => `  ${line.replaceAll('\n', '\n    ')}`).join('\n')}`] : []

function listNotRun({ skills }: SuitePlan): SuiteOutline['not_run'] {
  return skills.flatMap(({ place, state, detail, evals }) => {
    const errors = evals.flatMap((one) => (one.run_id === null ? `${describeColumn(one)}: ${one.error?.message}` : []))
    return (state === 'planned' ? errors : [detail]).map((reason) => ({ skill: place, reason }))
  })
}

function render(outline: SuiteOutline, plan: SuitePlan, settings: string[]): string {
  const { evals } = outline
  const rows = evals.map((one) => [
    one.skill,
    describeColumn(one),
    ...[one.scenarios, one.runs, one.reused].map(String),
  ])
  const each = (linesOf: (one: EvalOutline) => string[]) =>
    unique(evals.flatMap((one) => linesOf(one).map((line) => `${one.skill}: ${line}`)))
  const unchanged = new Set(plan.skills.filter(({ state }) => state === 'unchanged').map(({ place }) => place))
  const notRun = outline.not_run.filter(({ skill }) => !unchanged.has(skill))
  const { errors, warnings } = countFindings(plan.skills.flatMap(({ findings }) => findings))
  const untouched = unchanged.size > 0 ? ` The change does not touch ${unchanged.size}.` : ''
  return [
    settings.join('\n'),
    columns([['SKILL', 'AGENT', 'SCENARIOS', 'RUNS', 'REUSED'], ...rows]),
    ...section(
      'Not run',
      notRun.map(({ skill, reason }) => `${skill}: ${reason}`),
    ),
    ...section(
      'Commands that the scenarios run',
      each(({ commands }) => commands),
    ),
    ...section(
      'Notes',
      plan.skills.flatMap(({ place, notes }) => notes.map((note) => `${place}: ${note}`)),
    ),
    ...section(
      'Skipped',
      each(({ skipped }) => skipped),
    ),
    `Validated ${plural(plan.skills.length, 'skill')}: ${plural(errors, 'error')}, ${plural(warnings, 'warning')}.${untouched}`,
  ].join('\n\n')
}

/** Gathers what each eval will do, so that their plans need not stay in memory. */
export function createOutline(root: string, input: SuiteInput, ctx: Context) {
  const evals: EvalOutline[] = []
  const settings = new Set<string>()
  const agents = new Set<string>()
  let hasRounds = false

  async function foreseeReuse(plan: Plan, { inputs }: PlannedEval): Promise<Choice[]> {
    if (input.fresh || input.regrade) return []
    const machine = await findOwnMachine(plan, input, ctx)
    const isAlike = (run: { machine?: string }) => run.machine === (machine ?? run.machine)
    return chooseRuns({ root, plan, inputs }, { isOpen: () => true, isAlike, taken: new Set(), answers: [] }, ctx)
  }

  async function add({ place }: PlannedSkill, planned: PlannedEval, plan: Plan): Promise<void> {
    const { fields, emptyStarts } = describePlan(plan, testedAgent(plan, ctx), input.regrade)
    const { scenarios, runs, graders, skipped } = fields.plan
    const reused = await foreseeReuse(plan, planned)
    const byModel = plan.scenarios.filter(({ criteria }) => criteria.some(({ check }) => !check)).map(({ id }) => id)
    evals.push({
      skill: place,
      agent: planned.agent,
      model: planned.model,
      scenarios: scenarios.length,
      runs: runs - reused.length,
      graders: graders - reused.filter((one) => one.isGraded && byModel.includes(one.planned.scenario)).length,
      reused: reused.length,
      commands: scenarios.flatMap(({ commands }) => commands),
      skipped,
    })
    for (const line of settingsLines(plan, emptyStarts, ctx)) settings.add(line)
    for (const id of Object.values(agentsOf(plan))) agents.add(id)
    hasRounds ||= plan.max_rounds !== undefined
  }

  function describe(plan: SuitePlan): SuiteOutline {
    const total = (key: 'runs' | 'graders' | 'reused') => sum(evals.map((one) => one[key]))
    return { runs: total('runs'), graders: total('graders'), reused: total('reused'), evals, not_run: listNotRun(plan) }
  }

  async function askForConsent(plan: SuitePlan): Promise<Outcome> {
    const outline = describe(plan)
    const totals = `${hasRounds ? 'up to ' : ''}${plural(outline.runs, 'agent run')} and ${plural(outline.graders, 'grader')}`
    const reuse =
      outline.reused > 0 ? ` It reuses ${plural(outline.reused, 'earlier run')}, unless the model has moved since.` : ''
    const next = await buildNext(ctx, {
      need: 'confirm',
      reason: 'This calls a model many times, and nothing has run yet.',
      ask: `May I start ${totals} on ${accountsText([...agents], ctx, input.queue)}?${reuse}`,
      flags: { yes: true },
    })
    const last = `In all, ${totals}.${reuse} Nothing has run.`
    const text = printable(`${render(outline, plan, [...settings])}\n${last}`)
    return { fields: { ...NOTHING_RUN, plan: outline }, next, text }
  }

  return { add, describe, askForConsent, isEmpty: () => evals.length === 0 }
}

export type Outline = ReturnType<typeof createOutline>
