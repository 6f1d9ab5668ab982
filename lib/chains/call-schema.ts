import { variableValue } from '../../hooks/chain-schema.ts'
import { flag, listOf, text } from '../../hooks/shapes.ts'

const variables = { type: 'object', additionalProperties: variableValue } as const
const ordinal = { type: 'integer', minimum: 1 } as const

/** The JSON argument. As in the loader that it comes from, a command ignores the keys that are for other commands. */
export const callSchema = {
  $id: 'chain-call.json',
  type: 'object',
  additionalProperties: false,
  required: ['cmd'],
  properties: {
    cmd: { ...text, description: 'Any command that --help lists.' },
    skill: text,
    chain: text,
    node: text,
    entry_name: text,
    session_id: text,
    choice: { type: ['string', 'number'], description: 'An index from 1, or a label.' },
    visit: ordinal,
    variables,
    set: { ...variables, description: 'The same as "variables".' },
    page: ordinal,
    preloads: flag,
    all: flag,
    paths: listOf(text),
    strict: flag,
    pattern: text,
    split: flag,
    level: ordinal,
    overwrite: flag,
  },
} as const
