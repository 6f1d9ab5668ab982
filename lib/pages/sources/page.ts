// The page model, and the few ways in which a source adds to it.

import type { Evidence, FormReading, Page } from '../../../hooks/page-schema.ts'
import { FACTS } from '../../../hooks/page-schema.ts'
import { cached } from '../../core/lookups.ts'
import { excerpt } from '../../core/text/text.ts'

export type Field = Page['fields'][number]
export type Question = Page['questions'][number]
export type FactSource = Field['sources'][string]['source']

/** What one source says of a page. */
export interface Source<Reading> {
  reading: Reading
  /** Of what the reading rests on. While that stays the same, the reading holds. */
  fingerprint: string
}

export type FactName = keyof typeof FACTS
export const FACT_NAMES = Object.keys(FACTS) as FactName[]

export type Facts = Pick<FormReading['fields'][number], FactName>

export const isFactName = (name: string): name is FactName => Object.hasOwn(FACTS, name)

export const fieldsByKey = ({ fields }: Page) =>
  new Map<string | null | undefined, Field>(fields.map((field) => [field.key, field]))

/** A field of which only the key is known. */
export const blankField = (key: string): Field => ({
  key,
  label: '',
  description: '',
  type: null,
  required: null,
  options: [],
  limits: {},
  visible_if: [],
  depends_on: [],
  locators: [],
  widget: '',
  view: null,
  notes: [],
  sources: {},
})

export function setFact(
  field: Field,
  fact: FactName,
  value: unknown,
  source: FactSource,
  evidence: Evidence | null,
): void {
  Object.assign(field, { [fact]: value })
  field.sources[fact] = { source, evidence }
}

/** Asks whether a fact holds that another source does not back. `shown` is how the question spells it. */
export function askToConfirm(page: Page, key: string, fact: FactName, value: unknown, why: string, shown = value) {
  const claim = `${key} has the ${fact.replace('_', ' ')} ${excerpt(JSON.stringify(shown), 200)}`
  const question =
    fact === 'required'
      ? `Is ${key} required? Answer yes or no.`
      : `Is it right that ${claim}? Answer yes or no, or say what holds.`
  ask(page, key, fact, `${question} ${why}`, value)
}

/** Where each question stands in a page's list, which only `ask` adds to. */
const placesIn = cached((questions: Question[]) => new Map(questions.map(({ about }, index) => [about, index])))

/** Adds a question, unless there is one about the same thing. It replaces one that has nothing to propose. */
export function ask(
  page: Page,
  key: string | null,
  fact: string,
  text: string,
  proposal: unknown = null,
  about = key === null ? fact : `${key}.${fact}`,
): void {
  const question = { id: `${page.skill}:${about}`, about, key, fact, text, proposal }
  const places = placesIn(page.questions)
  const at = places.get(about)
  if (at === undefined) places.set(about, page.questions.push(question) - 1)
  else if (page.questions[at]?.proposal === null && proposal !== null) page.questions[at] = question
}

/** A field that the parser did not find, which the page then knows by its name or its label. */
export function addField(page: Page, key: string, source: FactSource, evidence: Evidence | null): Field {
  const name = JSON.stringify(key.replaceAll('[]', '.{row}'))
  const field = blankField(key)
  field.locators.push({ kind: 'css', value: `[name=${name}]` })
  field.sources.key = { source, evidence }
  page.fields.push(field)
  const group = /^(.*?)\[\]/.exec(key)?.[1]
  if (group !== undefined && !page.groups.some((other) => other.key === group))
    page.groups.push({ key: group, add: null })
  return field
}

/** Whether a field takes nothing but its options. */
export const isChoice = ({ type }: Partial<Pick<Field, 'type'>>) =>
  type === 'enum' || type === 'multi-enum' || type === 'path'
