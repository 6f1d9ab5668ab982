import type { App } from '../app/app.ts'
import { importsOf } from '../app/imports.ts'
import { chainOf, symbolsIn } from '../evaluator/symbols.ts'
import { is, type Position, type Value } from '../evaluator/values.ts'
import { identify } from './identity.ts'
import { textProp } from './props.ts'
import { ancestorsOf, closest, contains, containsControl, findAll, isWithin, type Node } from './tree.ts'
import { CONTROLS, NO_INPUT } from './vocabulary.ts'

/** Something that may hold fields or rules, and that the reader could not see into. */
export interface Gap {
  text: string
  at?: Position
}

const FORM_WORDS = /(?<![a-z])(form|input|select|textarea|field)|[a-z](Form|Input|Select|Field)/

function holdsControl(content: Value): boolean {
  if (Array.isArray(content)) return content.some(holdsControl)
  if (is('either', content)) return holdsControl([content.yes, content.no])
  if (is('object', content))
    return [...content.members.values()].some((part) => is('tag', part()) && holdsControl(part()))
  if (!is('tag', content)) return false
  const { names, appComponent } = identify(content)
  return (
    (!appComponent && names.some((name) => CONTROLS.has(name))) ||
    holdsControl(content.props.members.get('children')?.())
  )
}

/** What stands where text would, and may be markup. */
function gapInText(text: Value): string | undefined {
  const { root, steps } = chainOf(text)
  const last = steps.at(-1)
  if (last?.args && /^(render|get\w*Field)|Fields?$|Form$/.test(last.name))
    return `${last.name}() makes markup that the parser cannot see`
  const isGathered = root === text && root?.op === 'state' && root.name === '' && Array.isArray(root.of)
  const hasControls = [...symbolsIn(text)].some(({ of, args }) => holdsControl([of, args]))
  return isGathered || hasControls ? 'A part of the form is put together at run time' : undefined
}

function gapAt(node: Node, isInForm: boolean, app: App): string | undefined {
  const { tag, unread, text } = node
  if (tag === '#gap') return `${textProp(node, 'name')} makes markup that the parser cannot see`
  if (unread !== undefined && node.role === undefined && node.control === undefined) {
    const code = app.read(unread)
    const mayHoldFields = code === undefined ? isInForm || FORM_WORDS.test(tag) : FORM_WORDS.test(code)
    if (!mayHoldFields || /\.svg|icon/i.test(unread)) return undefined
    return `<${tag}> comes from ${unread}, which could not be read`
  }
  if (node.appComponent && holdsControl(node.props.members.get('children')?.()) && !containsControl(node))
    return `<${tag}> is given controls, and the parser did not find where it shows them`
  if (node.native || node.appComponent) return tag === '#text' && isInForm ? gapInText(text) : undefined
  if (!isUnknown(node, isInForm)) return undefined
  return node.role === 'form'
    ? `<${tag}> shows fields that the parser cannot see`
    : `<${tag}> is a component that the reader does not know`
}

/** Whether a library's component shows nothing that the reader knows, and yet looks as if it took input. */
function isUnknown(node: Node, isInForm: boolean): boolean {
  if (node.control || (node.role ?? 'form') !== 'form') return false
  if (ancestorsOf(node).some(({ control, role }) => control ?? role === 'binder')) return false
  if (contains(node, (inner) => inner.control ?? inner.role === 'button')) return false
  const isNamed =
    textProp(node, 'name') !== undefined &&
    node.children.every(({ tag }) => tag === '#text') &&
    !NO_INPUT.test(node.name)
  const looksLikeField = isNamed || /(input|picker|select|editor|field)$/.test(node.name)
  return /(form|formkit|fields|formschema)$/.test(node.name) || (isInForm && looksLikeField)
}

const FORM_TAG = /<((\w+-)?form|([A-Z]\w*)?Form|Formik)[\s>]/

/** A form in the page's file or in one that it imports, which the page shows in a way that was not followed. */
export function findUnreached(root: Node, entry: string, app: App): Gap[] {
  const reached = new Set(
    findAll(root, ({ role, name }) => role === 'form' || name.endsWith('form')).map(({ at }) => at.source.file),
  )
  return [entry, ...importsOf(entry, app)]
    .filter((file) => !reached.has(file) && /\.([jt]sx?|vue|svelte)$/.test(file) && FORM_TAG.test(app.read(file) ?? ''))
    .map((file) => ({ text: `${file} has a form, and the parser did not find how the page shows it` }))
}

/** The gaps within the form or, where none was found, anywhere on the page. */
export function findGaps(root: Node, form: Node | undefined, claimed: Set<Node>, app: App): Gap[] {
  return findAll(root).flatMap((node) => {
    const isInForm = form ? isWithin(node, form) : closest(node, 'form') !== undefined
    const text = (form && !isInForm) || claimed.has(node) ? undefined : gapAt(node, isInForm, app)
    return text ? [{ text, at: node.at }] : []
  })
}
