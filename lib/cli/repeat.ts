import { mkdtempSync, writeFileSync } from 'node:fs'
import { basename, delimiter, join } from 'node:path'
import type { FlagChanges } from '../core/context.ts'
import { findProgram, realPath } from '../core/files/paths.ts'
import { shellLine, shellWord } from '../core/process/quote.ts'
import { environment, tempDir } from '../core/surroundings.ts'
import type { Token } from './arguments.ts'

/** The runtime with its own flags, and the file that it was given. */
export interface Program {
  runtime: string[]
  file: string
}

/** The shell words that start this script: its name where the caller's PATH has it, else the whole way there. */
export function findLauncher(script: string, program: Program): string {
  const file = realPath(program.file)
  const inFull = shellLine([...program.runtime, file])
  if ('Deno' in globalThis) return inFull
  // npm and npx add these for the length of one command; the caller's shell lacks them.
  const lasting = (environment().PATH ?? '')
    .split(delimiter)
    .filter((dir) => !environment().npm_execpath || basename(dir) !== '.bin')
  const found = findProgram(script, lasting.join(delimiter))
  return found && realPath(found) === file ? script : inFull
}

/** Gives the command line again with flags changed. What came on stdin is saved, once, and fed back from the file. */
export function createRepeater(launcher: () => string, name: string, tokens: Token[], stdin: string | undefined) {
  let saved: string | undefined
  return (changes: FlagChanges = {}): string => {
    const kept = tokens.filter((token) => !token.flag || !Object.hasOwn(changes, token.flag))
    const added = Object.entries(changes).flatMap(([flag, value]) => {
      if (typeof value === 'boolean') return value ? [`--${flag}`] : []
      return [value].flat().flatMap((item) => (item.startsWith('-') ? [`--${flag}=${item}`] : [`--${flag}`, item]))
    })
    const dashes = kept.findIndex((token) => token.flag === '')
    const words = kept.toSpliced(dashes < 0 ? kept.length : dashes, 0, { words: added }).flatMap((token) => token.words)
    const line = `${launcher()} ${shellLine([name, ...words])}`
    if (stdin === undefined) return line
    if (!saved) {
      saved = join(mkdtempSync(join(tempDir(), 'skillwright-')), 'stdin.txt')
      writeFileSync(saved, stdin)
    }
    return `${line} < ${shellWord(saved)}`
  }
}
