// Reads a line such as `file_exists: out.md`. Where its meaning is in doubt it is refused, since a check that is
// misread would pass or fail every run without a word.

import { messageOf } from '../../../core/errors.ts'
import { mappingOf } from '../../../core/mapping.ts'
import { parseYaml } from '../../../core/text/yaml.ts'
import { isBuiltInCheck, type Refuse, shortCheck } from '../checks.ts'
import type { DraftCriterion } from '../scenario.ts'

export interface CheckLine {
  /** As it was written, such as `File-exists`. */
  name: string
  /** A built-in check, or `check` for the full form. */
  type: string
  value: string
  /** Its name is an ordinary word, with which a sentence may start too. */
  mayBeProse: boolean
}

/** A value in backticks, quotes or slashes, with nothing after it but a comment. */
const WRAPPED = /^(?:`([^`]*)`|"((?:[^"\\]|\\.)*)"|'([^']*)'|(\/(?:[^/\\]|\\.)+\/[gimsu]{0,5}))(?:\s+(?:#|<!--).*)?$/s

/** Whether the check plainly goes on in the line after it. */
export function isUnfinished({ type, value }: CheckLine, nextLine: string): boolean {
  const hasFields = type === 'check' || /^\{\s*\w+\s*:/.test(value)
  if (hasFields) return value.split('{').length > value.split('}').length && !/\}`?$/.test(value)
  return type === 'command' && (/(?:&&|\s\||\|\||\\)$/.test(value) || /^(?:&&|\|)/.test(nextLine))
}

/** The value without the quotes around it and the comment after it. */
function unwrap({ type, value }: CheckLine, refuse: Refuse): string {
  const [, code, double, single, pattern] = WRAPPED.exec(value) ?? []
  const inner = code ?? double?.replace(/\\(["\\])/g, '$1') ?? single ?? pattern
  if (inner !== undefined) return inner
  if (type === 'regex' && /\s(?:#\s|<!--)/.test(value) && !/^\/.*\/[gimsu]{0,5}$/s.test(value))
    throw refuse('it is not clear whether the pattern ends in a comment', 'Write the pattern between slashes.')
  if (type === 'regex') return value
  const comment = value.endsWith('-->') ? value.lastIndexOf(' <!--') : -1
  const text = comment < 0 ? value : value.slice(0, comment)
  // A shell and YAML each know their own # comments.
  return (type === 'command' || /^\{.*:/s.test(text) ? text : text.replace(/\s#\s.*/s, '')).trim()
}

export function readCheck(line: CheckLine, refuse: Refuse): DraftCriterion['check'] {
  const { name, type } = line
  const value = unwrap(line, refuse)
  if (/^(?:[|>][+-]?)?$/.test(value))
    throw refuse(`"${name}:" has no value on its line`, 'Write the check on one line.')
  if (isBuiltInCheck(type)) return shortCheck(type, value, refuse)

  const hint = 'Write it as in: check: { type: file_exists, path: out.md }'
  let check: Record<string, unknown>
  try {
    check = mappingOf(parseYaml(value))
  } catch (error) {
    throw refuse(`the check ${value} is ${messageOf(error)}`, hint)
  }
  if (typeof check.type !== 'string') throw refuse(`the check ${value} has no type`, hint)
  return { ...check, type: check.type }
}
