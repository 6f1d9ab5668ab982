import { chainOf, packageOf, propertyOf } from '../evaluator/symbols.ts'
import { type Obj, objectOf, type Sym } from '../evaluator/values.ts'

export const isConform = (spread: Sym) => packageOf(spread).startsWith('@conform-to/')

/** SvelteKit's remote forms: `{...login.fields.email.as('email')}`. */
function ofRemoteField(spread: Sym): Obj | undefined {
  const { steps } = chainOf(spread)
  const start = steps.findLastIndex(({ name }) => name === 'fields')
  const path = steps.slice(start + 1, -1).map(({ name }) => name)
  const { name, args: [type, value] = [] } = steps.at(-1) ?? {}
  if (name !== 'as' || start < 0 || path.includes('')) return undefined
  return objectOf({ name: path.join('.'), type, value })
}

/** Conform: `{...getInputProps(fields.email, { type: 'email' })}`, for a field that is not nested. */
function ofConformField(spread: Sym): Obj | undefined {
  const [field, options] = isConform(spread) ? spread.args : []
  const [hook, , key, ...deeper] = chainOf(field).steps
  if (hook?.name !== 'useForm' || !key || deeper.length > 0) return undefined
  return objectOf({ name: key.name, type: propertyOf(options, 'type'), value: propertyOf(options, 'value') })
}

/** The attributes that a library's call gives the control that it is spread into. */
export const attributesOf = (spread: Sym) => ofRemoteField(spread) ?? ofConformField(spread)
