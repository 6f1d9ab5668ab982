import type { FromSchema } from 'json-schema-to-ts'
import { text } from '../../../hooks/shapes.ts'

const texts = { type: 'array', items: text } as const

const judgement = {
  type: 'object',
  required: ['id', 'reason', 'verdict'],
  properties: {
    id: { type: ['string', 'integer'], description: "The criterion's id." },
    reason: { ...text, description: 'One sentence.' },
    verdict: { enum: ['PASS', 'FAIL'] },
    source: {
      ...text,
      description: 'Where the quote is: an entry such as "#4", or the path of a file that the run left.',
    },
    quote: { ...text, description: 'Copied exactly from that source.' },
    examined: {
      ...texts,
      description:
        'Only for a criterion about something not happening, in place of a quote: the sources that you examined.',
    },
  },
} as const

const phase = {
  type: 'object',
  required: ['id', 'followed'],
  properties: { id: { type: ['string', 'integer'] }, followed: { enum: ['yes', 'no', 'not-applicable'] } },
} as const

export const ANSWER = {
  type: 'object',
  required: ['criteria'],
  properties: {
    criteria: { type: 'array', items: judgement },
    phases: { type: 'array', items: phase },
    issues: { ...texts, description: 'Faults of the skill that this run shows.' },
    ambiguities: { ...texts, description: 'Instructions of the skill that can be read in two ways.' },
  },
} as const

export const answerSchema = { $id: 'internal/grader-answer.json', ...ANSWER } as const

export type Judgement = FromSchema<typeof judgement>
export type Answer = FromSchema<typeof ANSWER>
