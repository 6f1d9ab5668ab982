import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { describeCost } from '../../core/agent/usage.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { columns, printable } from '../../core/text/text.ts'
import { timestamp } from '../../runs/plan.ts'
import { passRate, percent } from '../../runs/statistics.ts'
import { maskTranscript } from '../masking.ts'
import type { EvalFields } from '../output-schema.ts'
import { runsOf } from '../plan.ts'
import { runStore } from '../store.ts'
import { readResults, type StoredEval } from './read.ts'
import { scoresOf } from './runs.ts'
import { ARM_COLUMNS, ARM_NAMES, armRows, comparisonLines, passesGate } from './wording.ts'

const MAX_NOTES_SHOWN = 6

/** The keys under `reports` in the JSON. A plugin's own report has its file's name as its key. */
const REPORT_KEYS: Record<string, string> = {
  'report.md': 'markdown',
  'report.json': 'json',
  'report.html': 'html',
  'junit.xml': 'junit',
  'benchmark.json': 'benchmark',
}

function listFirst(label: string, lines: string[] = []): string[] {
  const shown = lines.slice(0, MAX_NOTES_SHOWN).map((line) => `${label}: ${line}`)
  return lines.length > shown.length ? [...shown, `The report has ${lines.length - shown.length} more.`] : shown
}

function render({ scenarios, summary }: EvalResults, reports: Record<string, string>): string {
  const rows = scenarios.map((scenario) => [
    scenario.id,
    ...summary.arms.map(({ arm }) => percent(passRate(scoresOf([scenario], arm))?.rate ?? null)),
  ])
  const sections = [
    listFirst('Regression', summary.regressions).join('\n'),
    columns([['Scenario', ...summary.arms.map(({ arm }) => ARM_NAMES[arm])], ...rows]),
    columns([ARM_COLUMNS, ...armRows(summary)]),
    [...comparisonLines(summary), ...listFirst('Note', summary.caveats), ...listFirst('Skipped', summary.skipped)].join(
      '\n',
    ),
    `${summary.verdict ?? 'No verdict'}. ${summary.reason} Cost: ${describeCost(summary)}.`,
    [reports.markdown, reports.html].flatMap((path) => (path ? `Report: ${path}` : [])).join('\n'),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}

/** Works out the results from what is stored, and has the plugins write their reports. */
export async function publish(stored: StoredEval, reportsDir: string, ctx: Context): Promise<Outcome<EvalFields>> {
  const secrets = await ctx.secrets()
  const { plan, parts } = stored
  const results = readResults(stored, secrets)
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
    failed: !passesGate(summary),
  }
}
