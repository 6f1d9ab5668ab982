import * as jsYaml from 'js-yaml'
import { CORE_SCHEMA, DEFAULT_SCHEMA, FAILSAFE_SCHEMA, Type } from 'js-yaml'

const { types } = jsYaml as unknown as { types: Record<'null' | 'int' | 'float', Type> }

/** Any `!tag` is passed over, and the value after it is kept. */
const ANY_TAG = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('!', { kind, multi: true }))

/** These take the place of a schema's own numbers. No host that uses them reads a number's value. */
const numberTypes = (isNumber: (text: string) => boolean) =>
  ['int', 'float'].map(
    (name) =>
      new Type(`tag:yaml.org,2002:${name}`, {
        kind: 'scalar',
        resolve: (text) => isNumber(text ?? ''),
        construct: Number,
      }),
  )

const YAML_11_NUMBERS = [
  /^[-+]?0(?:b[01_]+|x[\da-fA-F_]+|[0-7_]+)$/,
  /^[-+]?(?:0|[1-9][\d_]*)(?:\.[\d_]*)?(?:[eE][-+]?\d+)?$/,
  /^\.[\d_]+(?:[eE][-+]?\d+)?$/,
  /^[-+]?[1-9][\d_]*(?::[0-5]?\d)+$/,
  /^[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*$/,
  /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
]

const isYaml11Number = (text: string) => !text.endsWith('_') && YAML_11_NUMBERS.some((form) => form.test(text))
const isUnpaddedNumber = (text: string) =>
  !/^[-+]?0\d+$/.test(text) && (types.int.resolve(text) || types.float.resolve(text))

/** How a host's parser types a value that has no quotes. */
export const SCHEMAS = {
  /** Numbers, booleans and dates. An unknown tag is an error. */
  dates: DEFAULT_SCHEMA,
  /** The same with the numbers of YAML 1.1, such as 1_000 and 12:30. */
  yaml11: DEFAULT_SCHEMA.extend({ implicit: numberTypes(isYaml11Number) }),
  /** Numbers and booleans. */
  core: CORE_SCHEMA.extend(ANY_TAG),
  /** The same, but digits that start with a zero, such as 007, are text. */
  paddedAsText: CORE_SCHEMA.extend({ implicit: numberTypes(isUnpaddedNumber), explicit: ANY_TAG }),
  /** Everything is text, as it was written, or null. */
  text: FAILSAFE_SCHEMA.extend({ implicit: [types.null], explicit: ANY_TAG }),
}
