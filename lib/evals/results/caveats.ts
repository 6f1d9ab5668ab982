// All that a reader must know before trusting an eval's numbers.

import type { ScenarioResult } from '../../../hooks/results-schema.ts'
import { excerpt, plural } from '../../core/text/text.ts'
import { countLoads, countUnproven, isLost } from './runs.ts'

export function findCaveats(scenarios: ScenarioResult[], compared: boolean): string[] {
  const caveats: string[] = []
  const unproven = countUnproven(scenarios)
  if (unproven > 0)
    caveats.push(`Nothing proves that an installed copy of the skill was kept from ${plural(unproven, 'run')}.`)
  else if (!compared)
    caveats.push('No scenario has a graded run both with and without the skill, so nothing shows that it helps.')
  for (const { id, runs } of scenarios) {
    for (const { label, status, detail } of runs.filter(isLost))
      caveats.push(`${id}, ${label} is in no rate (${status}): ${excerpt(detail, 200)}`)
  }
  const runs = scenarios.flatMap((scenario) => scenario.runs)
  // A verdict that was reviewed no longer rests on the grader's evidence.
  const bases = runs.flatMap((run) => run.verdicts).flatMap(({ basis, review }) => (review ? [] : basis))
  const notes = runs.flatMap((run) => run.notes)
  function addCount(values: string[], wanted: string, noun: string, rest: string): void {
    const count = values.filter((value) => value === wanted).length
    if (count > 0) caveats.push(`${plural(count, noun)} ${rest}.`)
  }
  addCount(bases, 'unverified', 'verdict', "became FAIL because the grader's evidence was not found")
  addCount(bases, 'absence', 'PASS verdict', 'with no quote behind it: the grader saw that something did not happen')
  const ownModels = runs.flatMap(({ own_model, model }) => (own_model && model ? model : []))
  for (const model of new Set(ownModels))
    addCount(
      ownModels,
      model,
      'run',
      "had the model that the skill's frontmatter asks for, so its effect is in the rate",
    )
  const made = runs.filter(({ status, reused }) => status === 'graded' && !reused)
  const local = made.filter(({ worker }) => !worker).length
  if (local > 0 && local < made.length)
    caveats.push(
      `Workers made all but ${plural(local, 'run')}, and nothing shows that they are set up like the machine that made the rest.`,
    )
  const loads = countLoads(scenarios)
  if (loads)
    caveats.push(
      `The agent loaded the skill in ${loads.loaded} of ${plural(loads.runs, 'run')}. All count in its rate.`,
    )
  for (const note of new Set(notes)) addCount(notes, note, 'run', note)
  return caveats
}
