// Works out what a tag is: an HTML element, one of the app's components, or a library's under its known names.
import { normalName } from '../evaluator/markup.ts'
import { chainOf, initialValue, packageOf } from '../evaluator/symbols.ts'
import { type FunctionValue, is, merged, type Tag, unknown, type Value } from '../evaluator/values.ts'
import { ANY_PREFIX, CONTROLS, PREFIX, ROLES } from './vocabulary.ts'

const NATIVE = ['input', 'select', 'textarea', 'form', 'button', 'label', 'option']

export interface Identity {
  /** The names to look up in the vocabulary, best first. */
  names: string[]
  native: boolean
  /** The app's own component. */
  appComponent?: FunctionValue
  /** The app's file that it comes from, if that cannot be read. */
  unread?: string
}

/** What a wrapper such as `styled(X)` or `connect(…)(X)` was given. */
function wrappedBy(component: Value): Value {
  const args = chainOf(component).steps.flatMap((step) => step.args ?? [])
  return args.findLast((arg) => is('function', arg) || is('symbol', arg) || NATIVE.some((name) => name === arg))
}

/** A wrapper such as `connect` or `Form.create` passes props of its own, which are unknown rather than absent. */
function withInjected(inner: Value, wrapper: Value): Value {
  const isStyled = [packageOf(wrapper), ...chainOf(wrapper).steps.map(({ name }) => name)].join().includes('styled')
  if (!is('function', inner) || isStyled) return inner
  return { ...inner, call: ([props]) => inner.call([merged([unknown(), props])]) }
}

function importedNames(component: Value): string[] {
  const from = packageOf(component)
  const path = chainOf(component).steps.map(({ name }) => name)
  const [first, ...rest] = path.filter((name) => name !== 'Root')
  const library = /^(@[^/]+\/)?[^/]+/.exec(from)?.[0] ?? ''
  // With a package for each component, the package's name is the component's.
  const packageName = library === 'react-select' ? library : (from.split('/').at(-1) ?? '')
  const byPackage = packageName.replace(/^(react|vue|svelte)\d?-|\.\w+$/g, '')
  const isNamespace = first === undefined || first === 'default'
  const imported = [first, ...rest].join('')
  const names = isNamespace ? [byPackage + rest.join('')] : [imported, byPackage + imported]
  const ordered = from.startsWith('@radix-ui/react-') ? names.toReversed() : names
  return ordered.flatMap((name) => [
    `${library}:${normalName(name)}`,
    normalName(name),
    normalName(name.replace(PREFIX, '')),
  ])
}

function identifyAs({ name, component: given }: Pick<Tag, 'name' | 'component'>, depth = 0): Identity {
  const initial = initialValue(given)
  let component = is('symbol', given) ? given : initial
  if (is('either', initial)) component = initial.no
  const written = [normalName(name.replace(/\.Root$/, '')), normalName(name.replace(PREFIX, ''))]
  if (typeof component === 'string') return { names: [component], native: true }
  if (is('function', component)) return { names: written, native: false, appComponent: component }
  const inner = depth < 4 ? wrappedBy(component) : undefined
  if (inner !== undefined) return identifyAs({ name, component: withInjected(inner, component) }, depth + 1)
  const styled = chainOf(component).steps.find((step) => NATIVE.includes(step.name))
  if (styled) return { names: [styled.name], native: true }
  const from = packageOf(component)
  // A form library may hand out the app's controls, as in `field.SelectField`.
  const handed = name.startsWith('field.')
    ? [normalName(name.slice(6)), normalName(name.slice(6).replace(/Field$/, ''))]
    : []
  const names = [...(from ? importedNames(component) : handed), ...written]
  return {
    names,
    native: component === undefined && /^[a-z][a-z0-9]*$/.test(name),
    unread: from.startsWith('?') ? from.slice(1) : undefined,
  }
}

const isKnown = (name: string) => CONTROLS.has(name) || ROLES.has(name)

/** An icon such as FaCalendar is named as a control is, and has none of these. */
const SIGNS_OF_USE = ['$model', 'formControlName', 'name', 'onChange', 'label', 'children']

export function identify(tag: Tag): Identity {
  const identity = identifyAs(tag)
  const { names, native, appComponent, unread } = identity
  if (native || appComponent || unread !== undefined || names.some(isKnown)) return identity
  const bare = normalName(tag.name.replace(ANY_PREFIX, ''))
  const isUsed = SIGNS_OF_USE.some((name) => tag.props.members.has(name)) && !/icon/i.test(packageOf(tag.component))
  return isUsed && isKnown(bare) ? { ...identity, names: [...names, bare] } : identity
}
