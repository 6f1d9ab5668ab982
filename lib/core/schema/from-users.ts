// Compiles the JSON Schemas that users write. Ours are compiled by the build, through ajv.ts, but these cannot be.

import { Ajv } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'

const DRAFTS = { 'draft-07': Ajv, '2019-09': Ajv2019, '2020-12': Ajv2020 }

/** An unknown keyword is still refused: a schema with `requird` would pass everything. */
const OPTIONS = { strictTypes: false, strictTuples: false, validateFormats: false, logger: false } as const

export function compileUserSchema({ $schema = '2020-12', ...given }: Record<string, unknown>) {
  const Compiler = Object.entries(DRAFTS).find(([draft]) => String($schema).includes(draft))?.[1]
  if (!Compiler) throw new Error(`"${$schema}" is not one of the drafts ${Object.keys(DRAFTS).join(', ')}`)
  // Such a validator gives a promise, which would count as a pass.
  if (given.$async) throw new Error('"$async" is not a part of JSON Schema')
  return new Compiler(OPTIONS).compile(given)
}
