// Decides whether a line is a check, a slip for one, or prose. A slip is refused, since a grader would be paid to guess
// at it. Prose may start with a word and a colon too, so where the name is an ordinary word the value decides.

import { nearest } from '../../../core/text/suggest.ts'
import { CHECKS } from '../../checks/table.ts'
import { CHECK_TYPES, type CheckName, hasShortForm, isBuiltInCheck, mainFieldOf, type Refuse } from '../checks.ts'
import { spellingOf } from '../spelling.ts'
import { looksLikeCommand, looksLikeSentence, snakeCase } from '../words.ts'
import type { CheckLine } from './check-line.ts'

interface LineReporter {
  warn(message: string): void
  refuse: Refuse
}

interface Label {
  name: string
  /** The name in lowercase, with underscores. */
  type: string
  value: string
  /** In lowercase and not in bold, which is not how people write a label in prose. */
  isPlain: boolean
}

const LABEL = /^[*_`]{0,3}([a-z]{1,20}(?:[ _-][a-z]{1,20}){0,3})[*_`]{0,3}[ \t]{0,8}[:：](?:\*\*(?=\s))?(.*)$/is

/** The names that no sentence would have by chance. */
const COMPOUNDS = CHECK_TYPES.filter((type) => type.includes('_'))

/** What other tools call them, where that is too far off to pass for a slip. */
const OTHER_NAMES: Record<string, CheckName> = {
  cmd: 'command',
  reg_exp: 'regex',
  reg_ex: 'regex',
  run_command: 'command',
  tool_called: 'tool_used',
  tool_call: 'tool_used',
}

/** Ordinary words that are a slip away from a check's name. */
const LOOKALIKES = ['commands', 'commando', 'commend', 'regen']

/** One letter more, less or other, or two swapped. With two slips allowed, "comment" would be a command. */
function isOneSlip(word: string, known: string): boolean {
  let same = 0
  while (same < word.length && word[same] === known[same]) same++
  const [a, b] = [word.slice(same), known.slice(same)]
  const swapped = a.charAt(1) + a.charAt(0) + a.slice(2)
  return a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1) || swapped === b
}

const withoutBackticks = (value: string) => value.replace(/^`([^`]*)`$/, '$1')
const isPattern = (value: string) => /^\/.+\/[gimsu]{0,5}$/s.test(withoutBackticks(value))

function example(type: CheckName): string {
  if (hasShortForm(type)) return `${type}: …`
  return `${type}: { ${mainFieldOf(type) || Object.keys(CHECKS[type].schema.properties).find((key) => key !== 'type')}: … }`
}

function refuseSlip({ name }: Label, meant: CheckName, { refuse }: LineReporter): Error {
  const hint = `If it is meant as one, write "${example(meant)}". If it is text for the grader, reword it without the colon.`
  return refuse(`"${name}:" is not a check, but is much like "${meant}:"`, hint)
}

function readAsText({ name }: Label, meant: CheckName, { warn }: LineReporter): undefined {
  warn(`"${name}:" is read as text for the grader. To make it a check, write "${example(meant)}".`)
}

/** JSON that a criterion quotes has its keys in quotes, and they are not the check's. */
function hasFields(type: CheckName, written: string): boolean {
  const [, quote, key] = /^\[?\s{0,8}\{\s*(["']?)(\w+)\1\s*:/.exec(withoutBackticks(written)) ?? []
  return key !== undefined && (!quote || Object.hasOwn(CHECKS[type].schema.properties, key))
}

/** For a label that is a check's name, in whatever case and with whatever between its words. */
function readKnown(label: Label, type: CheckName, reporter: LineReporter): CheckLine | undefined {
  const { name, value, isPlain } = label
  const check = { name, type, value, mayBeProse: false }
  if (hasFields(type, value)) return check
  // "json_schema: is the response format" speaks of an API.
  if (type.includes('_') && !name.includes(' '))
    return !hasShortForm(type) && looksLikeSentence(value) ? readAsText(label, type, reporter) : check
  if (type === 'regex' && isPattern(value)) return check
  if (type === 'regex' || type === 'command') {
    if (isPlain) return { ...check, mayBeProse: true }
    const looksLikeCode = type === 'regex' ? /^["'`]|[\\^$|*+[]/.test(value) : looksLikeCommand(withoutBackticks(value))
    if (looksLikeCode && !looksLikeSentence(value)) throw refuseSlip(label, type, reporter)
    return readAsText(label, type, reporter)
  }
  if (looksLikeSentence(value)) return undefined
  // "File exists: out.md", but not "File exists: yes".
  if (/^(?:tool_|file_exists)/.test(type) && !/^[a-z ]*$/.test(value)) throw refuseSlip(label, type, reporter)
  return isPlain || /^["'`]/.test(value) ? readAsText(label, type, reporter) : undefined
}

