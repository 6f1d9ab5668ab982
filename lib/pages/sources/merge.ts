// Makes one page model of a page's sources. It reads no file, and changes none of what it is given.

import { FIELD_TYPES, type FormReading, type Page } from '../../../hooks/page-schema.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import type { CheckedAnalysis } from '../analysis/evidence.ts'
import type { Answer, Live } from '../workspace/workspace-schema.ts'
import { addCode } from './code.ts'
import { addAnswers } from './developer.ts'
import { addMeasurements } from './live.ts'
import { addLiveForm } from './live-form.ts'
import { addAnalysis } from './model.ts'
import { ask, fieldsByKey, isFactName, type Source } from './page.ts'

export interface Sources {
  code?: Source<FormReading>
  model?: Source<CheckedAnalysis>
  live?: Source<Live>
  developer: Source<Answer[]>
}

const ASKING: Record<string, (key: string) => string> = {
  required: (key) => `Is ${key} required? Answer yes or no.`,
  type: (key) => `What type of field is ${key}? One of: ${FIELD_TYPES.join(', ')}.`,
  label: (key) => `What label does ${key} have on the page?`,
  options: (key) =>
    `Which options does ${key} have? List them as "a, b" or "a=Label, b=Label", or say in a sentence where they come from.`,
  visible_if: (key) => `When is ${key} shown?`,
}

/** What the parser left open, and no analysis has settled. */
function askAboutGaps(page: Page, code: FormReading | undefined, isAnalysed: boolean): void {
  const { unresolved = [], forms = [] } = code ?? {}
  for (const field of page.fields)
    for (const fact of ['type', 'required'] as const)
      if (field[fact] === null) ask(page, field.key, fact, ASKING[fact]?.(field.key) ?? '')
  const fields = fieldsByKey(page)
  for (const { key, fact = '' } of unresolved) {
    const field = fields.get(key)
    if (fact === 'open' && page.open.length === 0)
      ask(page, null, 'open', 'Which button opens the form? Give its text.')
    // An analysis that found no more rules has answered for those.
    if (!field || (isFactName(fact) && field.sources[fact]) || (isAnalysed && !ASKING[fact])) continue
    ask(page, field.key, fact, ASKING[fact]?.(field.key) ?? `What else must ${field.key} satisfy?`)
  }
  if (forms.length < 2) return
  const names = forms.map((name) => `"${name}"`).join(', ')
  const question = `The page has the forms ${names}. Is the skill for the first? Answer yes, or name another.`
  ask(page, null, 'form', question, forms)
}

/** Drops what refers to a field that is not there, and lets each field be found by its label. */
function linkFields(page: Page): void {
  const keys = new Set(page.fields.map(({ key }) => key))
  for (const field of page.fields) {
    field.visible_if = field.visible_if.filter(({ key }) => keys.has(key))
    field.depends_on = unique([...field.depends_on, ...field.visible_if.map(({ key }) => key)]).filter(
      (key) => keys.has(key) && key !== field.key,
    )
    if (field.label && !field.locators.some(({ kind, value }) => kind === 'label' || value === field.label))
      field.locators.push({ kind: 'label', value: field.label })
  }
  page.rules = uniqueBy(page.rules, ({ key, text }) => `${key} ${text}`)
}

/** The gaps that the parser left, without those whose fact the browser or the developer has since given. */
export function openGaps(page: Page, code: FormReading | undefined) {
  const fields = fieldsByKey(page)
  // Where the code gave no field, the page was read as if there were no code.
  if (page.fields.length > 0 && page.fields.every(({ sources }) => sources.key?.source === 'live')) return []
  return (code?.unresolved ?? []).filter(({ key, fact = '' }) => {
    if (fact === 'open') return page.open.length === 0
    const source = fields.get(key)?.sources[fact]?.source
    return source !== 'live' && source !== 'developer'
  })
}

/** Each source adds to those before it, and the developer has the last word. */
export function mergePage(route: string, skill: string, { code, model, live, developer }: Sources): Page {
  const page: Page = {
    format_version: 1,
    route,
    skill,
    title: '',
    purpose: '',
    fields: [],
    groups: [],
    views: [],
    open: [],
    submit: { label: '', success: '' },
    rules: [],
    gotchas: [],
    questions: [],
    incomplete: false,
  }
  if (code) addCode(page, structuredClone(code.reading))
  if (model) addAnalysis(page, model.reading)
  if (live?.reading.form) addLiveForm(page, live.reading.form)
  if (live) addMeasurements(page, live.reading)
  askAboutGaps(page, code?.reading, model !== undefined)
  if (live?.reading.form && !page.submit.label)
    ask(page, null, 'submit', 'Which button submits the form? Give its text, or "css:" and a selector.')
  addAnswers(page, developer.reading)
  linkFields(page)
  // An answer that was kept as a note gives no fact, but leaves nothing more to ask.
  const answered = new Set<string | undefined>(developer.reading.map(({ about }) => about))
  const unanswered = openGaps(page, code?.reading).filter(
    ({ key, fact }) => !answered.has(key ? `${key}.${fact}` : fact),
  )
  page.incomplete =
    page.fields.length === 0 || (!model && unanswered.length > 0) || Boolean(live?.reading.form?.gaps.length)
  return page
}
