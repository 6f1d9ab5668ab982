import { Ajv, type ValidateFunction } from 'ajv'

// The build swaps this module for validators compiled ahead of time with these same options.
export const AJV_OPTIONS = { allErrors: true, allowUnionTypes: true } as const

let ajv: Ajv | undefined

export function compile(schema: { $id: string }): ValidateFunction {
  ajv ??= new Ajv(AJV_OPTIONS)
  return ajv.compile(schema)
}