/** The check that an unknown name is a slip or another tool's name for. */
function findMeant({ name, type, value, isPlain }: Label): CheckName | undefined {
  if (name.includes(' ')) return undefined
  const other = Object.hasOwn(OTHER_NAMES, type) ? OTHER_NAMES[type] : undefined
  if (type.includes('_')) {
    const near = other ?? (nearest(type, COMPOUNDS) as CheckName | undefined)
    // "no-match:" is English, and "not_contains:" is not.
    const spelling = name.includes('-') && !/^["'`/{]/.test(value) ? undefined : spellingOf(type)
    if (near || !spelling) return near
    if (spelling.isInFile) return spelling.kind === 'file' ? 'file_exists' : 'file_contains'
    return spelling.kind === 'pattern' ? 'regex' : 'contains'
  }
  const near = other ?? CHECK_TYPES.find((known) => known.length > 4 && isOneSlip(type, known.replace('_', '')))
  if (!near) return undefined
  const looksLikeCode = near === 'command' ? looksLikeCommand(withoutBackticks(value)) : isPattern(value)
  if (LOOKALIKES.includes(type) || !isPlain) return looksLikeCode || near.includes('_') ? near : undefined
  if (near === 'budget') return hasFields(near, value) ? near : undefined
  return near
}

/** Refuses a check that lacks its colon, or that stands in the middle of a line. */
function refuseMisplaced(line: string, { refuse }: LineReporter): void {
  const words = line.replace(/`[^`]{0,1000}`/g, 'code').split(/[\s([]+/)
  const inside = words.slice(1).find((word) => word.endsWith(':') && COMPOUNDS.some((type) => word === `${type}:`))
  if (inside && !looksLikeSentence(line.slice(line.indexOf(inside))))
    throw refuse(`"${inside}" is in the middle of a line`, 'Put a check on an indented line of its own.')
  const first = COMPOUNDS.find((type) => words[0]?.split('=')[0] === type)
  if (first && !looksLikeSentence(line)) throw refuse(`"${first}" has no colon after it`, `Write "${example(first)}".`)
}

export function findCheck(written: string, reporter: LineReporter): CheckLine | undefined {
  // The whole line may be in backticks.
  const line = written.replace(/^\[[ xX]\]\s/, '').replace(/^`([^`:]*:[^`]*)`$/, '$1')
  const [, name = '', rest = ''] = LABEL.exec(line) ?? []
  const type = snakeCase(name)
  const label = { name, type, value: rest.trim(), isPlain: name === name.toLowerCase() && !/^[*_]/.test(line) }
  if (/^checks?$/.test(type) && /^`?\{/.test(label.value)) return { ...label, type: 'check', mayBeProse: false }

  const check = isBuiltInCheck(type) ? readKnown(label, type, reporter) : undefined
  if (check) return check
  const meant = name && !isBuiltInCheck(type) ? findMeant(label) : undefined
  if (meant && !looksLikeSentence(label.value)) throw refuseSlip(label, meant, reporter)
  if (meant) readAsText(label, meant, reporter)
  refuseMisplaced(line, reporter)
  return undefined
}
