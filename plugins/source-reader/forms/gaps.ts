import type { Route } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { cached } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { importedBy, importsOf } from '../app/imports.ts'
import { statementsUsedBy } from '../app/uses.ts'
import { chainOf, symbolsIn, textOf } from '../evaluator/symbols.ts'
import { is, type Position, type Value } from '../evaluator/values.ts'
import { type Control, findControls } from './controls.ts'
import { identify } from './identity.ts'
import { prop, textProp } from './props.ts'
import { mayBecomeControl, mayBeFilled } from './scripted.ts'
import { ancestorsOf, closest, contains, containsControl, findAll, type Node } from './tree.ts'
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

const TEXT_TAGS = /^(a|b|em|i|small|span|strong|title)$/

const holdsWords = cached((node: Node) => node.children.some(({ text }) => textOf(text)?.trim()))

/** Whether a node is a part of some words, where no field would stand. A label's words may be for it. */
function isInText(node: Node): boolean {
  const { parent } = node
  if (!parent || ['form', 'fieldset', 'label'].includes(parent.tag)) return false
  const isInCaption = ancestorsOf(node).some(({ role }) => role === 'button' || role === 'option' || role === 'heading')
  return isInCaption || TEXT_TAGS.test(parent.tag) || holdsWords(parent)
}

function scriptedGapAt(node: Node, app: App): string | undefined {
  const isReadOnly = node.control === 'text' && prop(node, 'readonly') === true && prop(node, 'disabled') !== true
  if (node.appComponent || !(isReadOnly ? mayBeFilled(node, app) : mayBecomeControl(node))) return undefined
  const name = textProp(node, 'name', 'id', 'label', 'placeholder')
  const subject = name ? `<${node.tag}> "${name}"` : `<${node.tag}>`
  return isReadOnly ? `${subject} is read-only, and a script may fill it` : `A script may make a control for ${subject}`
}

function gapAt(node: Node, isInForm: boolean, app: App): string | undefined {
  const { tag, unread, text } = node
  if (tag === '#gap' || (tag === '#markup' && isInForm && !isInText(node)))
    return `${textProp(node, 'name')} makes markup that the parser cannot see`
  if (tag === '#markup') return undefined
  const scripted = isInForm ? scriptedGapAt(node, app) : undefined
  if (scripted) return scripted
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
  const reportsChanges = prop(node, 'onChange', 'onValueChange') !== undefined && !NO_INPUT.test(node.name)
  const looksLikeField = isNamed || reportsChanges || /(input|picker|select|editor|field)$/.test(node.name)
  return /(form|formkit|fields|formschema)$/.test(node.name) || (isInForm && looksLikeField)
}

const FORM_TAG = /<((\w+-)?form|([A-Z]\w*)?Form|Formik)[\s>]/

/** The code of a page's component, and the files that it imports. */
function codeOfPage({ entry, component }: Route, app: App): { code: string; imports: string[] } {
  const source = app.source(entry)
  if (!component || !source) return { code: app.read(entry) ?? '', imports: importsOf(entry, app) }
  const used = statementsUsedBy(component, source.body)
  const code = used.map(({ start, end }) => source.text.slice(start ?? 0, end ?? 0)).join('\n')
  return { code, imports: unique(importedBy(used, entry, app)) }
}

/** A form in the page's code or in a file that it imports, which the page shows in a way that was not followed. */
export function findUnreached(root: Node, route: Route, app: App): Gap[] {
  const reached = new Set(
    findAll(root, ({ role, name }) => role === 'form' || name.endsWith('form')).map(({ at }) => at.source.file),
  )
  const { code, imports } = codeOfPage(route, app)
  return [route.entry, ...imports]
    .filter((file) => !reached.has(file) && /\.([jt]sx?|vue|svelte)$/.test(file))
    .filter((file) => FORM_TAG.test(file === route.entry ? code : (app.read(file) ?? '')))
    .map((file) => ({ text: `${file} has a form, and the parser did not find how the page shows it` }))
}

/** In a template's form with no controls, a value that stands among no words may be the fields. */
function standsForFields(node: Node): boolean {
  const { parent, tag, text, at } = node
  if (tag !== '#text' || at.source.flavor !== 'html' || !is('symbol', text) || !parent) return false
  const form = closest(node, 'form')
  return form !== undefined && ['form', 'fieldset'].includes(parent.tag) && !holdsWords(parent) && hasNoFields(form)
}

const hasNoFields = cached(
  (form: Node) => findControls(form).length === 0 && !contains(form, ({ tag }) => tag === '#gap'),
)

/** A gap, and the node that it is at. */
export type PlacedGap = Gap & { node: Node }

/** The gaps within the form or, where none is given, anywhere on the page. `controls` are those that were found. */
export function findGaps(root: Node, form: Node | undefined, controls: Control[], app: App): PlacedGap[] {
  // A control's node may be a copy, which shares its list of children.
  const claimed = new Set(controls.map(({ node }) => node.children))
  const isClaimed = ({ children }: Node) => claimed.has(children)
  const nodes = form && controls.length === 0 ? [form, ...findAll(form)] : findAll(form ?? root)
  return nodes.flatMap((node) => {
    // A control's own parts, such as the read-only input within a date picker, are read with it.
    if (isClaimed(node) || ((node.control ?? node.native) && node.tag !== '#text' && ancestorsOf(node).some(isClaimed)))
      return []
    if (standsForFields(node)) return [{ text: 'The server may put fields into this form', at: node.at, node }]
    const text = gapAt(node, form ? node !== form : closest(node, 'form') !== undefined, app)
    return text ? [{ text, at: node.at, node }] : []
  })
}
