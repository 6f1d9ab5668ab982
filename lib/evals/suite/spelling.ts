// Understands people's many names for "contains", "does not contain", "matches" and "the file exists".

import { snakeCase } from './words.ts'

export type Match = 'all' | 'any' | 'none'

export interface Spelling {
  kind: 'text' | 'pattern' | 'file'
  match: Match
  ignoresCase: boolean
  isInFile: boolean
}

/** What each word of a type such as `output_not_contains_any` says. A type with any other word is not one of these. */
const WORDS = {
  text: 'contain contains containing icontains include includes substring exclude excludes absent',
  pattern: 'regex regexp pattern patterns match matches',
  none: 'not no none doesnt never exclude excludes absent',
  any: 'any one',
  ignoresCase: 'icontains ci insensitive',
  file: 'file',
  exists: 'exist exists created',
  filler: 'output response answer stdout content text string phrase keyword keywords must should does do all of case',
}
const KNOWN_WORDS = Object.values(WORDS).join(' ').split(' ')

export function spellingOf(type: string): Spelling | undefined {
  const words = snakeCase(type).replace(/['’]/g, '').split('_')
  if (!words.every((word) => KNOWN_WORDS.includes(word))) return undefined
  const says = (meaning: keyof typeof WORDS) => WORDS[meaning].split(' ').some((word) => words.includes(word))
  // "Not all of them" is neither all, any nor none.
  if (says('none') && words.includes('all')) return undefined
  const some = says('any') ? 'any' : 'all'
  const common = {
    match: says('none') ? 'none' : some,
    ignoresCase: says('ignoresCase'),
    isInFile: says('file'),
  } as const
  if (says('exists')) return says('file') ? { kind: 'file', ...common } : undefined
  // A `keyword_match` is literal.
  if (says('pattern') && /keyword|string|phrase/.test(words.join()) && !/regex|pattern/.test(words.join()))
    return { kind: 'text', ...common }
  if (says('pattern')) return { kind: 'pattern', ...common }
  return says('text') ? { kind: 'text', ...common } : undefined
}
