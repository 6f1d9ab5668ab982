import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { removeTree } from '../../core/files/write.ts'
import { columns, excerpt, plural, printable } from '../../core/text/text.ts'
import { outcomeOf, positionFields, statusInWords } from './answer.ts'
import { locateSession, readAllSessions, sessionFolders } from './locate.ts'
import { DRAFT, projectOf, removeSession, type Session, withSession } from './store.ts'

/** Far longer than any command keeps a draft. */
const STALE_MS = 60_000

export async function listSessions(ctx: Context): Promise<Outcome> {
  const { sessions: found, unreadable } = readAllSessions(ctx)
  for (const { problem } of unreadable) ctx.log.warn(problem.message)
  const sessions = found.map((session) => {
    const { skill, status, ended_early, started_at, updated_at } = session.record
    const outcome = outcomeOf(session)
    return { ...positionFields(session), skill_name: skill, status, ended_early, outcome, started_at, updated_at }
  })
  const rows = sessions.map((row) => [
    row.session_id,
    statusInWords(row),
    `${row.current_chain}:${row.current_node}`,
    String(row.visit),
    row.updated_at,
  ])
  const problems = unreadable.map(({ dir, problem }) => ({ session_id: basename(dir), ...problem }))
  const table = printable(columns([['SESSION', 'STATUS', 'AT', 'VISIT', 'UPDATED'], ...rows]))
  return { fields: { sessions, total: sessions.length, problems }, text: rows.length > 0 ? table : 'No sessions.' }
}

function removeStaleDrafts(ctx: Context): void {
  for (const folder of sessionFolders(ctx).filter((dir) => existsSync(dir))) {
    const drafts = readdirSync(folder)
      .filter((name) => DRAFT.test(name))
      .map((name) => join(folder, name))
    for (const draft of drafts) if (Date.now() - (statOf(draft)?.mtimeMs ?? Infinity) > STALE_MS) removeTree(draft)
  }
}

/** Removes the completed sessions, or one by its id, or all. One that cannot be read is never removed. */
export async function cleanSessions(
  { session, all }: { session?: string; all?: boolean },
  ctx: Context,
): Promise<Outcome> {
  if (all && session !== undefined)
    throw new UserError('usage', 'Both --session and --all are given', { hint: 'Keep one of them.' })
  const { sessions, unreadable } = readAllSessions(ctx)
  // A project around this one may have an agent at work.
  const isDue = (one: Session) => one.record.status === 'completed' || (all && projectOf(one) === ctx.root)
  const chosen = sessions.filter(isDue).map(({ dir }) => dir)
  const removed: string[] = []
  for (const dir of session === undefined ? chosen : [locateSession(session, ctx)]) {
    try {
      await withSession(dir, ctx.signal, () => removeSession(dir))
      removed.push(basename(dir))
    } catch (error) {
      // Another clean got there first.
      if (existsSync(dir)) throw error
    }
  }
  removeStaleDrafts(ctx)
  if (session === undefined)
    for (const { problem } of unreadable) ctx.log.warn(`${problem.message}. It was left as it is.`)
  const kept = sessions.filter(({ id }) => !removed.includes(id)).length
  const ids = removed.length > 0 ? `: ${excerpt(removed.join(', '), 500)}` : ''
  const sentences = [`Removed ${plural(removed.length, 'session')}${ids}.`]
  if (kept > 0 && session === undefined)
    sentences.push(`${kept} still active; --all in its project, or --session, removes one.`)
  return { fields: { removed, kept }, text: sentences.join(' ') }
}
