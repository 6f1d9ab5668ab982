import type { RunRecord } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import type { RunResult, ScenarioResult, Verdict } from '../../hooks/results-schema.ts'
import { describeCost } from '../../lib/core/agent/usage.ts'
import { hasCredentialName } from '../../lib/core/secrets/credential-files.ts'
import { plural } from '../../lib/core/text/text.ts'
import { cellText, evidenceText } from '../../lib/evals/results/wording.ts'
import { entryBody, entryTitle, findQuote, readRunFile } from '../../lib/evals/transcript.ts'
import { percent } from '../../lib/runs/statistics.ts'
import { type Markup, markup } from './markup.ts'

/** How much of a long text is shown at its start, at its end, and on each side of a quote. */
const SHOWN_CHARACTERS = 1500

export const runAnchor = (run: RunResult) => `run-${run.id}`

/** Where a click on a verdict leads: to what it cites, or else to its line in the run's list. */
export function verdictAnchor(run: RunResult, { entry, file, criterion }: Verdict): string {
  const fileAt = run.files.findIndex(({ path }) => path === file)
  if (fileAt >= 0) return `${runAnchor(run)}-file-${fileAt}`
  return entry === null ? `${runAnchor(run)}-criterion-${criterion}` : `${runAnchor(run)}-entry-${entry}`
}

export const badgeClass = (verdict: Verdict | undefined) =>
  verdict ? `${verdict.passed ? 'pass' : 'fail'} ${verdict.basis}` : 'none'

function abridged(text: string): Markup {
  const left = text.length - 2 * SHOWN_CHARACTERS
  if (left < 200) return markup`${text}`
  return markup`${text.slice(0, SHOWN_CHARACTERS)}<span class="gap">${left} characters are not shown here</span>${text.slice(-SHOWN_CHARACTERS)}`
}

/** The quote may stand in the text more than once. Masking can move it, and then it is looked for. */
const spanOf = (text: string, { quote, at }: Verdict) =>
  at !== undefined && quote !== '' && text.startsWith(quote, at)
    ? { start: at, end: at + quote.length }
    : findQuote(text, quote)

/** A text with its quotes marked. Only what lies far from every quote is left out. */
function withQuotesMarked(text: string, verdicts: Verdict[]): Markup[] {
  const spans = verdicts.flatMap((verdict) => spanOf(text, verdict) ?? []).sort((a, b) => a.start - b.start)
  const parts: Markup[] = []
  let at = 0
  for (const { start, end } of spans) {
    if (end <= at) continue
    parts.push(abridged(text.slice(at, start)), markup`<mark>${text.slice(Math.max(at, start), end)}</mark>`)
    at = end
  }
  return [...parts, abridged(text.slice(at))]
}

/** A transcript entry or a file, with the verdicts that cite it. */
function block(
  run: RunResult,
  { id, kind, title, text }: Record<'id' | 'kind' | 'title' | 'text', string>,
  cites: Verdict[],
): Markup {
  const tags = cites.map((verdict) => {
    const label = `Criterion ${verdict.criterion}: ${cellText(run, verdict.criterion)}`
    return markup` <span class="badge ${badgeClass(verdict)}">${label}</span>`
  })
  const body = markup`<h5>${title}${tags}</h5><pre>${withQuotesMarked(text, cites)}</pre>`
  return markup`<div class="entry ${kind}" id="${runAnchor(run)}-${id}">${body}</div>\n`
}

/** Masked here too, since an earlier release stored files as they were. */
function readShownText(filesDir: string, path: string, secrets: Secrets): string {
  const text = readRunFile(filesDir, path)
  const shown = secrets.maskFile(path, Buffer.from(text ?? ''))
  if (!shown || (text === undefined && hasCredentialName(path))) return '(a credential file, which is never shown)'
  return text === undefined ? '(not text, or not kept)' : Buffer.from(shown).toString()
}

/** One run: its verdicts, its transcript and its files. */
export function runSection(
  run: RunResult,
  scenario: ScenarioResult,
  { transcript, filesDir }: RunRecord,
  secrets: Secrets,
): Markup {
  const { verdicts, usage } = run
  const reasons = verdicts.map((verdict) => {
    const { criterion: id } = verdict
    return markup`<li id="${runAnchor(run)}-criterion-${id}"><a class="badge ${badgeClass(verdict)}" href="#${verdictAnchor(run, verdict)}">${cellText(run, id)}</a>
<div>${id}. ${scenario.criteria.find((criterion) => criterion.id === id)?.text}<br><span class="muted">${evidenceText(verdict)}</span></div></li>`
  })
  const entries = transcript.map((entry) => {
    const { number, kind } = entry
    const cites = verdicts.filter((verdict) => verdict.entry === number)
    const title = `${number} · ${entryTitle(entry)}`
    return block(run, { id: `entry-${number}`, kind, title, text: entryBody(entry) }, cites)
  })
  const files = run.files.map(({ path, change }, at) => {
    const cites = verdicts.filter(({ file }) => file === path)
    const text = change === 'deleted' ? '' : readShownText(filesDir, path, secrets)
    return block(run, { id: `file-${at}`, kind: 'file', title: `File ${path} (${change})`, text }, cites)
  })
  const facts = [
    run.status === 'graded' ? percent(run.score) : run.status,
    plural(run.tool_calls, 'tool call'),
    `cost: ${run.status === 'pending' && usage.turns === 0 ? 'none yet' : describeCost(usage)}`,
    `${(usage.duration_ms / 1000).toFixed(1)} s`,
  ]
  return markup`<details class="run" id="${runAnchor(run)}"><summary><span class="dot ${run.arm}"></span><b>${run.label}</b>
<span class="muted">${facts.join(' · ')}</span></summary>
${run.detail && markup`<p class="notice">${run.detail}</p>`}<ul class="reasons">${reasons}</ul>${entries}${files}</details>\n`
}
