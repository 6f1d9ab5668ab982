// What the runs did, apart from their verdicts: the phases that they followed, and the files that they used.

import type { RunResult, ScenarioResult } from '../../hooks/results-schema.ts'
import { unique } from '../../lib/core/lists.ts'
import { groupBy } from '../../lib/core/lookups.ts'
import { verdictOf } from '../../lib/evals/results/runs.ts'

const MAX_NAMED = 8

function listPaths(paths: string[]): string {
  const shown = paths.slice(0, MAX_NAMED)
  if (paths.length > shown.length) shown.push(`${paths.length - shown.length} more`)
  return shown.join(', ') || 'none'
}

const phaseNames = (runs: RunResult[]) => unique(runs.flatMap(({ phases }) => phases.map(({ name }) => name)))
const followed = (run: RunResult, name: string) => run.phases.find((phase) => phase.name === name)?.followed

function phaseCell(runs: RunResult[], name: string): string {
  const given = runs.map((run) => followed(run, name))
  const judged = given.filter((value) => typeof value === 'boolean')
  if (judged.length === 0) return given.includes(null) ? 'n/a' : ''
  if (runs.length === 1) return judged[0] ? 'followed' : 'not followed'
  return `followed by ${judged.filter(Boolean).length} of ${judged.length}`
}

function pathsCell(runs: RunResult[], pathsOf: (run: RunResult) => string[]): string {
  if (runs.length === 0) return 'not graded'
  const byPath = groupBy(runs.flatMap(pathsOf), (path) => path)
  return listPaths(
    [...byPath].map(([path, { length }]) => (runs.length > 1 ? `${path} (${length} of ${runs.length})` : path)),
  )
}

/** A row for each phase, then what was read and left, with a cell for each group of runs after the row's title. */
export function complianceRows(given: RunResult[][]): string[][] {
  // A run that crashed or never started did not choose to leave a file unread.
  const groups = given.map((runs) => runs.filter(({ status }) => status === 'graded'))
  const files = (kind: string) => (run: RunResult) =>
    run.files.filter(({ change }) => change === kind).map(({ path }) => path)
  const lists = {
    'References read': (run: RunResult) => run.references_read,
    'Files created': files('added'),
    'Files changed': files('modified'),
  }
  return [
    ...phaseNames(groups.flat()).map((name) => [name, ...groups.map((runs) => phaseCell(runs, name))]),
    ...Object.entries(lists).map(([title, pathsOf]) => [title, ...groups.map((runs) => pathsCell(runs, pathsOf))]),
  ]
}

/** Where the runs with the skill went different ways. */
export function divergences({ criteria, runs }: ScenarioResult): string[] {
  const runners = runs.filter(({ arm, status }) => arm === 'skill' && status === 'graded')
  if (runners.length < 2) return ['Fewer than two runs with the skill were graded, so they cannot be compared.']
  const split = (subject: string, verb: string, test: (run: RunResult) => unknown) => {
    const some = runners.filter(test).map(({ label }) => label)
    return some.length > 0 && some.length < runners.length ? [`${subject}: ${verb} only by ${some.join(', ')}.`] : []
  }
  const references = unique(runners.flatMap(({ references_read }) => references_read))
  const found = [
    ...criteria.flatMap(({ id }) => split(`Criterion ${id}`, 'passed', (run) => verdictOf(run, id)?.passed)),
    ...phaseNames(runners).flatMap((name) => split(name, 'followed', (run) => followed(run, name))),
    ...references.flatMap((path) => split(path, 'read', (run) => run.references_read.includes(path))),
  ]
  return found.length > 0 ? found : ['The runs with the skill agree.']
}
