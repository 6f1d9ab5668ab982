// Counts how often a session has been at a node. It reads the log of visits, and only when a node has a bound, so
// that other steps take the same time however long the session is.

import type { Library } from '../file/library.ts'
import { storedPlace } from './place.ts'
import type { Visit } from './session-schema.ts'
import { readVisits, type Session } from './store.ts'
import type { CountVisits } from './transition.ts'

type Place = ReturnType<typeof storedPlace>

/** A delegate's chain counts afresh each time that it is entered, as a function's loop does on each call. */
export function countVisitsTo({ file, node, depth }: Place, visits: Place[]): number {
  const sinceEntered = visits.slice(visits.findLastIndex((visit) => visit.depth < depth) + 1)
  return sinceEntered.filter((visit) => visit.depth === depth && visit.file === file && visit.node === node).length
}

export function createVisitCounter(session: Session, library: Library): CountVisits {
  let visits: Visit[] | undefined
  return (position) => {
    visits ??= readVisits(session)
    return countVisitsTo(storedPlace(position, library), visits)
  }
}
