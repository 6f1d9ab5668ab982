import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { warnOnce } from '../surroundings.ts'
import { listProcesses, type ProcessRow, processIdentity } from './table.ts'

const GRACE_MS = 2000

const TAG_PREFIX = 'SKILLWRIGHT_RUN_'

/**
 * The name of a variable to set for a child. All its descendants inherit it, which proves that they are ours
 * even after they have left its process group or outlived their parent.
 */
export const newProcessTag = () => TAG_PREFIX + randomUUID().replaceAll('-', '')

export const isProcessTag = (variable: string) => variable.startsWith(TAG_PREFIX)

/** Where `ps` is blocked, as in a macOS sandbox, only the processes that we started ourselves can be found. */
function listKnown(known: Set<number>): ProcessRow[] {
  warnOnce('Processes cannot be listed here, so a server that a run started may be left running.')
  return [...known].filter(processIdentity).map((pid) => ({ pid, parent: 0, group: pid, environment: '' }))
}

/** The live processes that carry the tag or descend from one that does. Adds them to `known`. */
async function findTree(tag: string, known: Set<number>): Promise<number[]> {
  const rows = (await listProcesses().catch(() => listKnown(known))).filter((row) => row.pid !== process.pid)
  let size: number
  do {
    size = known.size
    for (const row of rows) {
      if (row.environment.includes(`${tag}=`) || known.has(row.parent) || known.has(row.group)) known.add(row.pid)
    }
  } while (known.size > size)
  return rows.map((row) => row.pid).filter((pid) => known.has(pid))
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It has ended since we looked, or has become another user's.
  }
}

/** Ends a tagged process tree: by `askFirst`, then by SIGTERM, and by SIGKILL for whatever is left after two seconds. */
export async function endProcessTree(tag: string, rootPid?: number, askFirst?: () => Promise<void>): Promise<void> {
  const known = new Set(rootPid === undefined ? [] : [rootPid])
  if (askFirst) {
    // A process that has lost the tag can be found only while its parent lives.
    await findTree(tag, known)
    await askFirst()
  }
  const asked = new Set<number>()
  const start = Date.now()
  // Each look reads every process's environment, so the looks get rarer.
  for (let pause = 10; Date.now() - start < 2 * GRACE_MS; pause = Math.min(2 * pause, 200)) {
    const pids = await findTree(tag, known)
    if (pids.length === 0) return
    for (const pid of pids) {
      if (Date.now() - start > GRACE_MS) sendSignal(pid, 'SIGKILL')
      else if (!asked.has(pid)) sendSignal(pid, 'SIGTERM')
      asked.add(pid)
    }
    await sleep(pause)
  }
}
