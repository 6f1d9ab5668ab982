import type { Context, Outcome } from '../core/context.ts'
import { openLibrary } from './file/library.ts'
import { jumpOf } from './file/links.ts'
import { assertWhole } from './file/read.ts'
import { mermaidOf, type Trail } from './mermaid.ts'
import { outcomeOf } from './run/answer.ts'
import { locateSession } from './run/locate.ts'
import { chainAt, chainIdOf, libraryOf, storedPath } from './run/place.ts'
import type { Visit } from './run/session-schema.ts'
import { finishedNodes } from './run/status.ts'
import { readSession, readVisits, type Session } from './run/store.ts'

/** A node that the session was shown, or that it passed over since its rounds were used up. */
type Stop = Pick<Visit, 'file' | 'node' | 'depth'> & { choice?: string | null; isExhausted?: true }

function stopsOf({ record }: Session, visits: Visit[]): Stop[] {
  const passedOver = ({ exhausted = [], choice }: Partial<Visit> = {}): Stop[] =>
    exhausted.map((place) => ({ ...place, choice, isExhausted: true }))
  return [...visits.flatMap((visit) => [...passedOver(visit), visit]), ...passedOver(record.last_move)]
}

function trailOf(session: Session, visits: Visit[], file: string): Trail {
  const { current, stack, failed, last_move } = session.record
  const succeeded = outcomeOf(session) === 'succeeded'
  const stops = stopsOf(session, visits)
  // For each node here: what came after it, once any chain that it delegated to had ended.
  const moves = stops.flatMap((from, at) => {
    if (from.file !== file) return []
    let after = at + 1
    while ((stops[after]?.depth ?? -1) > from.depth) after++
    const next = stops[after]
    const isFailingStep = failed && at === stops.length - 1
    if (!next && !succeeded && !isFailingStep) return []
    return [{ from, to: next?.depth === from.depth ? next : undefined, choice: (stops[at + 1] ?? last_move)?.choice }]
  })
  const leadsTo = (target: string | null, to: Stop | undefined) =>
    to === undefined ? target === null : jumpOf(target) === chainIdOf(to) || (target === to.node && to.file === file)
  return {
    done: finishedNodes(session, visits, file),
    current: succeeded ? undefined : [current, ...stack.toReversed()].find((frame) => frame.file === file)?.node,
    took: (node, { target, keys: [key], label }) =>
      moves.some(({ from, to, choice }) => {
        if (from.node !== node || !leadsTo(target, to)) return false
        if (from.isExhausted || key === 'on_exhausted') return from.isExhausted && key === 'on_exhausted'
        // A session of the first release lacks its last choice, so only the target of that is known.
        return choice === undefined || (choice ?? undefined) === (key === 'choices' ? label : undefined)
      }),
  }
}

/** A chain as Mermaid. With a session, its path is marked, and the chain defaults to the one that it is in. */
export async function drawChain(
  input: { chain?: string; skill?: string; session?: string },
  ctx: Context,
): Promise<Outcome> {
  const answer = (chain_id: string, mermaid: string) => ({ fields: { chain_id, mermaid }, text: mermaid })
  if (input.chain !== undefined && input.session === undefined) {
    const chain = openLibrary(ctx).open(input.chain, input.skill, ctx.cwd)
    return answer(chain.id, mermaidOf(chain))
  }
  const session = readSession(locateSession(input.session, ctx))
  const library = libraryOf(session, ctx)
  const visits = readVisits(session)
  const visited =
    input.chain === undefined ? session.record.current : visits.findLast((visit) => chainIdOf(visit) === input.chain)
  const chain = visited ? assertWhole(chainAt(visited, library)) : library.open(input.chain ?? '', input.skill, ctx.cwd)
  return answer(chain.id, mermaidOf(chain, trailOf(session, visits, storedPath(chain.path, library))))
}
