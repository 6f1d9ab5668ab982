import type { FromSchema } from 'json-schema-to-ts'
import { flag, listOf, shape, text } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'
import { stored } from '../../runs/plan-schema.ts'

const reviewer = { type: 'string', pattern: '\\S', maxLength: 100 } as const

const decision = {
  eval: { ...text, description: 'The run_id of the eval, or of the shard, that holds the run.' },
  run: { ...text, description: "The run's id." },
  criterion: text,
  fingerprint: { ...text, description: 'Stands for the run, the criterion and the grading that the reviewer saw.' },
  passed: { ...flag, description: "The reviewer's verdict." },
  note: { type: 'string', maxLength: 2000 },
  reviewed_at: {
    type: 'string',
    pattern: '^\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?(Z|[+-]\\d\\d:?\\d\\d)$',
  },
} as const

/** The file that the HTML report saves, and `report --review` takes in. */
export const reviewSchema = stored('review.json', { reviewer, verdicts: listOf(shape(decision)) })

/** All the reviews that an eval has taken in. */
export const reviewsSchema = stored('eval-reviews.json', { verdicts: listOf(shape({ reviewer, ...decision })) })

export type Review = FromSchema<typeof reviewSchema>
export type ReviewedVerdict = FromSchema<typeof reviewsSchema>['verdicts'][number]

export const reviewFormat = defineFormat(reviewSchema)
export const reviewsFormat = defineFormat(reviewsSchema)
