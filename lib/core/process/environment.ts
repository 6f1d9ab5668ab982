import { UserError } from '../errors.ts'
import { findProgram } from '../files/paths.ts'
import { environment } from '../surroundings.ts'

/** The exit code of a shell that could not find a command. */
export const COMMAND_NOT_FOUND = 127

/** Set while a git hook runs. They outrank the working directory, so a child would act on the wrong repository. */
const REPOSITORY_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_NAMESPACE',
  'GIT_CONFIG',
]

/** Our environment for a child process, with `changes` applied. `undefined` removes a variable. */
export function childEnvironment(changes: Record<string, string | undefined> = {}): Record<string, string> {
  const inherited = Object.entries(environment()).filter(([name]) => !REPOSITORY_VARIABLES.includes(name))
  const entries = Object.entries({ ...Object.fromEntries(inherited), ...changes })
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined))
}

export function findBash(): string {
  const bash = findProgram('bash') ?? findProgram('/bin/bash')
  if (bash) return bash
  throw new UserError('bash.missing', 'bash was not found on PATH', { hint: 'Install bash.' })
}

/** The words that start a script of ours under the runtime that we run on. */
export const runtimeWords = () => ('Deno' in globalThis ? [process.execPath, 'run', '-A'] : [process.execPath])
