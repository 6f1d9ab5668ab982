// What a step reads from GitHub's runner, and how it answers.

import { randomUUID } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { escapeMessage } from '../lib/skills/check/findings-text.ts'

export const variable = (name: string) => process.env[name]?.trim() ?? ''

export const linesOf = (name: string) =>
  variable(name)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

/** It names a folder, an artifact and a comment. */
export function readName(): string {
  const name = variable('SKILLWRIGHT_NAME')
  if (/^\w[\w.-]*$/.test(name)) return name
  throw new Error(`The input "name" cannot be "${name}". Use letters, digits, dots and hyphens.`)
}

export const print = (text: string | Buffer) => process.stdout.write(text)

export const annotate = (level: 'error' | 'warning' | 'notice', message: string) =>
  print(`::${level} title=skillwright::${escapeMessage(message)}\n`)

export function setOutput(name: string, value: string): void {
  const end = randomUUID()
  appendFileSync(variable('GITHUB_OUTPUT'), `${name}<<${end}\n${value}\n${end}\n`)
}

/** The runner takes some lines of a step's output for commands. While `work` prints other people's text, it does not. */
export async function withCommandsStopped<T>(work: () => Promise<T>): Promise<T> {
  const token = randomUUID()
  print(`::stop-commands::${token}\n`)
  try {
    return await work()
  } finally {
    print(`\n::${token}::\n`)
  }
}
