import type { Context, Outcome } from '../../core/context.ts'
import { mappingOf } from '../../core/mapping.ts'
import { columns, excerpt, printable } from '../../core/text/text.ts'
import { commandFor, newsFields, outcomeOf, positionFields, preloadedKeys, statusInWords, summaryOf } from './answer.ts'
import { loadedSteps } from './delivered.ts'
import { locateSession } from './locate.ts'
import { chainAt, compareChecksums, libraryOf, nameOfPlace } from './place.ts'
import type { Visit } from './session-schema.ts'
import { readSession, readVisits, type Session } from './store.ts'

/** Neither command fails on a chain that has since been broken: they are how one finds out where things stand. */
function readProgress(id: string | undefined, ctx: Context) {
  const session = readSession(locateSession(id, ctx))
  const library = libraryOf(session, ctx)
  const frames = [...session.record.stack, session.record.current]
  const chains = frames.map((frame) => chainAt(frame, library))
  const { edited } = compareChecksums(session.record, chains, library)
  const news = newsFields({ edited: session.record.status === 'active' ? edited : [] }, ctx)
  return { session, library, frames, visits: readVisits(session), news }
}

const closingLine = (session: Session, ctx: Context) =>
  session.record.status === 'active'
    ? `To see the current node, run:\n${commandFor('next', session, ctx)}`
    : summaryOf(session)

export async function showStatus(id: string | undefined, ctx: Context): Promise<Outcome> {
  const { session, library, frames, visits, news } = readProgress(id, ctx)
  const { skill, status, ended_early, current, stack, started_at, updated_at } = session.record
  const fields = {
    ...positionFields(session),
    skill_name: skill,
    status,
    ended_early,
    outcome: outcomeOf(session),
    nesting_depth: stack.length,
    current_chain_total_nodes: Object.keys(chainAt(current, library).nodes).length,
    chain_stack_depth: stack.length,
    history_length: visits.length,
    loaded_count: loadedSteps(session, visits).length,
    preloaded_keys: preloadedKeys(session),
    variables: current.variables,
    started_at,
    updated_at,
    ...news,
  }
  const rows = [
    ['Session', `${session.id} (${statusInWords(fields)}), of the skill ${skill}`],
    ['At', `${frames.map(nameOfPlace).join(' > ')}, visit ${fields.visit}`],
    ['Variables', excerpt(JSON.stringify(current.variables), 2000)],
    ['Preloads', fields.preloaded_keys.join(', ') || 'none'],
    ['Updated', updated_at],
  ]
  return { fields, text: `${printable(columns(rows))}\n\n${closingLine(session, ctx)}` }
}

/** The nodes of a chain that are finished. A delegate is not while its chain runs, nor is what a failure ended at. */
export function finishedNodes(session: Session, visits: Visit[], file: string): Set<string> {
  const { stack, current } = session.record
  const open = outcomeOf(session) === 'succeeded' ? [] : [...stack, current]
  const done = new Set(visits.filter((visit) => visit.file === file).map((visit) => visit.node))
  for (const frame of open) if (frame.file === file) done.delete(frame.node)
  return done
}

/** The open chains as a checklist, each delegated one set in below its delegate. */
export async function visualizeSession(id: string | undefined, ctx: Context): Promise<Outcome> {
  const { session, library, frames, visits, news } = readProgress(id, ctx)
  const currentMark = session.record.failed ? '!' : '>'
  const progress = { completed: 0, total: 0 }
  function draw(depth: number): string[] {
    const frame = frames[depth]
    if (!frame) return []
    const indent = '    '.repeat(depth)
    const chain = chainAt(frame, library)
    const done = finishedNodes(session, visits, frame.file)
    const ids = Object.keys(chain.nodes)
    // The innermost chain is drawn last, so its figures stand.
    Object.assign(progress, { completed: ids.filter((node) => done.has(node)).length, total: ids.length })
    const heading = `${indent}${chain.id}: ${progress.completed} of ${progress.total} nodes done`
    const inner = draw(depth + 1)
    const lines = ids.flatMap((node) => {
      const openMark = node === frame.node ? currentMark : ' '
      const mark = done.has(node) ? 'x' : openMark
      const { name = '', type } = mappingOf(chain.nodes[node])
      return [
        `${indent}[${mark}] ${node} ${name}${type === 'step' ? '' : ` (${type})`}`,
        ...(node === frame.node ? inner : []),
      ]
    })
    return [heading, ...lines]
  }
  const visualization = printable(draw(0).join('\n'))
  return {
    fields: {
      session_id: session.id,
      visualization,
      nesting_depth: frames.length - 1,
      progress,
      outcome: outcomeOf(session),
      ...news,
    },
    text: `${visualization}\n\n${closingLine(session, ctx)}`,
  }
}
