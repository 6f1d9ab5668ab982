// The assertions of waza's `code` grader are Python. None is run, but the common ones say what a check can.

import { type Exact, inAnswer, joinChecks } from './criteria.ts'
import { type Field, Unusable } from './field.ts'

const LENGTH = /^len\(output\) ?([<>]=?) ?(\d{1,6})$/
const MEMBERSHIP = /^(?:'([^'\\]+)'|"([^"\\]+)") (not )?in output(\.lower\(\))?$/

function readTerm(term: string): Exact | undefined {
  const [, comparison, limit] = LENGTH.exec(term) ?? []
  if (comparison) {
    const least = Number(limit) + (['>', '<='].includes(comparison) ? 1 : 0)
    const isLonger = comparison.startsWith('>')
    return inAnswer({ pattern: `^.{${least}}`, flags: 'su' }, isLonger)
  }
  const [, single, double, negated, lowered] = MEMBERSHIP.exec(term) ?? []
  const text = single ?? double
  // A capital is never found in lowered text, which is hardly what its author meant.
  if (!text || (lowered && text !== text.toLowerCase())) return undefined
  return inAnswer({ text, ignore_case: lowered !== undefined }, !negated)
}

/** Tests of the answer's length or of words in it, joined by `and` or by `or`. */
export function readAssertion(field: Field): Exact {
  const source = field.requiredText().trim()
  const readings = [
    { type: 'all', terms: [source] },
    { type: 'all', terms: source.split(' and ') },
    { type: 'any', terms: source.split(' or ') },
  ] as const
  for (const { type, terms } of readings) {
    const checks = terms.flatMap((term) => readTerm(term)?.check ?? [])
    if (checks.length === terms.length)
      return { text: `For the answer, \`${source}\` holds.`, check: joinChecks(type, checks) }
  }
  throw new Unusable(field, 'eval runs no assertion as code')
}
