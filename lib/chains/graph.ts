import type { Context, Outcome } from '../core/context.ts'
import { openLibrary } from './file/library.ts'
import { jumpOf } from './file/links.ts'
import { assertWhole } from './file/read.ts'
import { mermaidOf, type Trail } from './mermaid.ts'
import { locateSession } from './run/locate.ts'
import { chainAt, chainIdOf, libraryOf, storedPath } from './run/place.ts'
import type { Visit } from './run/session-schema.ts'
import { finishedNodes } from './run/status.ts'
import { readSession, readVisits, type Session } from './run/store.ts'

function trailOf(session: Session, visits: Visit[], file: string): Trail {
  const { status, ended_early, current, stack } = session.record
  const finished = status === 'completed' && !ended_early
  // For each node here: what came after it, once any chain that it delegated to had ended.
  const moves = visits.flatMap((visit, at) => {
    if (visit.file !== file) return []
    let after = at + 1
    while ((visits[after]?.depth ?? -1) > visit.depth) after++
    const next = visits[after]
    if (!next && !finished) return []
    return [{ from: visit.node, to: next?.depth === visit.depth ? next : undefined, choice: visits[at + 1]?.choice }]
  })
  const leadsTo = (target: string | null, to: Visit | undefined) =>
    to === undefined ? target === null : jumpOf(target) === chainIdOf(to) || (target === to.node && to.file === file)
  return {
    done: finishedNodes(session, visits, file),
    current: finished ? undefined : [current, ...stack.toReversed()].find((frame) => frame.file === file)?.node,
    // The last choice of a finished session led to no visit, so only its target is known.
    took: (from, target, label) =>
      moves.some(
        (move) =>
          move.from === from &&
          leadsTo(target, move.to) &&
          (move.choice === undefined || (move.choice ?? undefined) === label),
      ),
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
