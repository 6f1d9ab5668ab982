import type { Context, Outcome } from '../../core/context.ts'
import { environment } from '../../core/surroundings.ts'
import { printable } from '../../core/text/text.ts'
import { envNameOf } from '../file/content.ts'
import { commandFor } from './answer.ts'
import { locateSession } from './locate.ts'
import { pageOf } from './pages.ts'
import { chainIdOf } from './place.ts'
import type { Visit } from './session-schema.ts'
import { readSession, readStoredText, readVisits, type Session } from './store.ts'

/** The steps that have been shown. One that a loop showed again with the same text counts once. */
export function loadedSteps(session: Session, visits = readVisits(session)): Visit[] {
  const first = new Map<string, Visit>()
  for (const visit of visits) {
    const key = JSON.stringify([visit.file, visit.node, visit.text])
    if (visit.text !== null && !first.has(key)) first.set(key, visit)
  }
  return [...first.values()]
}

function loadedPreloads(session: Session, ctx: Context) {
  return session.record.preloads.flatMap(({ key, source, text, file }) => {
    const name = envNameOf(source) ?? ''
    const fromEnv = ctx.config.chains.allowEnv.includes(name) ? environment()[name] : undefined
    const content = text === null ? fromEnv : readStoredText(session, text)
    if (content !== undefined) return [{ key, chain_id: chainIdOf({ file }), source, content }]
    ctx.log.warn(`The preload "${key}" is left out: ${name} is not set now, or chains.allowEnv no longer has it.`)
    return []
  })
}

/** The preloads, and the text of each step so far. */
export async function showContent(
  input: { session?: string; preloads?: boolean; page?: number },
  ctx: Context,
): Promise<Outcome> {
  const session = readSession(locateSession(input.session, ctx))
  const preloads = loadedPreloads(session, ctx)
  const entries = (input.preloads ? [] : loadedSteps(session)).map((visit) => ({
    node_id: visit.node,
    chain_id: chainIdOf(visit),
    content: readStoredText(session, visit.text ?? ''),
    loaded_at: visit.at,
  }))
  const sections = [
    ...preloads.map(({ key, chain_id, content }) => `[preload] ${chain_id}:${key}\n\n${content.trimEnd()}`),
    ...entries.map(({ node_id, chain_id, content }) => `[step] ${chain_id}:${node_id}\n\n${content.trimEnd()}`),
  ]
  const page = pageOf(printable(sections.join('\n\n')) || 'Nothing has been loaded.', input.page)
  const part = { entries: [], preloads: [], text: page.text, page: page.number, pages: page.pages }
  const flags = [...(input.preloads ? ['--preloads'] : []), '--page', String(page.number + 1)]
  const more = `\n\nThis is page ${page.number} of ${page.pages}. For the next, run:\n${commandFor('content', session, ctx, ...flags)}`
  return {
    fields: {
      session_id: session.id,
      total: entries.length,
      ...(input.page === undefined ? { entries, preloads } : part),
    },
    text: page.text.replace(/\n$/, '') + (page.number < page.pages ? more : ''),
  }
}
