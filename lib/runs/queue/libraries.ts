// BullMQ and its Redis client are optional, and are loaded from where the user has installed them.

import { createRequire } from 'node:module'
import { join } from 'node:path'
import { shippedPath } from '../../core/files/package-root.ts'
import { Unmet } from '../../core/next.ts'
import { shellLine } from '../../core/process/quote.ts'
import { cacheDir } from '../../core/surroundings.ts'

/** The major versions that are known to work. The last of each is the one to install. */
const MAJORS = { bullmq: ['6'], ioredis: ['5', '6'] }

export interface Libraries {
  /** A file from which both resolve. */
  from: string
  bullmq: typeof import('bullmq')
  ioredis: typeof import('ioredis')
}

function hasBoth(from: string): boolean {
  const require = createRequire(from)
  try {
    return Object.entries(MAJORS).every(([name, majors]) =>
      majors.includes(require(`${name}/package.json`).version.split('.')[0]),
    )
  } catch {
    return false
  }
}

/** Looks beside us, and then in a folder of our own, which serves a global install and a machine with no project too. */
export function loadLibraries(): Libraries {
  const ownDir = join(cacheDir(), 'queue')
  const from = [shippedPath('package.json'), join(ownDir, 'package.json')].find(hasBoth)
  if (from) return { from, bullmq: createRequire(from)('bullmq'), ioredis: createRequire(from)('ioredis') }
  const packages = Object.entries(MAJORS).map(([name, majors]) => `${name}@${majors.at(-1)}`)
  throw new Unmet({
    need: 'bullmq',
    reason: 'A queue needs BullMQ 6 and ioredis, which are optional and are not installed.',
    ask: `May I install them in ${ownDir}?`,
    run: shellLine(['npm', 'install', '--prefix', ownDir, '--ignore-scripts', ...packages]),
  })
}
