import { isDeepStrictEqual } from 'node:util'
import type { Evidence, Page } from '../../../hooks/page-schema.ts'
import { MASK } from '../../core/secrets/mask.ts'
import { sha256 } from '../../core/sha256.ts'
import { excerpt, positionsIn } from '../../core/text/text.ts'
import type { Analysis } from '../analysis/analysis-schema.ts'
import type { App } from '../app/app.ts'
import { addField, ask, FACT_NAMES, type FactName, type Field, setFact } from './page.ts'

type Claim = NonNullable<Analysis['submit']>

/** A quote that short is in every file. */
const MIN_QUOTE = 4
/** How many lines from its quote a field may be named. */
const NEAR = 3

const literal = (text: string) => text.replace(/[^\w]/g, '\\$&')

/** A model's evidence, with the line where its quote really is; `undefined` if it is not in that file. */
export function verify(evidence: Evidence | null | undefined, app: App): Evidence | undefined {
  const file = evidence?.file.replace(`${app.root}/`, '').replace(/^\.\//, '') ?? ''
  const words = evidence?.quote.trim().split(/\s+/).slice(0, 200) ?? []
  if (!evidence || words.join('').replaceAll(MASK, '').length < MIN_QUOTE) return undefined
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
  const ways = [
    `["'\`.:[=]${name}`,
    `${name}\\s*(["'\`:=,;}\\]]|\\?:)`,
    ...(label?.trim() ? [`["'\`>]\\s*${literal(label.trim())}[\\s:*]*["'\`<]`] : []),
  ]
  return new RegExp(ways.join('|')).test(near)
}

export function questionAbout(key: string, fact: FactName, value: unknown, why: string): string {
  if (fact === 'required') return `Is ${key} required? Answer yes or no. ${why}`
  return `Is it right that ${key} has the ${fact.replace('_', ' ')} ${excerpt(JSON.stringify(value), 200)}? Answer yes or no, or say what holds. ${why}`
}

/** Whether a claim takes nothing away from what the code says, as a server's limit beside the page's does not. */
function addsTo(field: Field, fact: FactName, value: unknown): boolean {
  if (fact === 'limits')
    return Object.entries(value as object).every(
      ([name, limit]) => (Reflect.get(field.limits, name) ?? limit) === limit,
    )
  return (
    !field.sources[fact]?.evidence ||
    fact === 'description' ||
    fact === 'depends_on' ||
    (fact === 'type' && field.type === 'text')
  )
}

function claimFact(page: Page, field: Field, fact: FactName, claimed: unknown, evidence: Evidence | undefined): void {
  const value = fact === 'limits' ? { ...field.limits, ...(claimed as object) } : claimed
  if (isDeepStrictEqual(field[fact], value)) return
  if (evidence && addsTo(field, fact, claimed)) setFact(field, fact, value, 'model', evidence)
  else if (!evidence)
    ask(
      page,
      field.key,
      fact,
      questionAbout(field.key, fact, value, 'The model gave no evidence that is in the code.'),
      value,
    )
  else if (fact !== 'label')
    ask(
      page,
      field.key,
      fact,
      questionAbout(field.key, fact, value, `The model and the parser disagree (${evidence.file}:${evidence.line}).`),
      value,
    )
}

/** A model may spell a key as its label is spelled, and that is no second field. */
function keyMeant(given: string, { fields }: Page): string {
  const loose = (key: string) => key.normalize('NFKC').trim().replace(/\.$/, '').toLowerCase()
  const same = fields.find(({ key }) => key === given) ?? fields.find(({ key }) => loose(key) === loose(given))
  return same?.key ?? given.trim()
}

function claimFields(page: Page, claims: Analysis['fields'], app: App): void {
  const checked = claims.map((given) => {
    const claim = { ...given, key: keyMeant(given.key, page) }
    const evidence = verify(claim.evidence, app)
    // A true quote from elsewhere shows neither that there is such a field nor that it is required.
    const naming = evidence && isNamedAt(evidence, claim.key, claim.label, app) ? evidence : undefined
    return { claim, evidence, naming }
  })
  for (const { claim, naming } of checked)
    if (naming && !page.fields.some(({ key }) => key === claim.key)) addField(page, claim.key, 'model', naming)
  for (const { claim, evidence, naming } of checked) {
    const { key, evidence: _, ...facts } = claim
    const field = page.fields.find((other) => other.key === key)
    if (!field)
      ask(
        page,
        key,
        'field',
        `Does the form have a field ${key}, with ${excerpt(JSON.stringify(facts), 200)}? Answer yes or no. The model gave no evidence that is in the code.`,
        facts,
      )
    else
      for (const fact of FACT_NAMES)
        if (facts[fact] !== undefined)
          claimFact(page, field, fact, facts[fact], fact === 'required' ? naming : evidence)
  }
}

/** Adds what a model says to a page: as a fact where its quote is in the code, and else as a question. */
export function addAnalysis(page: Page, analysis: Analysis, app: App): void {
  function accept(claim: Claim | undefined, fact: string, use: (text: string, evidence: Evidence) => void): void {
    if (!claim) return
    const evidence = verify(claim.evidence, app)
    const about = ['rule', 'gotcha'].includes(fact) ? `${fact}-${sha256(claim.text).slice(0, 6)}` : fact
    if (evidence) use(claim.text, evidence)
    else
      ask(
        page,
        claim.key ?? null,
        fact,
        `Is this ${fact === 'success' ? 'sign of success' : fact === 'rule' || fact === 'gotcha' ? fact : `${fact} button`} right: "${claim.text}"? Answer yes or no, or say what holds.`,
        claim.text,
        about,
      )
  }
  page.title ||= analysis.title ?? ''
  page.purpose = analysis.purpose ?? ''
  claimFields(page, analysis.fields, app)
  for (const [fact, claims, list] of [
    ['rule', analysis.rules, page.rules],
    ['gotcha', analysis.gotchas, page.gotchas],
  ] as const)
    for (const claim of claims ?? [])
      accept(claim, fact, (text, evidence) => list.push({ key: claim.key ?? null, text, source: 'model', evidence }))
  for (const claim of page.open.length === 0 ? (analysis.open ?? []) : [])
    accept(claim, 'open', (value) => page.open.push({ kind: 'text', value }))
  if (!page.submit.label) accept(analysis.submit, 'submit', (label) => Object.assign(page.submit, { label }))
  accept(analysis.success, 'success', (success) => Object.assign(page.submit, { success }))
  for (const { about, text } of analysis.questions ?? []) {
    const key = page.fields.some((field) => field.key === about) ? about : null
    ask(
      page,
      key,
      'note',
      text,
      null,
      key
        ? `${key}.note`
        : `note-${about
            .toLowerCase()
            .replace(/[^\p{L}\p{N}]+/gu, '-')
            .slice(0, 40)}`,
    )
  }
}
