// Holds a model's quotes against the code. Only a claim whose quote is really there can become a fact.

import type { Evidence } from '../../../hooks/page-schema.ts'
import { MASK } from '../../core/secrets/mask.ts'
import { positionsIn } from '../../core/text/text.ts'
import type { App } from '../app/app.ts'
import type { Analysis } from './analysis-schema.ts'

type Claim = NonNullable<Analysis['submit']>

/** An analysis whose evidence has been checked: what was not found in the code is gone from it. */
export interface CheckedAnalysis extends Omit<Analysis, 'fields'> {
  /** `isNamed`: the quote, or a line near it, names the field. */
  fields: (Analysis['fields'][number] & { isNamed: boolean })[]
}

/** A shorter quote is in every file. */
const MIN_QUOTE = 4
/** How many lines from its quote a field may be named. */
const NEAR = 3

const literal = (text: string) => text.replace(/[^\w]/g, '\\$&')

/** The evidence with the line where its quote really is; `undefined` if it is not in that file. */
function findQuote(evidence: Evidence | null | undefined, app: App): Evidence | undefined {
  if (!evidence) return undefined
  const file = evidence.file.replace(`${app.root}/`, '').replace(/^\.\//, '')
  const words = evidence.quote.trim().split(/\s+/).slice(0, 200)
  if (words.join('').replaceAll(MASK, '').length < MIN_QUOTE) return undefined
  const text = app.read(file) ?? ''
  // The model saw the code with its secrets masked.
  const wordPattern = (word: string) => word.split(MASK).map(literal).join('\\S{1,500}')
  const pattern = new RegExp(words.map(wordPattern).join('\\s+'), 'g')
  const positionAt = positionsIn(text)
  const lines = [...text.matchAll(pattern)].slice(0, 50).map(({ index }) => positionAt(index).line)
  const [line] = lines.sort((a, b) => Math.abs(a - evidence.line) - Math.abs(b - evidence.line))
  return line === undefined ? undefined : { file, line, quote: evidence.quote.trim() }
}

/** Whether a field is named in or near a quote, as code names things: the `default` of `export default` is no name. */
function isNamedAt({ file, line, quote }: Evidence, key: string, label: string | undefined, app: App): boolean {
  const lines = (app.read(file) ?? '').split('\n')
  const near = lines.slice(Math.max(0, line - 1 - NEAR), line - 1 + quote.split('\n').length + NEAR).join('\n')
  const name = `(?<![\\w$])${literal(key.match(/[^.[\]]+/g)?.at(-1) ?? key)}(?![\\w$])`
  const ways = [`["'\`.:[=]${name}`, `${name}\\s*(["'\`:=,;}\\]]|\\?:)`]
  if (label?.trim()) ways.push(`["'\`>]\\s*${literal(label.trim())}[\\s:*]*["'\`<]`)
  return new RegExp(ways.join('|')).test(near)
}

/** A model may spell a key as its label is spelled, and that is not a second field. */
function knownKey(given: string, keys: string[]): string {
  const loose = (key: string) => key.normalize('NFKC').trim().replace(/\.$/, '').toLowerCase()
  return keys.includes(given) ? given : (keys.find((key) => loose(key) === loose(given)) ?? given.trim())
}

/** `keys` are those of the fields that the parser found. */
export function checkEvidence(analysis: Analysis, keys: string[], app: App): CheckedAnalysis {
  const check = (claim: Claim): Claim => ({ ...claim, evidence: findQuote(claim.evidence, app) })
  const { rules, gotchas, open, submit, success } = analysis
  const fields = analysis.fields.map((claim) => {
    const [key, evidence] = [knownKey(claim.key, keys), findQuote(claim.evidence, app)]
    return { ...claim, key, evidence, isNamed: evidence !== undefined && isNamedAt(evidence, key, claim.label, app) }
  })
  return {
    ...analysis,
    fields,
    rules: rules?.map(check),
    gotchas: gotchas?.map(check),
    open: open?.map(check),
    submit: submit && check(submit),
    success: success && check(success),
  }
}
