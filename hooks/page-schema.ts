import type { FromSchema } from 'json-schema-to-ts'
import { count, flag, having, listOf, orNull, shape, text, textOrNull } from './shapes.ts'

export const FIELD_TYPES = [
  'text',
  'long-text',
  'number',
  'date',
  'time',
  'email',
  'url',
  'phone',
  'password',
  'enum',
  'multi-enum',
  'boolean',
  'file',
  'path',
  'rich-text',
] as const

const bound = { type: ['number', 'string'] } as const

export const evidenceShape = shape({
  file: { ...text, description: 'Relative to the project root.' },
  line: count,
  quote: { ...text, description: 'Copied exactly from the file.' },
})

const locator = shape({
  kind: { enum: ['css', 'label', 'placeholder'] },
  value: { ...text, description: 'In a repeating row, {row} stands for its index from 0.' },
})

const condition = shape({ key: text, op: { enum: ['is', 'is-not', 'set', 'unset'] }, values: listOf(text) })

/** What may be known of a field, by the parser, a model, the browser or the developer. */
export const FACTS = {
  label: text,
  description: text,
  type: { enum: FIELD_TYPES },
  required: flag,
  options: listOf(shape({ value: text, label: text })),
  limits: having(
    {},
    { min: bound, max: bound, step: bound, min_length: count, max_length: count, pattern: text, accept: text },
  ),
  visible_if: { ...listOf(condition), description: 'All of these must hold.' },
  depends_on: { ...listOf(text), description: 'The keys of the fields to set first.' },
} as const

const sourceShape = shape({ source: { enum: ['code', 'model', 'live', 'developer'] }, evidence: orNull(evidenceShape) })
const click = shape({ kind: { enum: ['css', 'text'] }, value: text })
const view = having(
  { id: text, kind: { enum: ['step', 'tab', 'dialog'] }, label: text, open: listOf(click) },
  { route: { ...text, description: 'For a step whose click loads another page: the route of that page.' } },
)
const manual = shape({ key: text, label: text, reason: text })
const group = shape({ key: text, add: orNull(click) })
const statement = shape({ key: textOrNull, text, ...sourceShape.properties })

export const locatorsShape = { ...listOf(locator), description: 'Best first.' } as const

const placement = {
  key: { ...text, description: "The form's own name for it; group[].key in a repeating row." },
  locators: locatorsShape,
} as const

const section = { ...text, description: 'The legend that it stood under on the running page.' } as const
const adapter = { ...text, description: "The fill call's adapter that fitted it on the running page." } as const

const field = having(
  {
    ...placement,
    ...FACTS,
    type: orNull(FACTS.type),
    required: orNull(flag),
    widget: { ...text, description: 'The kind of control, such as select or datepicker; empty if unknown.' },
    view: textOrNull,
    notes: { ...listOf(text), description: "The developer's answers that fit no other fact." },
    sources: { type: 'object', additionalProperties: sourceShape, description: 'By fact.' },
  },
  {
    adapter,
    section,
    page_label: { ...text, description: 'What the running page called it, if that is not its label.' },
  },
)

const question = shape({
  id: text,
  about: { ...text, description: 'What it is about, by which its answer is kept.' },
  key: textOrNull,
  fact: text,
  text,
  proposal: { description: 'What "yes" would accept; null if there is nothing to accept.' },
})

/** page.json */
export const pageSchema = {
  $id: 'page.json',
  ...having(
    {
      format_version: { const: 1 },
      route: text,
      skill: text,
      title: text,
      purpose: text,
      fields: listOf(field),
      groups: listOf(group),
      views: listOf(view),
      open: { ...listOf(click), description: 'The clicks that reveal the form.' },
      submit: shape({ label: text, success: text }),
      rules: listOf(statement),
      gotchas: listOf(statement),
      questions: listOf(question),
      incomplete: { ...flag, description: 'The parser left something unresolved, and no analysis has filled it in.' },
    },
    {
      manual: { ...listOf(manual), description: 'The controls of the form that the fill call does not set.' },
      address: { ...text, description: 'For a skill made from the running page alone: its path, query and fragment.' },
    },
  ),
} as const

const readField = having(
  { key: placement.key },
  {
    ...FACTS,
    locators: placement.locators,
    widget: text,
    view: text,
    evidence: {
      type: 'object',
      additionalProperties: evidenceShape,
      description: 'By fact, and under "key" for the field itself.',
    },
  },
)

/** What a `formRead` handler returns. A fact that is left out is not known. */
export const readingSchema = {
  $id: 'internal/form-reading.json',
  ...having(
    { fields: listOf(readField) },
    {
      title: text,
      groups: listOf(group),
      views: listOf(view),
      open: listOf(click),
      submit: having({}, { label: text, success: text }),
      rules: listOf(having({ text }, { key: text, evidence: evidenceShape })),
      unresolved: listOf(having({ text }, { key: text, fact: text, evidence: evidenceShape })),
      forms: { ...listOf(text), description: 'The names of all the forms on the page, the one that was read first.' },
    },
  ),
} as const

const liveField = having(
  { ...placement, label: text, type: FACTS.type, required: flag, limits: FACTS.limits, widget: text },
  { options: FACTS.options, visible_if: FACTS.visible_if, depends_on: FACTS.depends_on, view: text, adapter, section },
)

/** One form, as it was read from the running page. */
export const liveFormShape = shape({
  title: text,
  forms: readingSchema.properties.forms,
  fields: listOf(liveField),
  manual: listOf(manual),
  views: listOf(view),
  submit: text,
  action: { ...text, description: 'Its method and the route that it is sent to, if it says.' },
  gaps: { ...listOf(text), description: 'Why the form may have more than was read.' },
})

/** What a `routeFind` handler reports. Files are relative to the project root. */
export const routeShape = having(
  { route: { type: 'string', pattern: '^/' }, entry: text, framework: text },
  {
    component: { ...text, description: "The page's name in its file; default: the default export." },
    props: { type: 'object', additionalProperties: { type: ['string', 'number', 'boolean'] } },
    related: { ...listOf(text), description: 'Files that the entry does not import, such as its handler.' },
  },
)

export const routeSchema = { $id: 'internal/route.json', ...routeShape } as const

export type Page = FromSchema<typeof pageSchema>
export type FormReading = FromSchema<typeof readingSchema>
export type Route = FromSchema<typeof routeSchema>
export type Evidence = FromSchema<typeof evidenceShape>
export type LiveForm = FromSchema<typeof liveFormShape>
