// Puts a scope's workspace in a sandbox, and proves that the walls hold before anything is spent.

import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { unique } from '../core/lists.ts'
import { Unmet } from '../core/next.ts'
import { shellWord } from '../core/process/quote.ts'
import { raiseWalls, type Walls } from '../core/process/walls.ts'
import { homeDir, tempDir } from '../core/surroundings.ts'
import { excerpt } from '../core/text/text.ts'
import { homeOf, pluginDirOf, type Scope } from './scope.ts'

export type ExtraWalls = Pick<Walls, 'hide' | 'allowRead'>

const PROBE_SECONDS = 60

const NO_NAMESPACES = /namespace|uid map|Operation not permitted|Permission denied/i

/** Writes a marker in each folder that takes one, and gives their paths. */
function placeMarkers(dirs: string[], name: string, secret: string): string[] {
  return unique(dirs).flatMap((dir) => {
    try {
      writeFileSync(join(dir, name), secret, { flag: 'wx' })
      return [join(dir, name)]
    } catch {
      // Such as a read-only checkout, or a folder that is not there yet.
      return []
    }
  })
}

function cannotStart(stderr: string): Unmet {
  const reason = `The sandbox could not be started, so nothing ran: ${excerpt(stderr, 300)}`
  const ask = NO_NAMESPACES.test(stderr)
    ? 'The sandbox needs user namespaces. Please allow them, and tell me when you have: on Ubuntu 24.04 with ' +
      '`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, on Debian with ' +
      '`sudo sysctl kernel.unprivileged_userns_clone=1`, and in a container with a seccomp profile that lets it unshare.'
    : 'Please fix what the sandbox reports, and tell me when you have.'
  return new Unmet({ need: 'sandbox', reason, ask })
}

/** Has a process in the sandbox try to read and change files of our own, and to reach a server of our own. */
async function findBreaches({ worktree }: Scope, dirs: string[], ctx: Context): Promise<string[]> {
  const [name, secret] = [`.skillwright-probe-${randomUUID()}`, randomUUID()]
  const proof = join(worktree, name)
  const server = createServer((socket) => socket.on('error', () => {}).end(`port-${secret}\n`))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const markers = placeMarkers(dirs, name, secret)
  try {
    const tries = markers.map((file, at) => {
      const word = shellWord(file)
      return `read -r seen < ${word}; echo "${at}-$seen"; seen=; echo changed >> ${word}`
    })
    const connect = `read -r seen < /dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}; echo "$seen"`
    const script = `{ ${[...tries, connect].join('; ')}; } 2>/dev/null; : > ${shellWord(proof)}`
    const { stdout, stderr } = await ctx.exec(script, {
      purpose: 'probe',
      cwd: worktree,
      timeoutSeconds: PROBE_SECONDS,
    })
    // Silence proves nothing unless the probe ran to its end.
    if (!existsSync(proof)) throw cannotStart(stderr || 'the probe could not write in its own workspace')
    const inFiles = markers.flatMap((file, at) => [
      ...(stdout.includes(`${at}-${secret}`) ? [`read in ${join(file, '..')}`] : []),
      ...(readFileSync(file, 'utf8') === secret ? [] : [`wrote in ${join(file, '..')}`]),
    ])
    return stdout.includes(`port-${secret}`) ? [...inFiles, 'reached a server on this machine'] : inFiles
  } finally {
    server.close()
    for (const file of [...markers, proof]) rmSync(file, { force: true })
  }
}

/** From here on, every process in the scope's workspace is confined. Throws `Unmet` if the walls do not hold. */
export async function encloseScope(scope: Scope, extra: ExtraWalls, ctx: Context): Promise<void> {
  const { repo } = scope.record
  const home = homeOf(scope) ?? scope.worktree
  const hide = [homeDir(), repo, ctx.config.scopes.dir, ctx.config.evals.dir, ...extra.hide]
  const allowRead = [pluginDirOf(scope), ...extra.allowRead]
  raiseWalls(scope.worktree, { home, hide, allowRead, allowWrite: [scope.worktree, home] })
  // In .git, where no file watcher and no `git status` sees it.
  const places = [scope.dir, homeDir(), tempDir(), join(repo, '.git'), ctx.config.evals.dir]
  const breaches = await findBreaches(scope, places, ctx)
  if (breaches.length === 0) return
  throw new Unmet({
    need: 'sandbox',
    reason: `The sandbox does not hold, so nothing ran. A probe in it ${breaches.join(', ')}.`,
    ask:
      'Please check that the config does not disable or replace the plugin "sandbox", and that sandbox.allowRead ' +
      'names none of those folders, and tell me when you have.',
  })
}
