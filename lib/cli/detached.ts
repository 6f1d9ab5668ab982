// The side of --detach that does the work: it writes to files what would have gone to a terminal.

import { detachedFiles } from '../core/detached.ts'
import { writeAtomic } from '../core/files/write.ts'
import type { Report } from '../core/run-command.ts'
import { writeRecord } from '../core/store/records.ts'
import type { Terminal } from './terminal.ts'

export const withProgressFile = (terminal: Terminal, dir: string): Terminal => ({
  ...terminal,
  log: { ...terminal.log, progress: (message) => writeAtomic(detachedFiles(dir).progress, message) },
})

export function saveEnding({ result, text = '', exitCode }: Report, dir: string): number {
  writeRecord(detachedFiles(dir).ending, { format_version: 1, result, text, exit_code: exitCode })
  return exitCode
}
