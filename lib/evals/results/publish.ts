import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { describeCost } from '../../core/agent/usage.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { columns, printable } from '../../core/text/text.ts'
import { type Cost, totalCost } from '../../runs/cost.ts'
import { conditionsOf, timestamp } from '../../runs/plan.ts'
import { passRate, percent } from '../../runs/statistics.ts'
import { maskGrade, maskRun, maskScenario, maskTranscript } from '../masking.ts'
import type { EvalFields } from '../output-schema.ts'
import { runsOf } from '../plan.ts'
import type { Plan, PlannedRun, Scenario } from '../plan-schema.ts'
import { runStore } from '../store.ts'
import { describeMethod } from './method.ts'
import { type RunState, scenarioResult } from './scenario-result.ts'
import { scoresOf, summarise } from './summary.ts'
import { ARM_COLUMNS, ARM_NAMES, armCells, comparisonText } from './wording.ts'

const MAX_NOTES_SHOWN = 6

/** The keys under `reports` in the JSON. A plugin's own report has its file's name as its key. */
const REPORT_KEYS: Record<string, string> = {
  'report.md': 'markdown',
  'report.json': 'json',
  'report.html': 'html',
  'junit.xml': 'junit',
  'benchmark.json': 'benchmark',
}

/** A scenario, and the eval that holds its runs. A shard that is missing has none. */
export interface Part {
  scenario: Scenario
  origin?: { dir: string; plan: Plan }
}

/** Masked again, since an earlier release may have stored it, or a machine that knew fewer secrets. */
function readState(planned: PlannedRun, { origin }: Part, secrets: Secrets): RunState {
  if (!origin) return { planned }
  const store = runStore(origin.dir, planned.id)
  const [run, grade] = [store.readRun(), store.readCurrentGrade(origin.plan)]
  return { planned, run: run && maskRun(run, secrets), grade: grade && maskGrade(grade, secrets) }
}

function readResults(plan: Plan, parts: Part[], secrets: Secrets): EvalResults {
  const observed = { issues: [] as string[], ambiguities: [] as string[] }
  const costs: Cost[] = []
  const scenarios = parts.map((part) => {
    const states = runsOf(plan, part.scenario).map((planned) => readState(planned, part, secrets))
    for (const { planned, run, grade } of states) {
      if (run) costs.push(run.usage, { cost_usd: run.persona_cost_usd, cost_known: run.persona_cost_known })
      if (grade) costs.push(grade)
      // Only a run that had this version of the skill says anything about it.
      if (planned.arm !== 'skill') continue
      observed.issues.push(...(grade?.issues ?? []))
      observed.ambiguities.push(...(grade?.ambiguities ?? []))
    }
    return scenarioResult(maskScenario(part.scenario, secrets), states)
  })
  const { run_id, created_at, baseline_ref, threshold } = plan
  const skill = { name: plan.skill.name, path: plan.skill.path }
  const models = [...new Set(scenarios.flatMap(({ runs }) => runs.flatMap(({ model }) => model ?? [])))]
  const summary = {
    ...summarise(scenarios, threshold, { ...observed, ...totalCost(costs) }),
    conditions: conditionsOf(plan),
    method: describeMethod(plan, scenarios),
  }
  return { format_version: 1, run_id, created_at, skill, baseline_ref, models, scenarios, summary }
}

function render({ scenarios, summary }: EvalResults, reports: Record<string, string>): string {
  const rows = scenarios.map((scenario) => [
    scenario.id,
    ...summary.arms.map(({ arm }) => percent(passRate(scoresOf([scenario], arm))?.rate ?? null)),
  ])
  const notes = summary.caveats.slice(0, MAX_NOTES_SHOWN).map((caveat) => `Note: ${caveat}`)
  const more = summary.caveats.length - notes.length
  if (more > 0) notes.push(`The report has ${more} more notes.`)
  const sections = [
    columns([['Scenario', ...summary.arms.map(({ arm }) => ARM_NAMES[arm])], ...rows]),
    columns([ARM_COLUMNS, ...summary.arms.map(armCells)]),
    [...summary.comparisons.map(comparisonText), ...notes].join('\n'),
    `${summary.verdict ?? 'No verdict'}. ${summary.reason} Cost: ${describeCost(summary)}.`,
    [reports.markdown, reports.html].flatMap((path) => (path ? `Report: ${path}` : [])).join('\n'),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}

/** Works out the results from what is stored, and has the plugins write their reports. */
export async function publish(
  plan: Plan,
  parts: Part[],
  reportsDir: string,
  ctx: Context,
): Promise<Outcome<EvalFields>> {
  const secrets = await ctx.secrets()
  const results = readResults(plan, parts, secrets)
  warnOfLink(reportsDir, ctx)
  const reports: Record<string, string> = {}
  const stamp = timestamp()
  const stores = new Map<string, ReturnType<typeof runStore>>()
  for (const { scenario, origin } of parts) {
    if (origin) for (const { id } of runsOf(plan, scenario)) stores.set(id, runStore(origin.dir, id))
  }
  function recordOf(id: string): RunRecord {
    const record = stores.get(id)?.readRecord() ?? { transcript: [], files: [], filesDir: '' }
    return { ...record, transcript: maskTranscript(record.transcript, secrets) }
  }
  const emit = (name: string, content: string | Iterable<string>) => {
    if (!/^\w[\w.-]*$/.test(name)) throw new TypeError(`"${name}" is not a plain file name`)
    const key = REPORT_KEYS[name] ?? name
    // A user's plugin comes first, and so can replace one of ours.
    if (Object.hasOwn(reports, key)) return
    mkdirSync(reportsDir, { recursive: true })
    writeAtomic(join(reportsDir, `${stamp}-${name}`), content)
    reports[key] = join(reportsDir, `${stamp}-${name}`)
  }
  await ctx.bus.call('evalReport', { results, recordOf, emit }, ctx)
  const { run_id, scenarios, summary } = results
  return {
    fields: { run_id, run_dir: null, plan: null, reports, scenarios, summary },
    text: render(results, reports),
    failed: summary.verdict !== 'Ready',
  }
}
