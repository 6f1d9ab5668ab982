// The environment and the log of the command that is running. Code reads them here and not from `process`, so that
// one process can run several commands at once, each with its own.
import { AsyncLocalStorage } from 'node:async_hooks'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Environment, Log } from '../../hooks/plugin.ts'

const current = new AsyncLocalStorage<{ env: Environment; log: Log; warnings: Set<string> }>()

export const withSurroundings = <T>(env: Environment, log: Log, work: () => T): T =>
  current.run({ env, log, warnings: new Set() }, work)

export const environment = (): Environment => current.getStore()?.env ?? process.env

export const homeDir = () => environment().HOME || homedir()

/** The user's own folder for what we can make again. */
export const cacheDir = () => join(environment().XDG_CACHE_HOME || join(homeDir(), '.cache'), 'skillwright')

export const tempDir = () => environment().TMPDIR?.replace(/(?<=.)\/$/, '') || tmpdir()

/** Warns in the command's log, unless the command has already given this very warning. */
export function warnOnce(message: string): void {
  const command = current.getStore()
  if (!command || command.warnings.has(message)) return
  command.warnings.add(message)
  command.log.warn(message)
}

/** Gives a function that makes a value once for each command, such as a cache of what may change between them. */
export function perCommand<T>(create: () => T): () => T {
  const values = new WeakMap<object, T>()
  return () => {
    const command = current.getStore()
    if (!command) return create()
    if (!values.has(command)) values.set(command, create())
    return values.get(command) as T
  }
}
