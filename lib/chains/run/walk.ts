// The commands `next` and `done`.

import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { endAnswer, type News, nodeAnswer, preloadedKeys } from './answer.ts'
import { prepareArrival } from './arrive.ts'
import { locateSession } from './locate.ts'
import { chainsOf, compareChecksums, libraryOf, positionOf, storedPosition } from './place.ts'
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
  const node = await showNode(position, library, ctx)
  return nodeAnswer(session, node, { ...news, edited, loaded: preloadedKeys(session) }, ctx, page)
}

/** Shows the current node again, and changes nothing. */
export const showCurrent = async ({ session, page }: { session?: string; page?: number }, ctx: Context) =>
  showAgain(readSession(locateSession(session, ctx)), {}, ctx, page)

async function advance(session: Session, input: DoneInput, ctx: Context): Promise<Outcome> {
  const library = libraryOf(session, ctx)
  const stored = positionOf(session, library)
  const from = { ...stored, variables: assign(stored.variables, input, stored.chain, ctx.log) }
  const { position, ended, passage } = transition(from, input.choice, library)
  const { edited, checksums } = compareChecksums(session.record, [...chainsOf(from), position.chain], library)
  const isStray = input.choice !== undefined && mappingOf(from.chain.nodes[from.node]).type !== 'decision'
  const warnings = isStray ? [`${from.node} is no decision, so the choice was not used.`] : []
  const news = { ...passage, edited, warnings }
  if (ended) {
    const completed = saveSession(session, { ...storedPosition(position, library), checksums, status: 'completed' })
    return endAnswer(completed, news, ctx)
  }
  const arrival = await prepareArrival(position, session.record, library, ctx)
  const moved = arrival.commit(session, checksums, passage.choice)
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
