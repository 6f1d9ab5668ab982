import type { Agent } from '../core/agent/agent.ts'
import { columns, plural } from '../core/text/text.ts'
import { agentsOf } from '../runs/agents.ts'
import { conditionsOf } from '../runs/plan.ts'
import { NOTHING_RUN, type PlanFields } from './output-schema.ts'
import { listSkipped, ownScenarios, runsOf } from './plan.ts'
import type { Plan, Scenario } from './plan-schema.ts'
import { describeExceptions, LOADING } from './results/method.ts'
import { ARMS } from './results/runs.ts'
import { commandOf } from './run/grading.ts'

function describeScenario({ id, name, source, task, criteria }: Scenario): PlanFields['scenarios'][number] {
  const commands = criteria.flatMap((criterion) => commandOf(criterion) ?? [])
  commands.unshift(...(task.setup_commands ?? []))
  if (task.setup_script) commands.unshift(`bash ${task.setup_script}`)
  return { id, name, source, model: task.model, criteria: criteria.length, commands }
}

function renderPlan({ scenarios, arms, max_rounds, skipped }: PlanFields, method: string[], totals: string): string {
  const rows = scenarios.map(({ id, criteria, model }) => [id, String(criteria), model ?? "the CLI's default"])
  const sections = [columns([['SCENARIO', 'CRITERIA', 'MODEL'], ...rows])]
  const commands = scenarios.flatMap((scenario) => scenario.commands).map((line) => `  ${line}`)
  if (commands.length > 0) sections.push(`Commands that the scenarios run:\n${commands.join('\n')}`)
  if (skipped.length > 0) sections.push(`Skipped:\n${skipped.map((part) => `  ${part}`).join('\n')}`)
  if (max_rounds)
    sections.push(
      `Each round is one run for each arm and scenario. It stops once the result is clear, or after ${max_rounds} rounds.`,
    )
  const byArm = arms.map(({ arm, runs }) => `${runs} ${arm}`).join(', ')
  const sentence = totals.replace(/^up/, 'Up')
  sections.push(byArm ? `${sentence}: ${byArm}.` : `${sentence}.`)
  return [method.join('\n'), ...sections].join('\n\n')
}

/** What the developer is asked to agree to. A regrade starts no agent run. */
export function describePlan(plan: Plan, agent: Agent, regrade = false) {
  const scenarios = ownScenarios(plan)
  const runs = regrade ? [] : scenarios.flatMap((scenario) => runsOf(plan, scenario))
  const arms = ARMS.map((arm) => ({ arm, runs: runs.filter((run) => run.arm === arm).length }))
  const gradedByModel = scenarios.filter(({ criteria }) => criteria.some(({ check }) => !check))
  const empty = scenarios.filter(({ empty_start }) => empty_start).length
  const share = empty === scenarios.length ? ('all' as const) : ('some' as const)
  const emptyStarts = empty === 0 ? undefined : share
  const fields: PlanFields = {
    skill: plan.skill.path,
    repo: plan.source?.repo ?? null,
    scenarios: scenarios.map(describeScenario),
    arms: arms.filter((arm) => arm.runs > 0),
    runs: runs.length,
    graders: gradedByModel.flatMap((scenario) => runsOf(plan, scenario)).length,
    max_rounds: regrade ? null : (plan.max_rounds ?? null),
    skipped: listSkipped(plan, scenarios),
    conditions: conditionsOf(plan),
    agents: agentsOf(plan),
    user_setup: emptyStarts === 'all' ? [] : (plan.user_setup ?? []),
  }
  const totals = `${plan.max_rounds ? 'up to ' : ''}${plural(fields.runs, 'agent run')} and ${plural(fields.graders, 'grader')}`
  const { load } = fields.conditions
  const loading = `The skill is ${LOADING[load === 'native' && !agent.invokesSkills ? 'attach' : load]}.`
  return {
    fields: { ...NOTHING_RUN, plan: fields },
    totals,
    text: renderPlan(fields, [loading, ...describeExceptions(scenarios)], totals),
    emptyStarts,
  }
}
