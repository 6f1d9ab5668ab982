import type { FromSchema } from 'json-schema-to-ts'
import { evidenceShape, FACTS } from '../../../hooks/page-schema.ts'
import { flag, having, listOf, orNull, text } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'

const evidence = orNull(evidenceShape)
const claim = having({ text }, { key: text, evidence })
const key = {
  type: 'string',
  minLength: 1,
  description: "The form's own name for the field; group[].key in a repeating row.",
} as const

/** What a model, or the calling agent, adds to what the parser found. */
export const analysisShape = having(
  {
    fields: {
      ...listOf(having({ key }, { ...FACTS, evidence })),
      description: 'New fields, and new facts about known ones. Give a key again for a fact with other evidence.',
    },
  },
  {
    format_version: { const: 1 },
    has_form: { ...flag, description: 'false only if the page has no form at all.' },
    title: text,
    purpose: { ...text, description: 'What filling in this form achieves, in one or two sentences.' },
    rules: { ...listOf(claim), description: 'Business and server rules.' },
    gotchas: listOf(claim),
    open: { ...listOf(claim), description: 'The text of each button to click before the form shows.' },
    submit: { ...claim, description: "The submit button's text." },
    success: { ...claim, description: 'How one sees that it worked.' },
    questions: listOf(having({ about: { ...text, description: "A field's key, or a word or two." }, text }, {})),
  },
)

export const analysisSchema = { $id: 'page-analysis.json', ...analysisShape } as const

export const analysisFormat = defineFormat(analysisSchema)

export type Analysis = FromSchema<typeof analysisShape>
