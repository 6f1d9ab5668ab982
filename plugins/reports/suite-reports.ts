import type { SuiteReporting } from '../../hooks/eval.ts'
import { suiteJunitReport } from './suite-junit.ts'
import { suiteSummary } from './suite-summary.ts'

export async function writeSuiteReports({ results, emit }: SuiteReporting): Promise<void> {
  emit('summary.md', suiteSummary(results))
  emit('report.json', `${JSON.stringify(results, null, 2)}\n`)
  emit('junit.xml', suiteJunitReport(results))
}
