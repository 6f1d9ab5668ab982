// Looks for a pattern or a literal text, and says where it is.

import { createContext, Script } from 'node:vm'
import { flag, text } from '../../../hooks/shapes.ts'
import { messageOf } from '../../core/errors.ts'
import type { Refuse } from './define.ts'

const MAX_MS = 2000

const LIMITED = createContext()
const WORK = new Script('work()')

/** A user's pattern that backtracks for ever would otherwise hang every run. */
export const withinTimeLimit = <T>(work: () => T): T =>
  WORK.runInContext(Object.assign(LIMITED, { work }), { timeout: MAX_MS })

export interface Matches {
  count: number
  /** The match that was asked for, as a verdict cites it. */
  cited?: { quote: string; at: number }
}

/** Counts the matches. Cites the one at index `wanted`, or the last if there are fewer. */
export function search(source: string, pattern: RegExp, wanted = 0): Matches {
  const all = new RegExp(pattern, `${pattern.flags.replace('g', '')}g`)
  return withinTimeLimit(() => {
    const found: Matches = { count: 0 }
    for (const match of source.matchAll(all)) {
      if (found.count <= wanted) found.cited = { quote: match[0], at: match.index }
      found.count += 1
    }
    return found
  })
}

/** Matches a text as it is written, but for the kind of line end. */
export function literalPattern(literal: string, ignoreCase = false): RegExp {
  const escaped = literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\r?\n/g, '\\r?\\n')
  return new RegExp(escaped, ignoreCase ? 'iu' : '')
}

export function verifyPattern(pattern: string | undefined, flags: string | undefined, refuse: Refuse): void {
  try {
    new RegExp(pattern ?? '', flags)
  } catch (error) {
    throw refuse(messageOf(error), 'Write a JavaScript regular expression; flags such as i go in "flags".')
  }
}

/** The fields of a check that looks for either a text or a pattern. */
export const wantedFields = {
  text: { type: 'string', minLength: 1 },
  pattern: { type: 'string', minLength: 1 },
  flags: text,
  ignore_case: flag,
  match: { enum: ['contains', 'not_contains'] },
} as const

interface Wanted {
  text?: string
  pattern?: string
  flags?: string
  ignore_case?: boolean
}

export function verifyWanted({ text, pattern, flags }: Wanted, refuse: Refuse): void {
  if ((text === undefined) === (pattern === undefined))
    throw refuse('it needs either "text" or "pattern"', 'Give one of the two.')
  if (text !== undefined && flags) throw refuse('"flags" go with a pattern', 'For a text, use ignore_case.')
  verifyPattern(pattern, flags, refuse)
}

export function patternOf({ text = '', pattern, flags = '', ignore_case }: Wanted): RegExp {
  if (pattern === undefined) return literalPattern(text, ignore_case)
  return new RegExp(pattern, ignore_case && !flags.includes('i') ? `${flags}i` : flags)
}

export const describeWanted = ({ text, pattern }: Wanted) => (pattern === undefined ? `"${text}"` : `/${pattern}/`)

/** For a search that found too little in a text with a mask in it. */
export const maskedIn = (name: string) =>
  new Error(`a secret in ${name} was masked when the run was stored or recorded, and may be what the check looks for`)
