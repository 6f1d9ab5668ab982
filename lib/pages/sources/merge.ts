import { FIELD_TYPES, type FormReading, type Page } from '../../../hooks/page-schema.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import type { Analysis } from '../analysis/analysis-schema.ts'
import type { App } from '../app/app.ts'
import type { Answer, Live } from '../workspace/workspace-schema.ts'
import type { Parsed } from './code.ts'
import { addAnswers } from './developer.ts'
import { addSightings } from './live.ts'
import { addAnalysis } from './model.ts'
import { ask, blankField, FACT_NAMES, type Field, fieldsByKey, isFactName, setFact } from './page.ts'

function fieldFrom({
  key,
  locators = [],
  widget = '',
  view,
  evidence = {},
  ...facts
}: FormReading['fields'][number]): Field {
  const field: Field = {
    ...blankField(key),
    locators: [...locators],
    widget,
    view: view ?? null,
    sources: { key: { source: 'code', evidence: evidence.key ?? null } },
  }
  for (const fact of FACT_NAMES)
    if (facts[fact] !== undefined) setFact(field, fact, facts[fact], 'code', evidence[fact] ?? null)
  return field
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
function askAboutGaps(page: Page, { unresolved = [], forms = [] }: FormReading, isAnalysed: boolean): void {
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
  if (forms.length > 1)
    ask(
      page,
      null,
      'form',
      `The page has the forms ${forms.map((name) => `"${name}"`).join(', ')}. Is the skill for the first? Answer yes, or name another.`,
      forms,
    )
}

function finish(page: Page): void {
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

export interface Additions {
  analysis?: Analysis
  live?: Live
  answers: Answer[]
}

/** The page model: the parser's facts, then an analysis, then what a browser showed, then the developer's answers. */
export function mergePage(
  { route, reading }: Parsed,
  skill: string,
  { analysis, live, answers }: Additions,
  app: App,
): Page {
  const page: Page = structuredClone({
    format_version: 1,
    route: route.route,
    skill,
    title: reading.title ?? '',
    purpose: '',
    fields: uniqueBy(reading.fields, ({ key }) => key).map(fieldFrom),
    groups: reading.groups ?? [],
    views: reading.views ?? [],
    open: reading.open ?? [],
    submit: { label: reading.submit?.label ?? '', success: reading.submit?.success ?? '' },
    rules: (reading.rules ?? []).map(({ key = null, text, evidence = null }) => ({
      key,
      text,
      source: 'code' as const,
      evidence,
    })),
    gotchas: [],
    questions: [],
    incomplete: false,
  })
  if (analysis) addAnalysis(page, analysis, app)
  if (live) addSightings(page, live)
  askAboutGaps(page, reading, analysis !== undefined)
  addAnswers(page, answers)
  finish(page)
  const fields = fieldsByKey(page)
  const answered = new Set<string | undefined>(answers.map(({ about }) => about))
  const isAnswered = ({ key, fact }: { key?: string; fact?: string }) =>
    (fact === 'open' ? page.open.length > 0 : fields.get(key)?.sources[fact ?? '']?.source === 'live') ||
    answered.has(key ? `${key}.${fact}` : fact)
  page.incomplete = page.fields.length === 0 || (!analysis && !(reading.unresolved ?? []).every(isAnswered))
  return page
}
