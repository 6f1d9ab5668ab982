// A model as a source. What it says is a fact where its quote is in the code, and otherwise a question.

import { isDeepStrictEqual } from 'node:util'
import type { Evidence, Page } from '../../../hooks/page-schema.ts'
import { sha256 } from '../../core/sha256.ts'
import { excerpt } from '../../core/text/text.ts'
import type { CheckedAnalysis } from '../analysis/evidence.ts'
import { addField, ask, askToConfirm, FACT_NAMES, type FactName, type Field, setFact } from './page.ts'

const NO_EVIDENCE = 'The model gave no evidence that is in the code.'

/** What a question calls each kind of claim about the whole page. */
const CLAIM_NAMES = {
  rule: 'rule',
  gotcha: 'gotcha',
  open: 'open button',
  submit: 'submit button',
  success: 'sign of success',
}

/** Whether a claim takes nothing away from what the code says, as a server's limit beside the page's does not. */
function onlyAdds(field: Field, fact: FactName, value: unknown): boolean {
  if (fact === 'limits') {
    const claimed = Object.entries(value as object)
    return claimed.every(([name, limit]) => (Reflect.get(field.limits, name) ?? limit) === limit)
  }
  if (fact === 'description' || fact === 'depends_on') return true
  return !field.sources[fact]?.evidence || (fact === 'type' && field.type === 'text')
}

function addFact(page: Page, field: Field, fact: FactName, claimed: unknown, evidence?: Evidence | null): void {
  const value = fact === 'limits' ? { ...field.limits, ...(claimed as object) } : claimed
  if (isDeepStrictEqual(field[fact], value)) return
  if (!evidence) askToConfirm(page, field.key, fact, value, NO_EVIDENCE)
  else if (onlyAdds(field, fact, claimed)) setFact(field, fact, value, 'model', evidence)
  else if (fact !== 'label')
    askToConfirm(page, field.key, fact, value, `The model and the parser disagree (${evidence.file}:${evidence.line}).`)
}

function addFields(page: Page, claims: CheckedAnalysis['fields']): void {
  const fieldAt = (key: string) => page.fields.find((field) => field.key === key)
  // A true quote that does not name a field shows neither that there is such a field nor that it is required.
  for (const { key, evidence = null, isNamed } of claims)
    if (isNamed && !fieldAt(key)) addField(page, key, 'model', evidence)
  for (const { key, evidence, isNamed, ...facts } of claims) {
    const field = fieldAt(key)
    if (!field) {
      const question = `Does the form have a field ${key}, with ${excerpt(JSON.stringify(facts), 200)}?`
      ask(page, key, 'field', `${question} Answer yes or no. ${NO_EVIDENCE}`, facts)
      continue
    }
    for (const fact of FACT_NAMES.filter((name) => facts[name] !== undefined))
      addFact(page, field, fact, facts[fact], fact === 'required' && !isNamed ? undefined : evidence)
  }
}

function addClaim(page: Page, fact: keyof typeof CLAIM_NAMES, claim: CheckedAnalysis['submit']): void {
  if (!claim) return
  const { key = null, text, evidence } = claim
  if (!evidence) {
    const about = fact === 'rule' || fact === 'gotcha' ? `${fact}-${sha256(text).slice(0, 6)}` : fact
    const question = `Is this ${CLAIM_NAMES[fact]} right: "${text}"? Answer yes or no, or say what holds.`
    ask(page, key, fact, question, text, about)
  } else if (fact === 'rule') page.rules.push({ key, text, source: 'model', evidence })
  else if (fact === 'gotcha') page.gotchas.push({ key, text, source: 'model', evidence })
  else if (fact === 'open') page.open.push({ kind: 'text', value: text })
  else if (fact === 'submit') page.submit.label = text
  else page.submit.success = text
}

export function addAnalysis(page: Page, analysis: CheckedAnalysis): void {
  const { title = '', purpose = '', rules = [], gotchas = [], open = [], questions = [] } = analysis
  page.title ||= title
  page.purpose = purpose
  addFields(page, analysis.fields)
  for (const claim of rules) addClaim(page, 'rule', claim)
  for (const claim of gotchas) addClaim(page, 'gotcha', claim)
  if (page.open.length === 0) for (const claim of open) addClaim(page, 'open', claim)
  if (!page.submit.label) addClaim(page, 'submit', analysis.submit)
  addClaim(page, 'success', analysis.success)
  for (const { about, text } of questions) {
    const slug = about.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')
    if (page.fields.some(({ key }) => key === about)) ask(page, about, 'note', text)
    else ask(page, null, 'note', text, null, `note-${slug.slice(0, 40)}`)
  }
}
