// The files through which a command that works in the background talks to `wait`.

import { join } from 'node:path'

/** Names the folder to the process that does the work. */
export const DETACHED_VARIABLE = 'SKILLWRIGHT_DETACHED'

export const detachedFiles = (dir: string) => ({
  job: join(dir, 'job.json'),
  /** The latest line of progress. */
  progress: join(dir, 'progress.txt'),
  /** What the command wrote to stderr. */
  log: join(dir, 'stderr.txt'),
  /** Appears whole, when the command has ended. */
  ending: join(dir, 'ending.json'),
})
