import { writeSync } from 'node:fs'
import type { Log } from '../../hooks/plugin.ts'
import { codeOf } from '../core/errors.ts'
import { excerpt, printable } from '../core/text/text.ts'

export interface Terminal {
  log: Log
  /** Throws if the text could not be written, as on a full disk. */
  stdout(text: string): void
  /** A line on stderr under a label, which is coloured on a terminal. */
  stderr(label: keyof typeof COLOURS, text: string): void
}

/** Where a script's text goes. */
export interface Output {
  write(fd: 1 | 2, text: string): void
  /** Set where stderr is a terminal that a person watches. */
  screen(): { columns: number; hasColour: boolean } | undefined
}

const COLOURS = { error: 31, warning: 33, next: 36, hint: 2, debug: 2 }

/** Writes at once and in full, so that nothing is lost when the process exits. Node's streams cost more to start. */
function writeFully(fd: number, text: string): void {
  const bytes = Buffer.from(text)
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done, bytes.length - done)
    } catch (error) {
      // EPIPE means that the reader wants no more, as after `| head`. A failure of stderr can be told nowhere.
      if (codeOf(error) === 'EAGAIN') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2)
      else if (codeOf(error) === 'EPIPE' || fd === 2) return
      else throw error
    }
  }
}

export const processOutput: Output = {
  write: writeFully,
  screen() {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return undefined
    return { columns: process.stderr.columns || 80, hasColour: !process.env.NO_COLOR }
  },
}

export function createTerminal({ write, screen }: Output, verbose: boolean): Terminal {
  let showsProgress = false
  const print = (fd: 1 | 2, text: string) => {
    if (showsProgress) write(2, '\r\x1b[K')
    showsProgress = false
    if (text !== '') write(fd, text.endsWith('\n') ? text : `${text}\n`)
  }
  const stderr: Terminal['stderr'] = (label, text) => {
    const head = screen()?.hasColour ? `\x1b[${COLOURS[label]}m${label}:\x1b[0m` : `${label}:`
    print(2, `${head} ${printable(text)}`)
  }
  return {
    stdout: (text) => print(1, text),
    stderr,
    log: {
      debug: (message) => (verbose ? stderr('debug', message) : undefined),
      info: (message) => print(2, printable(message)),
      warn: (message) => stderr('warning', message),
      progress(message) {
        const columns = screen()?.columns
        if (!columns) return
        write(2, `\r\x1b[K${excerpt(printable(message), columns - 1)}`)
        showsProgress = true
      },
    },
  }
}
