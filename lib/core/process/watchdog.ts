// SIGKILL gives us no chance to end what we started. A small shell waits beside us instead, and reads from a pipe
// which process trees are ours to end. If the pipe closes while there are any, it starts watchdog-main.ts on them.

import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { shippedPath } from '../files/package-root.ts'
import { environment } from '../surroundings.ts'
import { runtimeWords } from './environment.ts'

const WAIT = 'tags=; while read -r line; do tags=$line; done; [ -z "$tags" ] || exec "$@" $tags'

// One watchdog serves all the commands of this process, since they can only die together.
const watched: string[] = []
let pipe: Socket | undefined

function startWatchdog(): Socket {
  const child = spawn(
    '/bin/sh',
    ['-c', WAIT, 'skillwright-watchdog', ...runtimeWords(), shippedPath('dist/watchdog.cjs')],
    {
      cwd: '/',
      env: { PATH: environment().PATH },
      // In a session of its own, so that it outlives a signal to our process group.
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    },
  )
  const input = child.stdin as Socket
  // Losing the watchdog is no reason to stop the work. The next change starts another.
  const forget = () => {
    if (pipe === input) pipe = undefined
  }
  child.on('error', forget).on('exit', forget)
  input.on('error', () => {})
  child.unref()
  input.unref?.()
  return input
}

function sendTags(): Promise<unknown> {
  pipe ??= startWatchdog()
  return new Promise((resolve) => pipe?.write(`${watched.join(' ')}\n`, resolve))
}

/** Called before a process starts, so that it is not unwatched for as long as the watchdog takes to start. */
export function prepareWatchdog(): void {
  pipe ??= startWatchdog()
}

/** Should this process die before the returned function is called, the tagged process tree is ended too. */
export function watch(tag: string, rootPid?: number): () => Promise<unknown> {
  const tree = rootPid === undefined ? tag : `${tag}:${rootPid}`
  watched.push(tree)
  void sendTags()
  return () => {
    watched.splice(watched.indexOf(tree), 1)
    return sendTags()
  }
}

export async function withWatchdog<T>(tag: string, work: () => Promise<T>): Promise<T> {
  const release = watch(tag)
  try {
    return await work()
  } finally {
    await release()
  }
}
