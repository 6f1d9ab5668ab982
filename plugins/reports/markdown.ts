import type { EvalResults, RunResult, ScenarioResult } from '../../hooks/results-schema.ts'
import { printable } from '../../lib/core/text/text.ts'
import { verdictOf } from '../../lib/evals/results/runs.ts'
import {
  ARM_COLUMNS,
  armRows,
  cellText,
  comparisonLines,
  DIAGNOSES,
  diagnosisOf,
  evidenceText,
  intervalText,
  reviewLines,
} from '../../lib/evals/results/wording.ts'
import { complianceRows, divergences } from './compliance.ts'

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' }

/** What Markdown would act on: its marks anywhere, `_` at the edge of a word, and the start of a heading or a list. */
const SPECIAL = /[\\`*[\]|~]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )|[.)](?<=^\d+.)(?= )/g

/** Text on one line, in which nothing is Markdown or HTML. */
const plain = (text: string) =>
  printable(text)
    .replace(/\s+/g, ' ')
    .replace(SPECIAL, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)

const row = (cells: string[]) => `| ${cells.join(' | ')} |`
const table = (head: string[], rows: string[][]) =>
  [row(head.map(plain)), row(head.map(() => '---')), ...rows.map(row)].join('\n')
const list = (items: string[]) => items.map((item) => `- ${plain(item)}`).join('\n') || 'None.'
const sectionIfAny = (heading: string, items: string[] = []) => (items.length > 0 ? [heading, list(items)] : [])

function evidenceCell(runs: RunResult[], id: string): string {
  return runs
    .flatMap((run) => {
      const verdict = verdictOf(run, id)
      return verdict ? `${run.label}: ${plain(evidenceText(verdict))}` : []
    })
    .join('<br>')
}

function scenarioSection(scenario: ScenarioResult): string[] {
  const { name, type, criteria, runs } = scenario
  const labels = runs.map(({ label }) => label)
  const results = criteria.map(({ id, text, type: kind, weight = 1 }) => [
    id,
    plain(weight === 1 ? text : `${text} (weight ${weight})`),
    plain(kind),
    ...runs.map((run) => cellText(run, id)),
    evidenceCell(runs, id),
  ])
  const left = runs
    .filter(({ status }) => status !== 'graded')
    .map(({ label, status, detail }) => `${label} is in no rate (${status}): ${detail}`)
  const diagnoses = Object.values(DIAGNOSES).flatMap(({ label, meaning }) => {
    const ids = criteria.filter((criterion) => diagnosisOf(criterion).label === label).map(({ id }) => id)
    return ids.length > 0 ? `${label} (${meaning}): ${ids.join(', ')}` : []
  })
  return [
    `## Scenario: ${plain(name)}${type && ` (${plain(type)})`}`,
    '### Results Table',
    table(['#', 'Criterion', 'Type', ...labels, 'Evidence'], results),
    ...(left.length > 0 ? [list(left)] : []),
    '### Skill Compliance',
    table(
      ['', ...labels],
      complianceRows(runs.map((run) => [run])).map((cells) => cells.map(plain)),
    ),
    '### Cross-Runner Consistency',
    list(divergences(scenario)),
    '### Baseline Comparison',
    list(diagnoses),
  ]
}

export function markdownReport({ skill, created_at, models, baseline_ref, scenarios, summary }: EvalResults): string {
  const runners = new Set(scenarios.map(({ runs }) => runs.filter(({ arm }) => arm === 'skill').length))
  const facts = {
    Date: created_at,
    'Skill path': skill.path,
    Model: models.join(', ') || 'unknown',
    Scenarios: String(scenarios.length),
    'Runners per scenario': [...runners].join(', '),
    ...(baseline_ref && { 'Previous version': baseline_ref }),
  }
  const sections = [
    `# Skill Test Report: ${plain(skill.name)}`,
    Object.entries(facts)
      .map(([label, value]) => `**${label}:** ${plain(value)}`)
      .join('  \n'),
    ...sectionIfAny('## Regressions', summary.regressions),
    ...scenarios.flatMap(scenarioSection),
    '## Overall Analysis',
    '### Skill Value',
    table(ARM_COLUMNS, armRows(summary)),
    ...[...comparisonLines(summary), intervalText(summary)].filter(Boolean).map(plain),
    `### How the Runs Were Made\n\n${list(summary.method ?? [])}`,
    `### Caveats\n\n${list(summary.caveats)}`,
    `### Skill Issues\n\n${list(summary.issues)}`,
    `### Ambiguities\n\n${list(summary.ambiguities)}`,
    '## Verdict',
    `**${summary.verdict ?? 'No verdict'}.** ${plain(summary.reason)}`,
    ...reviewLines(summary).map(plain),
    ...sectionIfAny('### Skipped', summary.skipped),
    `## Recommendations\n\n${list(summary.recommendations)}`,
  ]
  return `${sections.join('\n\n')}\n`
}
