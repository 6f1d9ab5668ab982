// The commands `set` and `complete`, which change a session without moving it.

import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { mappingOf, own } from '../../core/mapping.ts'
import { excerpt, printable } from '../../core/text/text.ts'
import { commandFor, failureOf, outcomeOf, positionFields, summaryOf } from './answer.ts'
import { loadedSteps } from './delivered.ts'
import { locateSession } from './locate.ts'
import { chainAt, libraryOf, positionOf } from './place.ts'
import { type Session, saveSession, withSession } from './store.ts'
import { type Assignments, assign } from './variables.ts'

/** Sets variables in the chain that the session is in. */
export async function setVariables(input: Assignments & { session?: string }, ctx: Context): Promise<Outcome> {
  if (!input.set?.length && input.variables === undefined)
    throw new UserError('usage', 'No variable is given', { hint: 'Write NAME=VALUE, or give "variables" as JSON.' })
  return withSession(locateSession(input.session, ctx), ctx.signal, (session) => {
    const { status, current } = session.record
    if (status === 'completed')
      throw new UserError('session.completed', `The session ${session.id} is completed`, { hint: 'Start another.' })
    const { chain } = positionOf(session, libraryOf(session, ctx))
    const variables = assign(current.variables, input, chain, ctx.log)
    saveSession(session, { current: { ...current, variables } })
    const shown = excerpt(printable(JSON.stringify(variables)), 2000)
    const text = `Variables: ${shown}\n\nTo see the current node again, run:\n${commandFor('next', session, ctx)}`
    return { fields: { ...positionFields(session), variables }, text }
  })
}

/** A session that has come to a failing step has failed, however it is ended. */
function endingOf(session: Session, ctx: Context) {
  const { current } = session.record
  const { type, outcome } = mappingOf(own(chainAt(current, libraryOf(session, ctx)).nodes, current.node))
  return type === 'step' && outcome === 'failed' ? { failed: true } : { ended_early: true }
}

/** Ends a session where it stands, whatever has become of its chains. */
export async function completeSession(id: string | undefined, ctx: Context): Promise<Outcome> {
  return withSession(locateSession(id, ctx), ctx.signal, (before) => {
    const loaded_content_count = loadedSteps(before).length
    const session =
      before.record.status === 'active'
        ? saveSession(before, { status: 'completed', ...endingOf(before, ctx) })
        : before
    const { status, ended_early } = session.record
    const summary = summaryOf(session)
    return {
      fields: {
        status,
        session_id: session.id,
        summary,
        ended_early,
        outcome: outcomeOf(session),
        loaded_content_count,
      },
      text: printable(`Session ${session.id}: ${summary}`),
      error: failureOf(session),
    }
  })
}
