// The commands `next` and `done`.

import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { warningsOfUnenforced } from '../file/shape.ts'
import { endAnswer, type News, nodeAnswer, preloadedKeys } from './answer.ts'
import { prepareArrival } from './arrive.ts'
import { askPlugins, passCheck } from './hold.ts'
import { locateSession } from './locate.ts'
import { chainsOf, compareChecksums, libraryOf, nameOfPlace, positionOf, storedPlace, storedPosition } from './place.ts'
import { createVisitCounter } from './rounds.ts'
import { showNode } from './show.ts'
import { readSession, type Session, saveSession, withSession } from './store.ts'
import { transition } from './transition.ts'
import { type Assignments, assign } from './variables.ts'

export interface DoneInput extends Assignments {
  session?: string
  choice?: string
  visit?: number
}

/** Reads the node afresh, so that a variable set or a file fixed since it was first shown counts. */
async function showAgain(session: Session, news: News, ctx: Context, page?: number): Promise<Outcome> {
  if (session.record.status === 'completed') return endAnswer(session, news, ctx)
  const library = libraryOf(session, ctx)
  const position = positionOf(session, library)
  const { edited } = compareChecksums(session.record, chainsOf(position), library)
  const node = await showNode(position, () => createVisitCounter(session, library)(position), library, ctx)
  return nodeAnswer(session, node, { ...news, edited, loaded: preloadedKeys(session) }, ctx, page)
}

/** Shows the current node again, and changes nothing. */
export const showCurrent = async ({ session, page }: { session?: string; page?: number }, ctx: Context) =>
  showAgain(readSession(locateSession(session, ctx)), {}, ctx, page)

async function advance(before: Session, input: DoneInput, ctx: Context): Promise<Outcome> {
  const library = libraryOf(before, ctx)
  const stored = positionOf(before, library)
  const from = { ...stored, variables: assign(stored.variables, input, stored.chain, ctx.log) }
  const countVisits = createVisitCounter(before, library)
  // First, so that no check is run for a move that cannot be made.
  const move = transition(from, input.choice, { finder: library, countVisits })
  const refused = await askPlugins(before, from, move, ctx)
  if (refused) return refused
  const { session, held, result: check_result } = await passCheck(before, from, ctx)
  if (held) return held

  const { position, passage, failed } = move
  const { edited, checksums } = compareChecksums(session.record, [...chainsOf(from), position.chain], library)
  const changes = { checksums, ...(edited.length > 0 && { edited: true }) }
  const exhausted = move.exhausted.length > 0 ? move.exhausted.map((one) => storedPlace(one, library)) : undefined
  const isStray = input.choice !== undefined && mappingOf(from.chain.nodes[from.node]).type !== 'decision'
  const warnings = warningsOfUnenforced(from.chain, from.node)
  if (isStray) warnings.push(`${from.node} is no decision, so the choice was not used.`)
  const news = { ...passage, edited, warnings, check_result, exhausted: exhausted?.map(nameOfPlace) }
  const way = { choice: passage.choice ?? null, exhausted }
  if (move.ended) {
    const ending = { ...storedPosition(position, library), status: 'completed', failed, last_move: way } as const
    return endAnswer(saveSession(session, { ...changes, ...ending }), news, ctx)
  }
  const arrival = await prepareArrival(position, session.record, countVisits, library, ctx)
  const moved = arrival.commit(session, changes, way)
  const allWarnings = [...warnings, ...arrival.warnings]
  return nodeAnswer(moved, arrival.node, { ...news, warnings: allWarnings, loaded: arrival.loaded }, ctx)
}

/** Finishes the current node and shows the next. Whatever goes wrong, the session stays where it was. */
export async function finishNode(input: DoneInput, ctx: Context): Promise<Outcome> {
  return withSession(locateSession(input.session, ctx), ctx.signal, (session) => {
    const { status, visit: current } = session.record
    const { visit = current } = input
    if (visit > current) {
      throw new UserError('session.visit', `Visit ${visit} has not been shown: ${session.id} is at visit ${current}`, {
        hint: '`chain-loader next` shows the current node.',
      })
    }
    return visit < current || status === 'completed'
      ? showAgain(session, { already_done: true }, ctx)
      : advance(session, input, ctx)
  })
}
