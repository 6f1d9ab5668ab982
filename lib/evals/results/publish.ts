import type { EvalResults } from '../../../hooks/results-schema.ts'
import { describeCost } from '../../core/agent/usage.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { columns, printable } from '../../core/text/text.ts'
import { passRate, percent } from '../../runs/statistics.ts'
import type { EvalFields } from '../output-schema.ts'
import { openEvidence } from './evidence.ts'
import type { StoredEval } from './read.ts'
import { openReportFiles } from './report-files.ts'
import { scoresOf } from './runs.ts'
import { ARM_COLUMNS, ARM_NAMES, armRows, comparisonLines, passesGate, reviewLines } from './wording.ts'

const MAX_NOTES_SHOWN = 6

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
    ...reviewLines(summary),
    `${summary.verdict ?? 'No verdict'}. ${summary.reason} Cost: ${describeCost(summary)}.`,
    [reports.markdown, reports.html].flatMap((path) => (path ? `Report: ${path}` : [])).join('\n'),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}

/** Works out the results from what is stored, and has the plugins write their reports. */
export async function publish(stored: StoredEval, reportsDir: string, ctx: Context): Promise<Outcome<EvalFields>> {
  const evidence = openEvidence(stored, await ctx.secrets(), reportsDir)
  const { results } = evidence
  const { emit, reports } = openReportFiles(reportsDir, ctx)
  await ctx.bus.call('evalReport', { ...evidence, emit }, ctx)
  const { run_id, scenarios, summary } = results
  return {
    fields: { run_id, run_dir: null, plan: null, reports, scenarios, summary },
    text: render(results, reports),
    failed: !passesGate(summary),
  }
}
