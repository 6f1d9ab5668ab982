// What the HTML report says where its script does not run, as in a mail preview or behind a CI server's own policy.

import type { EvalResults } from '../../hooks/results-schema.ts'
import type { SuiteResults } from '../../hooks/suite-schema.ts'
import { comparisonLines, reviewLines } from '../../lib/evals/results/wording.ts'
import { markup } from './markup.ts'

const NO_SCRIPT = markup`<p class="muted">The scenarios, runs and evidence need JavaScript. Save this file, and open it in a browser.</p>`

const list = (title: string, items: string[] = []) =>
  items.length > 0 && markup`<h2>${title}</h2><ul>${items.map((item) => markup`<li dir="auto">${item}</li>`)}</ul>\n`

export function evalWithoutScript({ skill, summary }: EvalResults): string {
  const lines = [summary.reason, ...comparisonLines(summary), ...reviewLines(summary)]
  return markup`<h1><bdi>${skill.name}</bdi>: ${summary.verdict ?? 'No verdict'}</h1>
${lines.map((line) => markup`<p>${line}</p>`)}
${list('Regressions', summary.regressions)}${list('Skipped', summary.skipped)}
${list('Before you trust these numbers', summary.caveats)}${list('Issues in the skill', summary.issues)}${NO_SCRIPT}`
    .text
}

export function suiteWithoutScript({ passed, reason, notes, skills }: SuiteResults): string {
  const lines = skills.map(({ place, status, detail }) => `${place}: ${status}. ${detail}`)
  return markup`<h1>Skill suite: ${passed ? 'Passed' : 'Not passed'}</h1><p>${reason}</p>
${list('Notes', notes)}${list('Skills', lines)}${NO_SCRIPT}`.text
}
