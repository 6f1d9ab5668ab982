// The developer as a source: what their answers to the page's questions mean, and how they change it.

import { FIELD_TYPES, type Page } from '../../../hooks/page-schema.ts'
import { UserError } from '../../core/errors.ts'
import { sha256 } from '../../core/sha256.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import type { Answer } from '../workspace/workspace-schema.ts'
import { addField, FACT_NAMES, type Facts, isFactName, type Question, type Source, setFact } from './page.ts'

const YES = /^(y|yes|true|right|correct)[.!]?$/i
const NO = /^(n|no|false|wrong)[.!]?$/i
/** A yes or no with more words after it. "No idea" does not count. */
const LEADING = /^(?:(yes)(?:\s*[,.;:!–—-]|\s)|no(?:\s*[,.;:!–—]|\s+-|\s(?=it\b)))\s*(\S.*)$/is
/** The facts for which a leading yes or no is the answer. For the others, "Yes, delete" may be a label, and "yes, no" two options. */
const CONFIRMED_FACTS = ['required', 'field', 'limits', 'visible_if', 'depends_on', 'rule', 'gotcha']

function verdictIn(text: string, { fact, proposal }: Question): boolean | undefined {
  if (YES.test(text) || NO.test(text)) return YES.test(text)
  if (!CONFIRMED_FACTS.includes(fact)) return undefined
  const [, yes, more] = LEADING.exec(text) ?? []
  if (more === undefined) return undefined
  if (fact === 'required' || fact === 'field') return yes !== undefined
  // After a no, the rest says what holds instead.
  return yes !== undefined && proposal !== null ? true : undefined
}

/** What was said after a yes or no, which may narrow it. */
function remarkIn({ fact, text, value }: Answer): string | undefined {
  const more = CONFIRMED_FACTS.includes(fact) && value !== text ? LEADING.exec(text)?.[2] : undefined
  return more && (fact === 'required' ? `Required: ${text}` : more)
}

const refusal = ({ id }: Question, hint: string) =>
  new UserError('answer.invalid', `That does not answer ${id}`, { hint })

/** `a, b`, or `a=Label; b=Other label` where a label has a comma in it. */
function optionsIn(text: string) {
  return text
    .split(/[;\n]/.test(text) ? /[;\n]/ : ',')
    .map((item) => item.trim())
    .filter(Boolean)
    .map((item) => {
      const [value = '', ...label] = item.split('=')
      return { value: value.trim(), label: label.join('=').trim() || value.trim() }
    })
}

/** What a developer's words mean for the fact in question. Words that fit no form become a note. */
function meaningOf(question: Question, text: string): Pick<Answer, 'fact' | 'value'> {
  const { fact, proposal } = question
  const verdict = verdictIn(text, question)
  if (fact === 'required') {
    if (verdict !== undefined) return { fact, value: verdict }
    if (/^(required|optional|not required)$/i.test(text)) return { fact, value: text.toLowerCase() === 'required' }
    return { fact: 'note', value: text }
  }
  if (fact === 'form') {
    const names = proposal as string[]
    const name = verdict ? names[0] : names.find((other) => other.toLowerCase() === text.toLowerCase())
    if (name === undefined) throw refusal(question, didYouMean(text, names))
    return { fact, value: name }
  }
  if (verdict !== undefined && proposal !== null) return { fact, value: verdict ? proposal : null }
  if (fact === 'field') throw refusal(question, 'Answer yes or no.')
  if (fact === 'type' && !FIELD_TYPES.some((type) => type === text.toLowerCase()))
    throw refusal(question, didYouMean(text, FIELD_TYPES))
  if (fact === 'type') return { fact, value: text.toLowerCase() }
  if (fact === 'options' && /[,;=\n]/.test(text) && !/\.$/.test(text)) return { fact, value: optionsIn(text) }
  if (['label', 'description', 'rule', 'gotcha', 'open', 'submit', 'success'].includes(fact) && verdict === undefined)
    return { fact, value: text }
  // A bare yes or no means nothing without its question.
  return { fact: 'note', value: verdict === undefined ? text : `${question.text} ${text}` }
}

export function parseAnswer(question: Question, written: string): Answer {
  const text = written.trim()
  if (text === '') throw refusal(question, 'The text is empty.')
  return { about: question.about, question: question.text, text, key: question.key, ...meaningOf(question, text) }
}

function apply(page: Page, { key, fact, value }: Answer): void {
  const said = { source: 'developer', evidence: null } as const
  const text = String(value)
  const field = page.fields.find((other) => other.key === key)
  if (fact === 'field' && key !== null && !field) {
    const added = addField(page, key, 'developer', null)
    for (const name of FACT_NAMES)
      if ((value as Facts)[name] !== undefined) setFact(added, name, (value as Facts)[name], 'developer', null)
  } else if (isFactName(fact)) {
    if (field) setFact(field, fact, value, 'developer', null)
  } else if (fact === 'note' && key !== null) field?.notes.push(text)
  else if (fact === 'rule') page.rules.push({ key, text, ...said })
  else if (fact === 'gotcha' || fact === 'note') page.gotchas.push({ key, text, ...said })
  else if (fact === 'open') page.open = [{ kind: 'text', value: text }]
  else if (fact === 'submit') page.submit.label = text
  else if (fact === 'success') page.submit.success = text
}

export const developerSource = (answers: Answer[]): Source<Answer[]> => ({
  reading: answers,
  fingerprint: sha256(JSON.stringify(answers)),
})

/** The form that the developer chose, on a page that has several. */
export const chosenForm = (answers: Answer[]) =>
  answers.find(({ fact }) => fact === 'form')?.value as string | undefined

/** `--form` is kept as the answer to the question of which form, so that `check` and a later `generate` know it. */
export function withChosenForm(answers: Answer[], form: string | undefined): Answer[] {
  if (form === undefined || form === chosenForm(answers)) return answers
  const answer = {
    about: 'form',
    question: 'Which form is the skill for?',
    text: form,
    key: null,
    fact: 'form',
    value: form,
  }
  return [...answers.filter(({ about }) => about !== 'form'), answer]
}

/** An answer about a field that is gone is kept, and does nothing. */
export function addAnswers(page: Page, answers: Answer[]): void {
  const accepted = answers.filter(({ value }) => value !== null)
  const newFields = accepted.filter(({ fact }) => fact === 'field')
  for (const answer of [...newFields, ...accepted.filter(({ fact }) => fact !== 'field')]) {
    apply(page, answer)
    const remark = remarkIn(answer)
    if (remark) apply(page, { ...answer, fact: 'note', value: remark })
  }
}

export function openQuestions(page: Page, answers: Answer[]): Question[] {
  const answered = new Set(answers.map(({ about }) => about))
  return page.questions.filter(({ about }) => !answered.has(about))
}
