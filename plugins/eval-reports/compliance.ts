import type { RunResult, ScenarioResult } from '../../hooks/results-schema.ts'
import { verdictOf } from '../../lib/evals/results/wording.ts'

const MAX_NAMED = 8

const named = (paths: string[]) =>
  [...paths.slice(0, MAX_NAMED), ...(paths.length > MAX_NAMED ? [`${paths.length - MAX_NAMED} more`] : [])].join(
    ', ',
  ) || 'none'
const phaseNames = (runs: RunResult[]) => [...new Set(runs.flatMap(({ phases }) => phases.map(({ name }) => name)))]
const followed = (run: RunResult, name: string) => run.phases.find((phase) => phase.name === name)?.followed

/** A row for each phase, then what each run read and left. The first cell is the row's title. */
export function complianceRows(runs: RunResult[]): string[][] {
  const word = (value: boolean | null | undefined) =>
    value === undefined ? '' : value === null ? 'n/a' : value ? 'followed' : 'not followed'
  const filesOf = ({ files }: RunResult, kind: string) =>
    named(files.filter(({ change }) => change === kind).map(({ path }) => path))
  return [
    ...phaseNames(runs).map((name) => [name, ...runs.map((run) => word(followed(run, name)))]),
    ['References read', ...runs.map(({ references_read }) => named(references_read))],
    ['Files created', ...runs.map((run) => filesOf(run, 'added'))],
    ['Files changed', ...runs.map((run) => filesOf(run, 'modified'))],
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
  const references = [...new Set(runners.flatMap(({ references_read }) => references_read))]
  const found = [
    ...criteria.flatMap(({ id }) => split(`Criterion ${id}`, 'passed', (run) => verdictOf(run, id)?.passed)),
    ...phaseNames(runners).flatMap((name) => split(name, 'followed', (run) => followed(run, name))),
    ...references.flatMap((path) => split(path, 'read', (run) => run.references_read.includes(path))),
  ]
  return found.length > 0 ? found : ['The runs with the skill agree.']
}
