import type { FromSchema } from 'json-schema-to-ts'
import { FACTS, liveFormShape, locatorsShape, pageSchema, routeShape } from '../../../hooks/page-schema.ts'
import { count, flag, having, listOf, orNull, shape, text, textOrNull } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'
import { receiptShape } from '../output-schema.ts'

/** fingerprint.json */
export const fingerprintSchema = {
  $id: 'page-fingerprint.json',
  ...shape({
    format_version: { const: 1 },
    fingerprint: { ...textOrNull, description: 'Of all that the analysis was given; null for a replayed one.' },
    state: { enum: ['requested', 'analysed'] },
  }),
} as const

/** slice.json: what a skill was made from, for `check`. */
export const sliceSchema = {
  $id: 'page-slice.json',
  ...having(
    {
      format_version: { const: 1 },
      route: routeShape,
      path: { ...textOrNull, description: 'A real path that fits the route, if one was given.' },
      files: listOf(shape({ file: text, sha256: text })),
      parsed_whole: {
        ...flag,
        description: 'The skill rests on the parser alone, so only what that reads can outdate it.',
      },
      facts_sha256: text,
      answers_sha256: text,
      skill_sha256: { ...text, description: "Of the SKILL.md without the user's section." },
    },
    {
      origin: { ...text, description: 'For a skill made from the running page alone: where the app ran.' },
      written_sha256: {
        type: 'object',
        additionalProperties: text,
        description: "Of the skill's other generated files, by path. Release 0.1 did not write it.",
      },
    },
  ),
} as const

const box = { x: { type: 'number' }, y: { type: 'number' }, width: count, height: count } as const

/** live.json: what a browser showed. It holds for as long as the parser's facts stay the same. */
export const liveSchema = {
  $id: 'page-live.json',
  ...having(
    {
      format_version: { const: 1 },
      facts_sha256: text,
      open: pageSchema.properties.open,
      viewport: shape({ width: count, height: count }),
      sightings: listOf(
        having({ key: text, ...box, locators: locatorsShape }, { required: { const: true }, options: FACTS.options }),
      ),
    },
    {
      form: liveFormShape,
      values: { type: 'object', description: 'What was typed in place of samples, by key.' },
    },
  ),
} as const

/** verified.json */
export const verifiedSchema = {
  $id: 'page-verified.json',
  ...shape({ format_version: { const: 1 }, fill_sha256: { ...text, description: 'Of the script that was proved.' } }),
} as const

/** A file under receipts/: what became of one row of a list. */
export const sentRowSchema = {
  $id: 'page-sent-row.json',
  ...shape({
    format_version: { const: 1 },
    time: text,
    source: { ...text, description: 'The file that it came from.' },
    row: count,
    cells: { ...listOf(text), description: 'A checksum for each of its values.' },
    receipt: { ...orNull(receiptShape), description: 'null from before the click until the answer is judged.' },
  }),
} as const

/** A file under secrets/. */
export const signInSchema = {
  $id: 'page-sign-in.json',
  ...shape({ format_version: { const: 1 }, state: { type: 'object', description: "Playwright's storage state." } }),
} as const

/** answers.json */
export const answersSchema = {
  $id: 'page-answers.json',
  ...shape({
    format_version: { const: 1 },
    answers: listOf(
      shape({
        about: text,
        question: text,
        text,
        key: textOrNull,
        fact: text,
        value: { description: 'What the text means for that fact; null for a proposal that was refused.' },
      }),
    ),
  }),
} as const

export type SliceRecord = FromSchema<typeof sliceSchema>
export type Live = FromSchema<typeof liveSchema>
export type Answer = FromSchema<typeof answersSchema>['answers'][number]

export const signInFormat = defineFormat(signInSchema)
export const fingerprintFormat = defineFormat(fingerprintSchema)
export const answersFormat = defineFormat(answersSchema)
export const pageFormat = defineFormat(pageSchema)
export const sliceFormat = defineFormat(sliceSchema)
export const liveFormat = defineFormat(liveSchema)
export const verifiedFormat = defineFormat(verifiedSchema)
export const sentRowFormat = defineFormat(sentRowSchema)
