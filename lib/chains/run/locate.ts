import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { DEFAULT_SESSIONS_DIR } from '../../core/config/load.ts'
import type { Context } from '../../core/context.ts'
import { describeError, type Problem, UserError } from '../../core/errors.ts'
import { ancestors } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { homeDir } from '../../core/surroundings.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { namesIn } from '../file/folders.ts'
import { projectOf, RECORD_FILE, readSession, type Session } from './store.ts'

/** Where sessions may be kept. The folders above count too, since a subfolder may have been taken for a project's root. */
export const sessionFolders = ({ cwd, config }: Context) =>
  unique([config.chains.sessionsDir, ...ancestors(cwd).map((dir) => join(dir, DEFAULT_SESSIONS_DIR))])

const isSession = (dir: string) => existsSync(join(dir, RECORD_FILE))

const sessionsIn = (folders: string[]) =>
  folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))).filter(isSession)

/** The roots whose sessions a command may take with no id: up to the repository's top, and never home. */
function ownRoots({ cwd, root }: Context): string[] {
  const upward = ancestors(cwd)
  const top = upward.findIndex((dir) => existsSync(join(dir, '.git')))
  return [root, ...upward.slice(0, top < 0 ? undefined : top + 1).filter((dir) => dir !== homeDir())]
}

/** This project's sessions, oldest first, and the folders of those that cannot be read. */
export function readAllSessions(ctx: Context) {
  const sessions: Session[] = []
  const unreadable: { dir: string; problem: Problem }[] = []
  const roots = ownRoots(ctx)
  const folders = unique([ctx.config.chains.sessionsDir, ...roots.map((dir) => join(dir, DEFAULT_SESSIONS_DIR))])
  for (const dir of sessionsIn(folders)) {
    try {
      const session = readSession(dir)
      // Projects may share a folder.
      if (roots.includes(projectOf(session))) sessions.push(session)
    } catch (error) {
      if (isSession(dir)) unreadable.push({ dir, problem: describeError(error) })
    }
  }
  return { sessions: sessions.sort((a, b) => (a.record.started_at < b.record.started_at ? -1 : 1)), unreadable }
}

function findOnlyActive(ctx: Context): string {
  const { sessions, unreadable } = readAllSessions(ctx)
  for (const { problem } of unreadable) ctx.log.warn(problem.message)
  const active = sessions.filter(({ record }) => record.status === 'active')
  if (active[0] && active.length === 1) return active[0].dir
  if (active.length === 0) {
    const last = sessions.at(-1)
    const detail = last
      ? `; the latest, ${last.id}, ${last.record.failed ? 'has failed' : 'is completed'}`
      : ` in ${ctx.root}`
    throw new UserError('session.missing', `No session is active${detail}`, {
      hint: 'Start one with `chain-loader start CHAIN`, or name one with --session.',
    })
  }
  const latest = active.slice(-10).map(({ id, record }) => `${id} (at ${record.current.node})`)
  const message = `${active.length} sessions are active, the latest last: ${latest.join(', ')}`
  const hint = 'Name one with --session. `chain-loader sessions` lists them, and `chain-loader complete` ends one.'
  throw new UserError('session.ambiguous', message, { hint })
}

/** The folder of the session with that id or, with none, of the only active one. */
export function locateSession(id: string | undefined, ctx: Context): string {
  if (id === undefined) return findOnlyActive(ctx)
  // Any other id could be a path that leads elsewhere.
  const places = /^\w[\w-]*$/.test(id) ? sessionFolders(ctx).map((folder) => join(folder, id)) : []
  const dir = places.find(isSession)
  if (dir) return dir
  const known = sessionsIn(sessionFolders(ctx)).map((other) => basename(other))
  throw new UserError('session.missing', `There is no session "${id}" in ${ctx.config.chains.sessionsDir}`, {
    hint: didYouMean(id, known, '`chain-loader sessions` lists those of this project.'),
  })
}
