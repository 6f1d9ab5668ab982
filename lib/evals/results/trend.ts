// A skill's evals over time. It is read from their JSON reports, since CI keeps those and not the runs.

import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Trend, TrendPoint } from '../../../hooks/eval.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { DEFAULT_AGENT } from '../../core/agent/choice.ts'
import { messageOf } from '../../core/errors.ts'
import { realPath, statOf } from '../../core/files/paths.ts'
import { compareText, unique } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord } from '../../core/store/records.ts'
import { excerpt, plural, sampleOf } from '../../core/text/text.ts'
import { reportFormat } from './report-schema.ts'

const MAX_REPORTS = 100
const MAX_BYTES = 50 * 2 ** 20

/** All that is kept of a report, so that only one is in memory at a time. */
function digest({ run_id, created_at, skill, models, scenarios, summary }: EvalResults) {
  const { verdict, threshold, arms, agents, conditions, hashes, review } = summary
  const tests = scenarios.map(({ id, prompt, criteria }) => [id, prompt, criteria.map(({ text }) => text)])
  const agent = agents?.tested ?? DEFAULT_AGENT
  const point = {
    run_id,
    created_at,
    agent,
    models: models.toSorted(),
    verdict,
    threshold,
    arms,
    reviewed: review !== undefined,
  }
  const grader = agents?.grader ?? DEFAULT_AGENT
  return {
    point,
    path: skill.path,
    series: JSON.stringify([agent, point.models]),
    hashes,
    // A report of an earlier release has no hashes, but does show this much of its scenarios.
    tests: sha256(JSON.stringify(tests)),
    conditions: JSON.stringify([grader, conditions]),
  }
}

type Digest = ReturnType<typeof digest>

function changesBetween(before: Digest | undefined, now: Digest): TrendPoint['changed'] {
  if (!before) return []
  const differs = (key: 'skill' | 'scenarios') => before.hashes && now.hashes && before.hashes[key] !== now.hashes[key]
  const changed: TrendPoint['changed'] = []
  if (differs('skill')) changed.push('skill')
  if (differs('scenarios') || before.tests !== now.tests) changed.push('scenarios')
  if (before.conditions !== now.conditions) changed.push('conditions')
  return changed
}

/** The newest first: a report's name starts with its time. */
function listReports(dirs: string[], notes: string[]): string[] {
  const files = unique(dirs.filter((dir) => statOf(dir)?.isDirectory()).map(realPath)).flatMap((dir) => {
    try {
      return readdirSync(dir).flatMap((name) => (name.endsWith('Z-report.json') ? join(dir, name) : []))
    } catch (error) {
      notes.push(`The reports in ${dir} could not be listed: ${messageOf(error)}`)
      return []
    }
  })
  return files.sort((a, b) => compareText(basename(b), basename(a)))
}

/** The newest report of each eval, as far as the limits allow. */
function readDigests(files: string[], notes: string[]): Digest[] {
  const digests = new Map<string, Digest>()
  let bytes = 0
  for (const [at, file] of files.entries()) {
    bytes += statOf(file)?.size ?? 0
    if (at >= MAX_REPORTS || bytes > MAX_BYTES) {
      notes.push(`Not read: ${plural(files.length - at, 'older report')}, past the limit of ${MAX_REPORTS} or 50 MB.`)
      break
    }
    try {
      const results = statOf(file)?.isFile() ? readRecord(file, reportFormat) : undefined
      if (!results) throw new Error(`${file} is not a file`)
      if (!digests.has(results.run_id)) digests.set(results.run_id, digest(results))
    } catch (error) {
      notes.push(`Left out: ${excerpt(messageOf(error), 400)}`)
    }
  }
  return [...digests.values()]
}

export function readTrend(results: EvalResults, reportsDirs: string[]): Trend {
  const notes: string[] = []
  const current = digest(results)
  const others = readDigests(listReports(reportsDirs, notes), notes).filter(
    ({ point }) => point.run_id !== results.run_id,
  )
  const elsewhere = others.map(({ path }) => path).filter((path) => path !== current.path)
  if (elsewhere.length > 0)
    notes.push(
      `Left out: ${plural(elsewhere.length, 'eval')} of a skill at another path (${sampleOf(unique(elsewhere))}).`,
    )
  const own = [...others.filter(({ path }) => path === current.path), current]
  own.sort((a, b) => compareText(a.point.created_at, b.point.created_at))
  const lastInSeries = new Map<string, Digest>()
  const points = own.map((one) => {
    const changed = changesBetween(lastInSeries.get(one.series), one)
    // One with no verdict is not drawn, so the next is compared with the one before it.
    if (one.point.verdict !== null) lastInSeries.set(one.series, one)
    return { ...one.point, comparable: one.series === current.series, changed }
  })
  return { points, notes }
}
