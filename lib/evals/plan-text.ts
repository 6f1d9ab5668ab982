import { columns, plural, printable } from '../core/text/text.ts'
import type { PlanFields } from './output-schema.ts'
import { jobsOf, ownScenarios } from './plan.ts'
import type { Plan, Scenario } from './plan-schema.ts'
import { ARMS } from './results/wording.ts'

const commandsOf = ({ task, criteria }: Scenario) => [
  ...(task.setup_script ? [`bash ${task.setup_script}`] : []),
  ...criteria.flatMap(({ check }) => (check?.type === 'command' ? [String(check.run)] : [])),
]

/** What the developer is asked to agree to. A regrade starts no run. */
export function describePlan(plan: Plan, regrade = false): PlanFields {
  const scenarios = ownScenarios(plan)
  const jobs = regrade ? [] : scenarios.flatMap((scenario) => jobsOf(plan, scenario))
  const byModel = scenarios.filter(({ criteria }) => criteria.some(({ check }) => !check))
  return {
    skill: plan.skill.path,
    repo: plan.source?.repo ?? null,
    scenarios: scenarios.map((scenario) => {
      const { id, name, source, task, criteria } = scenario
      return { id, name, source, model: task.model, criteria: criteria.length, commands: commandsOf(scenario) }
    }),
    arms: ARMS.map((arm) => ({ arm, runs: jobs.filter((job) => job.arm === arm).length })).filter(
      ({ runs }) => runs > 0,
    ),
    runs: jobs.length,
    graders: byModel.flatMap((scenario) => jobsOf(plan, scenario)).length,
  }
}

export const planTotals = ({ runs, graders }: PlanFields) =>
  `${plural(runs, 'agent run')} and ${plural(graders, 'grader')}`

export function settingsText(
  skill: string,
  { source, permission_mode, allowed_tools }: Pick<Plan, 'source' | 'permission_mode' | 'allowed_tools'>,
): string {
  const grant =
    [permission_mode, ...allowed_tools].filter(Boolean).join(', ') || 'skipped, so agents have your full access'
  return `Skill: ${skill}\nRepository: ${source?.repo ?? 'an empty one'}\nPermissions: ${grant}`
}

export function renderPlan(fields: PlanFields, plan: Plan): string {
  const rows = fields.scenarios.map(({ id, criteria, model }) => [id, String(criteria), model ?? "the CLI's default"])
  const commands = fields.scenarios.flatMap((scenario) => scenario.commands)
  const lines = [
    settingsText(fields.skill, plan),
    `\n${columns([['SCENARIO', 'CRITERIA', 'MODEL'], ...rows])}\n`,
    ...(commands.length > 0
      ? [`Commands that the scenarios run:\n${commands.map((line) => `  ${line}`).join('\n')}\n`]
      : []),
    `${planTotals(fields)}${fields.runs > 0 ? `: ${fields.arms.map(({ arm, runs }) => `${runs} ${arm}`).join(', ')}` : ''}. Nothing has run.`,
  ]
  return printable(lines.join('\n'))
}
