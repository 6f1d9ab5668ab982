import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, truncateSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { checksum } from '../../core/checksum.ts'
import { UserError } from '../../core/errors.ts'
import { staysInside, writablePath } from '../../core/files/links.ts'
import { ignoreFolder, removeTree, writeAtomic } from '../../core/files/write.ts'
import { violations } from '../../core/schema/violations.ts'
import { withLock } from '../../core/store/lock.ts'
import { damaged, readRecord, writeRecord } from '../../core/store/records.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { type SessionRecord, sessionFormat, storedVisitSchema, type Visit } from './session-schema.ts'

/** A session and its folder, whose name is its id. */
export interface Session {
  id: string
  dir: string
  record: SessionRecord
}

export const RECORD_FILE = 'session.json'
const LOG_FILE = 'visits.jsonl'

/** A folder on its way in or out. Only a killed command leaves one behind. */
export const DRAFT = /^\.[\w-]+-[0-9a-f]{8}\.draft$/
const draftOf = (dir: string) => join(dir, '..', `.${basename(dir)}.draft`)

export const projectOf = ({ dir, record }: Session) => resolve(dir, record.project)

export function readSession(dir: string): Session {
  const record = readRecord(join(dir, RECORD_FILE), sessionFormat)
  if (record) return { id: basename(dir), dir, record }
  throw new UserError('session.missing', `The session ${basename(dir)} has been removed`, { hint: 'Start another.' })
}

/** Runs `work` on the session as it stands once no other command is changing it. */
export function withSession<T>(
  dir: string,
  signal: AbortSignal,
  work: (session: Session) => T | Promise<T>,
): Promise<T> {
  const options = { subject: `The session ${basename(dir)}`, waitMs: 60_000, signal }
  return withLock(`${dir}.lock`, options, () => work(readSession(dir)))
}

/** Makes a session's folder, which appears whole or not at all. `fill` writes into it. */
export function createSession(
  parent: string,
  chain: string,
  record: SessionRecord,
  fill: (draft: Session) => Session,
): Session {
  const stem =
    chain
      .replace(/[^\w-]+/g, '-')
      .replace(/^-+|(?<!-)-+$/g, '')
      .slice(0, 40) || 'chain'
  // The global loads on first use, where an import of node:crypto would slow every step.
  const id = `${stem}-${crypto.randomUUID().slice(0, 8)}`
  const dir = join(parent, id)
  const draft = draftOf(dir)
  mkdirSync(join(draft, 'texts'), { recursive: true })
  try {
    ignoreFolder(draft)
    const filled = fill({ id, dir: draft, record })
    renameSync(draft, dir)
    return { ...filled, dir }
  } catch (error) {
    removeTree(draft)
    throw error
  }
}

export function removeSession(dir: string): void {
  renameSync(dir, draftOf(dir))
  removeTree(draftOf(dir))
}

/** Stores a text once, however often it is shown, and gives its name. */
export function storeText({ dir }: Session, text: string): string {
  const name = `${checksum(text)}-${text.length}.md`
  const file = writablePath(dir, join('texts', name))
  if (!existsSync(file)) writeAtomic(file, text)
  return name
}

export function readStoredText({ dir }: Session, name: string): string {
  const file = join(dir, 'texts', basename(name))
  // A repository may come with a session, and in it a link to a private file.
  if (existsSync(file) && staysInside(dir, file)) return readFileSync(file, 'utf8')
  throw damaged(dir, `texts/${name} is missing`)
}

/** Renaming the record into place is the one act that changes a session, so a kill leaves it before or after. */
export function saveSession(session: Session, changes: Partial<SessionRecord>, visit?: Visit): Session {
  const record = { ...session.record, ...changes, updated_at: new Date().toISOString() }
  if (visit) {
    const line = Buffer.from(`${JSON.stringify(visit)}\n`)
    const log = writablePath(session.dir, LOG_FILE)
    // A log that is gone comes back as zeros, so that it reads as damaged and not as a shorter history.
    appendFileSync(log, '')
    truncateSync(log, record.log_bytes)
    appendFileSync(log, line)
    record.log_bytes += line.length
  }
  writeRecord(join(session.dir, RECORD_FILE), record)
  return { ...session, record }
}

/** Every node that has been shown, in order. */
export function readVisits({ dir, record }: Session): Visit[] {
  const file = join(dir, LOG_FILE)
  if (!existsSync(file)) throw damaged(dir, `${LOG_FILE} is missing`)
  const lines = readFileSync(file).subarray(0, record.log_bytes).toString().trimEnd().split('\n')
  return lines.map((line, at) => {
    const visit = parseOrUndefined(line)
    if (violations(storedVisitSchema, visit).length === 0) return visit as Visit
    throw damaged(file, `line ${at + 1} is not a visit`)
  })
}
