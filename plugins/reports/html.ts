import { createHash } from 'node:crypto'
import type { Reporting } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import type { EvalResults, RunResult, ScenarioResult } from '../../hooks/results-schema.ts'
import { describeCost } from '../../lib/core/agent/usage.ts'
import { fillTemplate } from '../../lib/core/files/template.ts'
import { groupBy } from '../../lib/core/lookups.ts'
import { plural } from '../../lib/core/text/text.ts'
import { verdictOf } from '../../lib/evals/results/runs.ts'
import {
  ARM_COLUMNS,
  ARM_NAMES,
  armRows,
  cellText,
  comparisonLines,
  diagnosisOf,
  evidenceText,
  intervalText,
} from '../../lib/evals/results/wording.ts'
import { complianceRows, divergences } from './compliance.ts'
import { badgeClass, runAnchor, runSection, verdictAnchor } from './html-run.ts'
import { type Markup, markup } from './markup.ts'
import { armsPlot } from './plot.ts'

type Cell = Markup | string

function table(kind: string, head: Cell[], rows: Cell[][]): Markup {
  const body = rows.map(
    ([title, ...cells]) =>
      markup`<tr><th scope="row">${title}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`,
  )
  return markup`<div class="scroll"><table class="${kind}"><thead><tr>${head.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${body}</tbody></table></div>\n`
}

const list = (title: string, items: string[]) =>
  items.length > 0 && markup`<h3>${title}</h3><ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>\n`

const notice = (title: string, items: string[] = []) =>
  items.length > 0 && markup`<div class="notice">${list(title, items)}</div>`

function cell(run: RunResult, id: string): Markup {
  const verdict = verdictOf(run, id)
  const anchor = verdict ? verdictAnchor(run, verdict) : runAnchor(run)
  return markup`<a class="badge ${badgeClass(verdict)}" href="#${anchor}" title="${run.label}: ${verdict ? evidenceText(verdict) : run.detail}">${cellText(run, id)}</a>`
}

function overview({ skill, created_at, models, baseline_ref, scenarios, summary }: EvalResults): Markup {
  const facts = [
    `${created_at.slice(0, 16).replace('T', ' ')} UTC`,
    models.join(', '),
    plural(scenarios.length, 'scenario'),
    baseline_ref && `previous version: ${baseline_ref}`,
    `cost in all: ${describeCost(summary)}`,
  ]
  const verdict = summary.verdict ?? 'No verdict'
  return markup`<header><p class="muted">Skill eval · ${facts.filter(Boolean).join(' · ')}</p>
<h1>${skill.name} <span class="verdict ${verdict.toLowerCase().replace(' ', '-')}">${verdict}</span></h1>
<p class="lead">${summary.reason}</p>${comparisonLines(summary).map((line) => markup`<p class="lead">${line}</p>`)}
<p class="muted">${intervalText(summary)}</p>
${notice('Regressions', summary.regressions)}${notice('Skipped', summary.skipped)}</header>
<section><figure>${armsPlot(summary, scenarios)}
<figcaption class="muted">Pass rates with their 95% intervals. The ticks mark the scores of single runs.</figcaption></figure>
${table('arms', ARM_COLUMNS, armRows(summary))}
${notice('Before you trust these numbers', summary.caveats)}
${list('How the runs were made', summary.method ?? [])}</section>\n`
}

function scenarioHead(scenario: ScenarioResult): Markup {
  const { name, type, prompt, criteria, runs } = scenario
  const arms = [...groupBy(runs, ({ arm }) => arm)].map(([arm, own]) => ({ arm, own }))
  const labels = arms.map(({ arm }) => markup`<span class="dot ${arm}"></span>${ARM_NAMES[arm]}`)
  // An arm's runs share a cell and wrap in it, so that any number of them fits the page.
  const matrix = criteria.map((criterion) => {
    const { id, text, type: kind, diagnosis } = criterion
    const { label, meaning } = diagnosisOf(criterion)
    return [
      markup`${id}. ${text} ${kind && markup`<span class="muted">${kind}</span>`}`,
      ...arms.map(({ own }) => markup`<div class="runs">${own.map((run) => cell(run, id))}</div>`),
      markup`<span class="diagnosis ${diagnosis}" title="${meaning}">${label}</span>`,
    ]
  })
  return markup`<section><h2>${name} <span class="muted">${type}</span></h2><blockquote>${prompt}</blockquote>
${table('matrix', ['Criterion', ...labels, 'Diagnosis'], matrix)}
<h3>What the runs did</h3>${table('compliance', ['', ...labels], complianceRows(arms.map(({ own }) => own)))}
${list('Consistency', divergences(scenario))}<h3>Transcripts</h3>\n`
}

/** One page that needs nothing else. It comes in pieces, so that only one transcript is in memory at a time. */
export function* htmlReport(
  results: EvalResults,
  recordOf: Reporting['recordOf'],
  secrets: Secrets,
): Generator<string> {
  const { skill, scenarios, summary } = results
  const script = fillTemplate('report/page.js')
  const values = {
    title: markup`${skill.name}`.text,
    style: fillTemplate('report/page.css'),
    script,
    hash: createHash('sha256').update(script).digest('base64'),
  }
  const [start = '', end = ''] = fillTemplate('report/page.html', values).split('<!-- report -->')
  yield start + overview(results).text
  for (const scenario of scenarios) {
    yield scenarioHead(scenario).text
    for (const run of scenario.runs) yield runSection(run, scenario, recordOf(run.id), secrets).text
    yield '</section>\n'
  }
  const advice = [
    list('Issues in the skill', summary.issues),
    list('Ambiguities', summary.ambiguities),
    list('Recommendations', summary.recommendations),
  ]
  yield (advice.some(Boolean) ? markup`<section><h2>What to do next</h2>${advice}</section>\n`.text : '') + end
}
