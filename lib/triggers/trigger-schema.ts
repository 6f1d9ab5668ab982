import type { FromSchema } from 'json-schema-to-ts'
import { conditionsShape } from '../../hooks/results-schema.ts'
import {
  amount,
  count,
  flag,
  having,
  listOf,
  numberOrNull,
  orNull,
  shape,
  text,
  textOrNull,
} from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { defineFormat } from '../core/store/format.ts'
import { basePlan, planOptions, stored } from '../runs/plan-schema.ts'

const query = shape({ query: { type: 'string', minLength: 1 }, should_trigger: flag })

/** The file that users write. Other tools keep notes of their own beside the two keys. */
export const queriesSchema = {
  $id: 'trigger-queries.json',
  ...listOf({ ...query, additionalProperties: true }),
} as const

export const triggerPlanSchema = stored(
  'trigger-plan.json',
  {
    ...basePlan,
    name: text,
    description: text,
    model: textOrNull,
    queries: listOf(query),
    runs: count,
    turns: count,
    rounds: { ...count, description: 'Of improve; 0 for trigger.' },
  },
  planOptions,
)

const descriptionHidden = { ...text, description: 'Set if the model was not shown the description: why not.' } as const

const trial = {
  outcome: { enum: ['loaded', 'not-loaded', 'error'] },
  others: { ...listOf(text), description: 'The other skills that the agent loaded.' },
  detail: text,
  cost_usd: amount,
  replayed: flag,
} as const
const proposal = { description: textOrNull, fault: text, cost_usd: amount, replayed: flag }

export const trialSchema = stored('trigger-run.json', trial, {
  cost_known: flag,
  description_hidden: descriptionHidden,
})
export const proposalSchema = stored('trigger-proposal.json', proposal, { cost_known: flag })

const round = shape({
  round: count,
  description: textOrNull,
  score: { ...numberOrNull, description: 'On the queries that it is chosen by.' },
  fault: text,
})

/** Written when the search is over, so that `--resume --write` writes what was shown. */
export const choiceSchema = stored('trigger-choice.json', { rounds: listOf(round), best: count })

/** What the model answers with. Recordings are named after it. */
export const PROPOSAL = having({ description: text }, { reasoning: text })

const rate = orNull(shape({ rate: amount, low: amount, high: amount }))
const score = shape({
  results: listOf(
    shape({
      ...query.properties,
      triggers: count,
      runs: { ...count, description: 'Without those that ended in an error.' },
      errors: count,
      trigger_rate: numberOrNull,
      pass: orNull(flag),
      won_instead: listOf(shape({ skill: text, runs: count })),
    }),
  ),
  error_causes: listOf(text),
  recall: rate,
  precision: rate,
  summary: shape({ total: count, passed: count, failed: count, errors: count }),
})

const heldOut = shape({
  queries: count,
  before: score,
  after: score,
  gain: orNull(shape({ difference: { type: 'number' }, low: { type: 'number' }, high: { type: 'number' } })),
})

const common = {
  skill_name: text,
  description: text,
  plan: shape({ queries: count, runs: { ...count, description: 'At most.' }, turns: count }),
  run_id: textOrNull,
  run_dir: textOrNull,
  cost_usd: { ...amount, description: 'What this command spent.' },
  total_cost_usd: { ...amount, description: 'Of all the stored runs, whichever command made them.' },
  cost_known: { ...flag, description: 'false: some calls did not say what they cost, so those sums are too low.' },
  replayed: flag,
}

const method = {
  agent: text,
  description_hidden: descriptionHidden,
  conditions: conditionsShape,
  user_setup: listOf(text),
}

export const triggerOutput = outputSchema('skill-writer', 'trigger', having(common, { ...score.properties, ...method }))

export const improveOutput = outputSchema(
  'skill-writer',
  'improve',
  having(common, {
    rounds: listOf(round),
    best_description: { ...textOrNull, description: 'null if none did better than the present one.' },
    held_out: orNull(heldOut),
    written: flag,
    ...method,
  }),
)

export type Query = FromSchema<typeof query>
export type TriggerPlan = FromSchema<typeof triggerPlanSchema>
export type Trial = FromSchema<typeof trialSchema>
export type Proposal = FromSchema<typeof proposalSchema>
export type Score = FromSchema<typeof score>
export type HeldOut = FromSchema<typeof heldOut>
export type Round = FromSchema<typeof round>
export type Choice = FromSchema<typeof choiceSchema>

export const triggerPlanFormat = defineFormat(triggerPlanSchema)
export const proposalFormat = defineFormat(proposalSchema)
export const choiceFormat = defineFormat(choiceSchema)
export const trialFormat = defineFormat(trialSchema)
