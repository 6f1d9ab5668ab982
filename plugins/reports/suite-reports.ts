import type { SuiteReporting } from '../../hooks/eval.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { suiteHtmlReport } from './html.ts'
import { suiteJunitReport } from './suite-junit.ts'
import { suiteSummary } from './suite-summary.ts'

export async function writeSuiteReports(reporting: SuiteReporting, ctx: HookContext): Promise<void> {
  const { results, emit } = reporting
  emit('summary.md', suiteSummary(results))
  emit('report.json', `${JSON.stringify(results, null, 2)}\n`)
  emit('junit.xml', suiteJunitReport(results))
  emit('report.html', suiteHtmlReport(reporting, await ctx.secrets()))
}
