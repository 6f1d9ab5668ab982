import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { formatCost } from '../../core/agent/usage.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { columns, printable } from '../../core/text/text.ts'
import { maskGrade, maskRun, maskScenario, maskTranscript } from '../masking.ts'
import type { EvalFields } from '../output-schema.ts'
import { jobsOf, timestamp } from '../plan.ts'
import type { Job, Plan, Scenario } from '../plan-schema.ts'
import { jobStore } from '../store.ts'
import { type JobState, scenarioResult } from './scenario-result.ts'
import { mean } from './statistics.ts'
import { summarise } from './summary.ts'
import { ARM_COLUMNS, ARM_NAMES, armCells, comparisonText, percent } from './wording.ts'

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
function stateOf(job: Job, { origin }: Part, secrets: Secrets): JobState {
  if (!origin) return { job }
  const store = jobStore(origin.dir, job)
  const [run, grade] = [store.readRun(), store.readCurrentGrade(origin.plan)]
  return { job, run: run && maskRun(run, secrets), grade: grade && maskGrade(grade, secrets) }
}

function collect(plan: Plan, parts: Part[], secrets: Secrets): EvalResults {
  const observed = { issues: [] as string[], ambiguities: [] as string[], cost_usd: 0 }
  const scenarios = parts.map((part) => {
    const states = jobsOf(plan, part.scenario).map((job) => stateOf(job, part, secrets))
    for (const { job, run, grade } of states) {
      observed.cost_usd += (run?.usage.cost_usd ?? 0) + (run?.persona_cost_usd ?? 0) + (grade?.cost_usd ?? 0)
      // Only a run that had this version of the skill says anything about it.
      if (job.arm !== 'skill') continue
      observed.issues.push(...(grade?.issues ?? []))
      observed.ambiguities.push(...(grade?.ambiguities ?? []))
    }
    return scenarioResult(maskScenario(part.scenario, secrets), states)
  })
  const { run_id, created_at, skill, baseline_ref, threshold } = plan
  const models = [...new Set(scenarios.flatMap(({ runs }) => runs.flatMap(({ model }) => model ?? [])))]
  const summary = summarise(scenarios, threshold, observed)
  return {
    format_version: 1,
    run_id,
    created_at,
    skill: { name: skill.name, path: skill.path },
    baseline_ref,
    models,
    scenarios,
    summary,
  }
}

function render({ scenarios, summary }: EvalResults, reports: Record<string, string>): string {
  const rows = scenarios.map(({ id, runs }) => [
    id,
    ...summary.arms.map(({ arm }) => {
      const scores = runs.filter((run) => run.arm === arm).flatMap(({ score }) => score ?? [])
      return percent(scores.length > 0 ? mean(scores) : null)
    }),
  ])
  const shown = summary.caveats.slice(0, 6)
  const more = summary.caveats.length - shown.length
  const sections = [
    columns([['Scenario', ...summary.arms.map(({ arm }) => ARM_NAMES[arm])], ...rows]),
    columns([ARM_COLUMNS, ...summary.arms.map(armCells)]),
    [
      ...summary.comparisons.map(comparisonText),
      ...shown.map((caveat) => `Note: ${caveat}`),
      ...(more > 0 ? [`The report has ${more} more notes.`] : []),
    ].join('\n'),
    `${summary.verdict ?? 'No verdict'}. ${summary.reason} Cost: ${formatCost(summary.cost_usd)}.`,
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
  const results = collect(plan, parts, secrets)
  warnOfLink(reportsDir, ctx)
  const reports: Record<string, string> = {}
  const stamp = timestamp()
  const stores = new Map(
    parts.flatMap(({ scenario, origin }) =>
      origin ? jobsOf(plan, scenario).map((job) => [job.id, jobStore(origin.dir, job)] as const) : [],
    ),
  )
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
