// The exact criteria that the YAML formats have in common: a check, and a sentence for the report.

import { isAbsolute, normalize } from 'node:path'
import { shellWord } from '../../../core/process/quote.ts'
import { excerpt } from '../../../core/text/text.ts'
import type { Pattern } from '../foreign-patterns.ts'
import type { DraftCriterion } from '../scenario.ts'
import { type Field, Unusable } from './field.ts'
import { escapePattern } from './patterns.ts'

export type Check = NonNullable<DraftCriterion['check']>
export type Exact = DraftCriterion & { check: Check }

/** Literal text or a pattern, to look for. */
export type Sought = { text: string; ignore_case?: boolean } | Pattern

/** A much longer regular expression is too large for JavaScript to compile. */
const MAX_COMPARED = { characters: 20_000, lines: 1000 }

const quoted = (text: string) => `"${excerpt(text, 120)}"`

function describe(sought: Sought, wanted: boolean): string {
  if ('text' in sought) return `${wanted ? 'contains' : 'does not contain'} ${quoted(sought.text)}`
  return `${wanted ? 'matches' : 'does not match'} /${sought.pattern}/${sought.flags}`
}

export function joinChecks(type: 'all' | 'any', checks: Check[]): Check {
  const [only, second] = checks
  return only && !second ? only : { type, checks }
}

export const allOf = (parts: Exact[]): Exact => ({
  text: parts.map(({ text }) => text).join(' '),
  check: joinChecks(
    'all',
    parts.map(({ check }) => check),
  ),
})

export const not = ({ text, check }: Exact): Exact => ({
  text: `This is not so: ${text}`,
  check: { type: 'not', check },
})

export function inAnswer(sought: Sought, wanted = true): Exact {
  const text = `The answer ${describe(sought, wanted)}.`
  if ('text' in sought) return { text, check: { type: 'contains', ...sought, match: wanted ? 'all' : 'none' } }
  return { text, check: { type: 'regex', ...sought, match: wanted ? 'contains' : 'not_contains' } }
}

export const anyInAnswer = (texts: string[], ignore_case = false): Exact => ({
  text: `The answer contains one of ${texts.map(quoted).join(', ')}.`,
  check: { type: 'contains', text: texts, match: 'any', ignore_case },
})

export const hasAnswer = (): Exact => ({
  text: 'The agent gives an answer.',
  check: { type: 'regex', pattern: '\\S' },
})

/** A path or a glob that stays in the workspace. */
export function workspacePath(field: Field, written = field.requiredText()): string {
  const path = normalize(written.replaceAll('\\', '/'))
  if (!isAbsolute(path) && path.split('/')[0] !== '..' && !/^[a-z]:\//i.test(path)) return path.replace(/\/$/, '')
  throw new Unusable(field, `the path ${written} leads out of the workspace`, 'Give a path inside it.')
}

export const fileExists = (glob: string, exists = true): Exact => ({
  text: `There is ${exists ? 'a' : 'no'} file ${glob}.`,
  check: { type: 'file_exists', path: glob, exists, created: false },
})

/** For a literal path, which may be a folder's, and an empty one's. `file_exists` knows only of files. */
export const pathExists = (path: string, exists = true): Exact => ({
  text: `There is ${exists ? 'a' : 'no'} file or folder ${path}.`,
  check: { type: 'command', run: `test ${exists ? '' : '! '}-e ${shellWord(path)}` },
})

/** Not wanted, it also holds if there is no such file. */
export function inFile(glob: string, sought: Sought, wanted = true): Exact {
  const check = { type: 'file_contains', path: glob, ...sought }
  if (wanted) return { text: `A file ${glob} ${describe(sought, true)}.`, check }
  return { text: `No file ${glob} ${describe(sought, true)}.`, check: { type: 'not', check } }
}

/** The same, for the tools by which a missing file fails either way. */
export function inExistingFile(glob: string, sought: Sought, wanted = true): Exact {
  const { text, check } = inFile(glob, sought)
  if (wanted) return { text, check }
  return { text: `${glob} exists and ${describe(sought, false)}.`, check: { ...check, match: 'not_contains' } }
}

export const inDiff = (sought: Sought, wanted: boolean): Exact => ({
  text: `The diff ${describe(sought, wanted)}.`,
  check: { type: 'diff', ...sought, match: wanted ? 'contains' : 'not_contains' },
})

/** A pattern for a text that is this one, with `margin` before and after it. */
export function wholeText(field: Field, text: string, margin = ''): Pattern {
  const { characters, lines } = MAX_COMPARED
  if (text.length > characters || text.split('\n').length > lines)
    throw new Unusable(field, `an expected text may have at most ${characters} characters and ${lines} lines`)
  return { pattern: `^${margin}${escapePattern(text).replaceAll('\n', '\\r?\\n')}${margin}$`, flags: '' }
}

const UNITS = { tokens: 'tokens', turns: 'turns', tool_calls: 'tool calls', seconds: 'seconds' }

export const budget = (unit: keyof typeof UNITS, most: number): Exact => ({
  text: `The run takes at most ${most} ${UNITS[unit]}.`,
  check: { type: 'budget', [unit]: most },
})

/** Nothing for a limit that is left out or 0, which these tools take for no limit. */
export function budgetAt(field: Field, unit: keyof typeof UNITS): Exact[] {
  const most = field.count()
  return most ? [budget(unit, most)] : []
}

export interface Command {
  run: string
  exit_code?: number
  output_matches?: string
  timeout_seconds?: number
}

export function commandSucceeds({ run, exit_code = 0, output_matches, timeout_seconds }: Command): Exact {
  const output = output_matches ? ', and prints what it should' : ''
  return {
    text: `\`${excerpt(run, 120)}\` exits with code ${exit_code}${output}.`,
    check: {
      type: 'command',
      run,
      exit_code,
      ...(output_matches && { output_matches }),
      ...(timeout_seconds && { timeout_seconds }),
    },
  }
}

/** Divides a grader's weight among its criteria. */
export function shareWeight(criteria: DraftCriterion[], weight: number): DraftCriterion[] {
  const total = criteria.reduce((sum, criterion) => sum + (criterion.weight ?? 1), 0)
  return criteria.map((criterion) => ({ ...criterion, weight: (weight * (criterion.weight ?? 1)) / total }))
}
