import type { Reporting, SuiteReporting } from '../../hooks/eval.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { benchmarkOf } from './benchmark.ts'
import { htmlReport, suiteHtmlReport } from './html.ts'
import { junitReport } from './junit.ts'
import { markdownReport } from './markdown.ts'
import { suiteJunitReport } from './suite-junit.ts'
import { suiteSummary } from './suite-summary.ts'

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`

export async function writeReports(reporting: Reporting, ctx: HookContext): Promise<void> {
  const { results, emit } = reporting
  emit('report.md', markdownReport(results))
  emit('report.json', json(results))
  emit('junit.xml', junitReport(results))
  emit('benchmark.json', json(benchmarkOf(results)))
  emit('report.html', htmlReport(reporting, await ctx.secrets()))
}

export async function writeSuiteReports(reporting: SuiteReporting, ctx: HookContext): Promise<void> {
  const { results, emit } = reporting
  emit('summary.md', suiteSummary(results))
  emit('report.json', json(results))
  emit('junit.xml', suiteJunitReport(results))
  emit('report.html', suiteHtmlReport(reporting, await ctx.secrets()))
}
