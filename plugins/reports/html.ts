// The HTML report of an eval or a suite: one file with the script in page/, and its data. It comes in pieces, so that
// only one run is in memory at a time.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { EvalEvidence, SuiteReporting } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import { messageOf } from '../../lib/core/errors.ts'
import { shippedPath } from '../../lib/core/files/package-root.ts'
import { fillTemplate } from '../../lib/core/files/template.ts'
import { groupBy } from '../../lib/core/lookups.ts'
import { sum } from '../../lib/runs/statistics.ts'
import { complianceRows, divergences } from './compliance.ts'
import { runBlock } from './html-run.ts'
import { evalWithoutScript, suiteWithoutScript } from './html-summary.ts'
import { markup } from './markup.ts'
import { blockIds, type EvalBlock, type HomeBlock, type Unreadable } from './page-data.ts'

/** About how many characters of transcripts and files a page holds, in all and for one run. */
const PAGE_ROOM = 60_000_000
const RUN_ROOM = 4_000_000

/** What is left for the runs that are not written yet. They share it equally, so a short run leaves more to the rest. */
interface Room {
  characters: number
  runs: number
}

/** Without `<`, nothing in the data can end its element. */
function block(id: string, data: unknown): string {
  const json = JSON.stringify(data).replaceAll('<', '\\u003c')
  return `${markup`<script type="application/json" id="${id}">`.text}${json}</script>\n`
}

function evalBlock({ results, trend }: EvalEvidence): EvalBlock {
  const scenarios = results.scenarios.map((scenario) => ({
    ...scenario,
    runs: scenario.runs.map((run) => ({ ...run, files: [], phases: [], references_read: [] })),
  }))
  const conduct = results.scenarios.map((scenario) => ({
    rows: complianceRows([...groupBy(scenario.runs, ({ arm }) => arm).values()]),
    divergences: divergences(scenario),
  }))
  return { results: { ...results, scenarios }, conduct, trend: trend() }
}

function* evalBlocks(evidence: EvalEvidence, room: Room, secrets: Secrets): Generator<string> {
  const { run_id, scenarios } = evidence.results
  yield block(blockIds.diff(run_id), evidence.skillChanges() ?? [])
  for (const run of scenarios.flatMap(({ runs }) => runs)) {
    const share = Math.min(RUN_ROOM, room.characters / Math.max(1, room.runs--))
    const written = block(blockIds.run(run_id, run.id), runBlock(run, evidence, share, secrets))
    room.characters -= written.length
    yield written
  }
}

/** The script comes before `rest`, so that the first screen is there while a large file still loads. */
function* page(title: string, summary: string, first: string[], rest: Iterable<string>): Generator<string> {
  const script = readFileSync(shippedPath('dist/report-page.js'), 'utf8')
  const values = {
    title: markup`${title}`.text,
    style: fillTemplate('report/page.css'),
    hash: createHash('sha256').update(script).digest('base64'),
  }
  const [start, middle, end = ''] = fillTemplate('report/page.html', values).split(/<!-- (?:summary|data) -->/)
  yield `${start}${summary}${middle}${first.join('')}<script>${script}</script>\n`
  yield* rest
  yield end
}

export function htmlReport(evidence: EvalEvidence, secrets: Secrets): Generator<string> {
  const { results } = evidence
  const home: HomeBlock = { evalId: results.run_id }
  const first = [block(blockIds.home, home), block(blockIds.eval(results.run_id), evalBlock(evidence))]
  const room = { characters: PAGE_ROOM, runs: sum(results.scenarios.map(({ runs }) => runs.length)) }
  return page(
    `${results.skill.name}: skill eval`,
    evalWithoutScript(results),
    first,
    evalBlocks(evidence, room, secrets),
  )
}

function* suiteBlocks({ results, evalOf }: SuiteReporting, secrets: Secrets): Generator<string> {
  const room = { characters: PAGE_ROOM, runs: results.runs }
  for (const { run_id } of results.skills.flatMap(({ evals }) => evals)) {
    if (run_id === null) continue
    try {
      const evidence = evalOf(run_id)
      yield block(blockIds.eval(run_id), evalBlock(evidence))
      yield* evalBlocks(evidence, room, secrets)
    } catch (error) {
      // One damaged eval must not cost the report of all the others. The page shows this where a block is missing.
      yield block(blockIds.fault(run_id), { fault: secrets.mask(messageOf(error)) } satisfies Unreadable)
    }
  }
}

export function suiteHtmlReport(reporting: SuiteReporting, secrets: Secrets): Generator<string> {
  const home: HomeBlock = { suite: reporting.results }
  return page(
    'Skill suite',
    suiteWithoutScript(home.suite),
    [block(blockIds.home, home)],
    suiteBlocks(reporting, secrets),
  )
}
