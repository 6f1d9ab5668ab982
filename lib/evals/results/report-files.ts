import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Reporting } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { timestamp } from '../../runs/plan.ts'

/** The keys under `reports` in the JSON. A plugin's own report has its file's name as its key. */
const REPORT_KEYS: Record<string, string> = {
  'report.md': 'markdown',
  'report.json': 'json',
  'report.html': 'html',
  'summary.md': 'summary',
  'junit.xml': 'junit',
  'benchmark.json': 'benchmark',
}

/** The `emit` of a hook for reports, and the paths of what it has written. */
export function openReportFiles(reportsDir: string, ctx: Context) {
  warnOfLink(reportsDir, ctx)
  const reports: Record<string, string> = {}
  const stamp = timestamp()
  const emit: Reporting['emit'] = (name, content) => {
    if (!/^\w[\w.-]*$/.test(name)) throw new TypeError(`"${name}" is not a plain file name`)
    const key = REPORT_KEYS[name] ?? name
    // A user's plugin comes first, and so can replace one of ours.
    if (Object.hasOwn(reports, key)) return
    mkdirSync(reportsDir, { recursive: true })
    writeAtomic(join(reportsDir, `${stamp}-${name}`), content)
    reports[key] = join(reportsDir, `${stamp}-${name}`)
  }
  return { emit, reports }
}
