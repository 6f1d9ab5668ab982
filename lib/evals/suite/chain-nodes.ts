// Holds the nodes that a `chain_path` check names against the skill's chains, before anything is paid for.

import { reachFrom } from '../../chains/check/reach.ts'
import { chainFilesIn, type Project } from '../../chains/file/folders.ts'
import { openLibrary } from '../../chains/file/library.ts'
import { nameOfPlace } from '../../chains/run/place.ts'
import { unique } from '../../core/lists.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { asList, type ChainPath, isNamed } from '../checks/chain-path.ts'
import type { Scenario } from '../plan-schema.ts'
import { leavesOf, refuserFor } from './checks.ts'

/** Every node that a session of the skill's chains, or of the one that the check names, could come to. */
function listPlaces({ chain }: ChainPath, skillDir: string, project: Project) {
  const library = openLibrary(project)
  const files = chain === undefined ? chainFilesIn(skillDir) : library.matches(chain, [skillDir]).slice(0, 1)
  const spots = files.map(library.at).flatMap((one) => Object.keys(one.nodes).map((node) => ({ chain: one, node })))
  return reachFrom(spots, library).map((spot) => ({ file: spot.chain.path, node: spot.node }))
}

/** A misspelt node would fail every run or, where it is forbidden, pass every one. */
export function verifyChainNodes(scenario: Scenario, skillDir: string, project: Project): void {
  for (const { id, check: whole } of scenario.criteria) {
    const refuse = refuserFor(scenario, id)
    for (const check of leavesOf(whole).filter(({ type }) => type === 'chain_path') as ChainPath[]) {
      const places = listPlaces(check, skillDir, project)
      // The chain may come with the scenario's files, or be the agent's to write. A slip then fails the run.
      const wanted = places.length > 0 ? [check.visited, check.order] : []
      for (const name of [...wanted, check.not_visited].flatMap((names) => asList(names))) {
        const meant = unique(places.filter((place) => isNamed(name, place, check)).map(nameOfPlace))
        if (meant.length > 1) throw refuse(`"${name}" may be ${meant.join(' or ')}`, 'Write one of those.')
        if (meant.length > 0) continue
        const known = places.map((place) => (name.includes(':') ? nameOfPlace(place) : place.node))
        const hint = places.length > 0 ? didYouMean(name, unique(known)) : 'Name an installed chain with "chain".'
        throw refuse(`${check.chain ?? "the skill's chains"} cannot lead to a node "${name}"`, hint)
      }
    }
  }
}
