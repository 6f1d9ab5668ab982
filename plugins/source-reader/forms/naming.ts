import { merged } from '../evaluator/operations.ts'
import { chainOf, packageOf, settle } from '../evaluator/symbols.ts'
import { type Fn, is, type Tag, unknown, type Value } from '../evaluator/values.ts'
import { ANY_PREFIX, CONTROLS, PREFIX, ROLES } from './vocabulary.ts'

const plain = (name: string) => name.replace(/[^a-z0-9]/gi, '').toLowerCase()
const NATIVE = ['input', 'select', 'textarea', 'form', 'button', 'label', 'option']

export interface Identity {
  /** The names to look up in the vocabulary, best first. */
  names: string[]
  native: boolean
  /** The app's own component. */
  own?: Fn
  /** The app's file that it comes from, if that cannot be read. */
  unread?: string
}

/** What a wrapper such as `styled(X)` or `connect(…)(X)` was given. */
function wrappedBy(component: Value): Value {
  const args = chainOf(component).steps.flatMap((step) => step.args ?? [])
  return args.findLast((arg) =>
    is('function', arg) || is('symbol', arg) ? true : typeof arg === 'string' && NATIVE.includes(arg),
  )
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
  const byPackage = (library === 'react-select' ? library : (from.split('/').at(-1) ?? '')).replace(
    /^(react|vue|svelte)\d?-|\.\w+$/g,
    '',
  )
  const isNamespace = first === undefined || first === 'default'
  const names = [
    isNamespace ? byPackage + rest.join('') : [first, ...rest].join(''),
    ...(isNamespace ? [] : [byPackage + [first, ...rest].join('')]),
  ]
  const ordered = from.startsWith('@radix-ui/react-') ? names.toReversed() : names
  return ordered.flatMap((name) => [`${library}:${plain(name)}`, plain(name), plain(name.replace(PREFIX, ''))])
}

function identifyAs({ name, component: given }: Pick<Tag, 'name' | 'component'>, depth = 0): Identity {
  const settled = settle(given)
  const component = is('either', settled) ? settled.no : is('symbol', given) ? given : settled
  const written = [plain(name.replace(/\.Root$/, '')), plain(name.replace(PREFIX, ''))]
  if (typeof component === 'string') return { names: [component], native: true }
  if (is('function', component)) return { names: written, native: false, own: component }
  const inner = depth < 4 ? wrappedBy(component) : undefined
  if (inner !== undefined) return identifyAs({ name, component: withInjected(inner, component) }, depth + 1)
  const styled = chainOf(component).steps.find((step) => NATIVE.includes(step.name))
  if (styled) return { names: [styled.name], native: true }
  const from = packageOf(component)
  // A form library may hand out the app's controls, as in `field.SelectField`.
  const handed = name.startsWith('field.') ? [plain(name.slice(6)), plain(name.slice(6).replace(/Field$/, ''))] : []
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
  const { names, native, own, unread } = identity
  if (native || own || unread !== undefined || names.some(isKnown)) return identity
  const bare = plain(tag.name.replace(ANY_PREFIX, ''))
  const isUsed = SIGNS_OF_USE.some((name) => tag.props.props.has(name)) && !/icon/i.test(packageOf(tag.component))
  return isUsed && isKnown(bare) ? { ...identity, names: [...names, bare] } : identity
}
