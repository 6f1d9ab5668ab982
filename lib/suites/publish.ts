import type { SuiteResults } from '../../hooks/suite-schema.ts'
import type { Context, Outcome } from '../core/context.ts'
import { columns, printable } from '../core/text/text.ts'
import { openEvidence } from '../evals/results/evidence.ts'
import { openReportFiles } from '../evals/results/report-files.ts'
import { findingText } from '../skills/check/findings-text.ts'
import { readEval, type SuiteToReport } from './results.ts'
import { describeSpending, EVAL_COLUMNS, evalRows, isFailing, listNotes, listUntested } from './wording.ts'

const MAX_LINES_SHOWN = 20

function firstOf(lines: string[]): string {
  const more = lines.length - MAX_LINES_SHOWN
  return [...lines.slice(0, MAX_LINES_SHOWN), ...(more > 0 ? [`The report has ${more} more.`] : [])].join('\n')
}

function render(results: SuiteResults, reports: Record<string, string>, cwd: string): string {
  const { skills } = results
  const findings = skills.flatMap((skill) => skill.findings)
  const errorsFirst = findings.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'))
  const rows = evalRows(skills)
  const untested = listUntested(results)
  const sections = [
    firstOf(errorsFirst.map((finding) => findingText(finding, cwd))),
    rows.length > 0 && columns([EVAL_COLUMNS, ...rows]),
    untested.length > 0 && `No scenarios: ${untested.join(', ')}`,
    firstOf(listNotes(results).map((note) => `Note: ${note}`)),
    firstOf(skills.filter(isFailing).map(({ place, detail }) => `${place}: ${detail}`)),
    `${results.passed ? 'Passed' : 'Not passed'}. ${results.reason} ${describeSpending(results)}`.trim(),
    [reports.summary, reports.html].flatMap((path) => (path ? `Report: ${path}` : [])).join('\n'),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}

/** Has the plugins write a suite's reports. */
export async function publishSuite(
  results: SuiteResults,
  { gates }: SuiteToReport,
  reportsDir: string,
  ctx: Context,
): Promise<Outcome<{ reports: Record<string, string>; suite: Omit<SuiteResults, 'format_version'> }>> {
  const secrets = await ctx.secrets()
  const dirs = new Map(results.skills.flatMap(({ evals }) => evals.map(({ run_id, run_dir }) => [run_id, run_dir])))
  function evalOf(runId: string) {
    const dir = dirs.get(runId)
    if (!dir) throw new TypeError(`the suite has no eval "${runId}"`)
    return openEvidence(readEval(dir, gates), secrets)
  }
  const { emit, reports } = openReportFiles(reportsDir, ctx)
  await ctx.bus.call('suiteReport', { results, evalOf, emit }, ctx)
  const { format_version: _, ...suite } = results
  return { fields: { reports, suite }, text: render(results, reports, ctx.cwd), failed: !results.passed }
}
