import { Interrupt } from '../core/errors.ts'

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }

/** npm and npx pass on a Ctrl-C that the terminal has already sent, so an early repeat is no demand to hurry. */
const PATIENCE_MS = 5000

/** A signal that fires when the process is told to stop or a stray error would end it, so that work can clean up. */
export function watchProcess(): AbortSignal {
  const controller = new AbortController()
  let firstAt: number | undefined
  for (const [name, exitCode] of Object.entries(EXIT_CODES)) {
    process.on(name, () => {
      firstAt ??= Date.now()
      if (Date.now() - firstAt > PATIENCE_MS) process.exit(exitCode)
      controller.abort(new Interrupt(name, exitCode))
    })
  }
  process.on('uncaughtException', (error) => controller.abort(error))
  process.on('unhandledRejection', (error) => controller.abort(error))
  // Left alone, the process would exit 0 with nothing done.
  process.on('beforeExit', () => {
    process.exitCode = 2
    controller.abort(new Error('it waits on a promise that nothing can settle'))
  })
  return controller.signal
}

/** Sends whatever a plugin prints to stderr, since stdout is the command's answer. */
export function reserveStdout(): void {
  Object.defineProperty(process, 'stdout', { get: () => process.stderr, configurable: true })
  // Deno's console does not go through `process`.
  const toStderr = (...values: unknown[]) => console.error(...values)
  Object.assign(console, { log: toStderr, info: toStderr, debug: toStderr })
}
