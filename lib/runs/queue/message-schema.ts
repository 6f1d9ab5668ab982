// What a command and a worker say to each other.
//
// BullMQ hands out tickets, each of which only names a job. A worker that takes one begins an attempt: it writes
// numbered letters to the command's inbox, and the command keeps one reply to the attempt up to date.

import type { FromSchema } from 'json-schema-to-ts'
import { agentsShape, conditionsShape } from '../../../hooks/results-schema.ts'
import {
  amount,
  count,
  flag,
  having,
  listOf,
  orNull,
  problemShape,
  shape,
  text,
  textOrNull,
} from '../../../hooks/shapes.ts'

const idShape = { type: 'string', pattern: '^[0-9a-f-]{36}$' } as const
const sha256 = { type: 'string', pattern: '^[0-9a-f]{64}$' } as const
const objectId = { type: 'string', pattern: '^[0-9a-f]{40,64}$' } as const
const anyObject = { type: 'object' } as const

export const treeShape = having(
  { folders: listOf(text), files: listOf(shape({ path: text, hash: sha256, mode: { ...count, maximum: 0o777 } })) },
  { fault: problemShape },
)

/** What every job has. */
export const jobFields = {
  commit: objectId,
  hiddenPaths: listOf(text),
  skillNames: listOf(text),
  skillPlaces: listOf(text),
  conditions: conditionsShape,
  agents: agentsShape,
  permissionMode: textOrNull,
  allowedTools: listOf(text),
  timeoutSeconds: amount,
  about: anyObject,
} as const

export const jobOptions = { recordsMachine: flag } as const

export const ticketSchema = {
  $id: 'internal/queue-ticket.json',
  ...shape({ command: idShape, channel: idShape, runs: count }),
} as const

const repository = shape({
  pack: sha256,
  commit: objectId,
  refs: listOf(shape({ name: { type: 'string', pattern: '^refs/\\S+$' }, id: objectId })),
  shallow: listOf(objectId),
  exclude: { ...text, description: 'The text of .git/info/exclude.' },
})

/** The keys of the command's config that change what a scenario means, and that no plan holds. */
const settings = shape({ maxReplies: count, models: listOf(shape({ agent: text, model: text })) })

/** A job with all that it needs. */
export const parcelSchema = {
  $id: 'internal/queue-parcel.json',
  ...shape({
    type: text,
    job: anyObject,
    repository: orNull(repository),
    scripts: listOf(shape({ name: text, file: text, folder: treeShape })),
    notes: listOf(text),
    plugins: { ...listOf(text), description: "The command's own that would have had a part in a local run." },
    graders: { ...listOf(text), description: 'Those of them that grade.' },
    settings,
  }),
} as const

const kind = <const Type extends string, const Fields extends Record<string, object>>(type: Type, fields: Fields) =>
  shape({ type: { const: type }, ...fields })

const said = {
  oneOf: [
    kind('take', { job: idShape, worker: idShape, name: text }),
    kind('may-start', {}),
    kind('started', { label: text, at: count }),
    kind('finished', { label: text, at: count }),
    kind('cut-short', { label: text, at: count }),
    kind('spent', { cost: shape({ cost_usd: amount, cost_known: flag }), tokens: amount, isWhole: flag }),
    kind('result', { result: anyObject }),
    kind('warning', { text }),
    having(
      { type: { const: 'ended' } },
      {
        unable: { ...text, description: 'Why this worker cannot do such a job, though another may.' },
        error: { ...problemShape, description: 'What is wrong with the job itself.' },
        lacksFiles: flag,
      },
    ),
  ],
} as const

export const letterSchema = {
  $id: 'internal/queue-letter.json',
  ...shape({ attempt: idShape, number: count, said }),
} as const

export const replySchema = {
  $id: 'internal/queue-reply.json',
  ...having(
    {
      received: { ...count, description: 'The number of the last letter that has been dealt with.' },
      granted: { ...count, description: 'How many tasks it may start in all.' },
      order: {
        enum: ['work', 'finish', 'stop', 'pass', 'drop'],
        description: 'finish: start no more. stop: end what runs. pass: leave the ticket for another. drop: void it.',
      },
    },
    { parcel: sha256 },
  ),
} as const

export const presenceSchema = {
  $id: 'internal/queue-presence.json',
  // Open, since a worker of any release must be able to say which it is.
  type: 'object',
  required: ['name', 'version'],
  properties: { name: text, version: text, paused: { ...text, description: 'Why it takes no job now.' } },
} as const

export type Ticket = FromSchema<typeof ticketSchema>
export type SentRepository = FromSchema<typeof repository>
export type SentSettings = FromSchema<typeof settings>
export type Parcel = FromSchema<typeof parcelSchema>
export type Said = FromSchema<typeof said>
export type Ending = Extract<Said, { type: 'ended' }>
export type Letter = FromSchema<typeof letterSchema>
export type Reply = FromSchema<typeof replySchema>
export type Presence = FromSchema<typeof presenceSchema>
