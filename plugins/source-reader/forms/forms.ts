import { unique, uniqueBy } from '../../../lib/core/lists.ts'
import { cached, groupBy } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { buttonsIn } from './buttons.ts'
import { type Control, findControls } from './controls.ts'
import { headingOf, isAside, nameForms } from './form-names.ts'
import { findGaps, type PlacedGap } from './gaps.ts'
import { textProp } from './props.ts'
import { ancestorsOf, findAll, isWithin, type Node } from './tree.ts'
import { isDialog, stepOf } from './views.ts'

/** One of a page's forms. */
export interface Form {
  /** The element that holds all of it. */
  node: Node
  controls: Control[]
  /** How many places in it may hold fields that could not be read. */
  gaps: number
  name: string
}

type Unnamed = Omit<Form, 'name'>

const SEARCH = /search|filter|query|keyword|^q$|搜索|查询/i

function isSearch({ node }: Control): boolean {
  return ['type', 'name', 'placeholder', 'id', 'aria-label'].some((name) => SEARCH.test(textProp(node, name) ?? ''))
}

/** The innermost form element, since a provider such as `<Formik>` may hold several. */
export const formAround = (node: Node) =>
  ancestorsOf(node).find((other) => other.role === 'form' && !other.appComponent)

function commonAncestor(nodes: Node[]): Node {
  const [first] = nodes as [Node]
  return ancestorsOf(first).find((outer) => nodes.every((node) => isWithin(node, outer))) ?? first
}

const holdsButton = cached((node: Node) => buttonsIn(node).some(({ text }) => text))

const isTyped = ({ type }: Control) => type !== undefined && !['boolean', 'enum', 'multi-enum', 'date'].includes(type)

/** The element around some controls and their button, if they have one. */
function holderOf(controls: Control[]): Node {
  const inner = commonAncestor(controls.map(({ node }) => node))
  return [inner, ...ancestorsOf(inner).slice(0, 4)].find(holdsButton) ?? inner
}

const isHiddenByClass = (node: Node) => /(^| )(hidden|d-none)( |$)/.test(textProp(node, 'class', 'className') ?? '')

/**
 * Leaves out what only shares the page with some text boxes and their button, as a theme picker does: the controls of
 * a component that is given nothing, and that lies apart from them or is hidden.
 */
function withoutUnrelated(controls: Control[]): Control[] {
  const typed = controls.filter(isTyped)
  if (typed.length === 0) return controls
  const holder = holderOf(typed)
  const aroundTyped = new Set(typed.flatMap(({ node }) => ancestorsOf(node)))
  return controls.filter(({ node }) => {
    const own = ancestorsOf(node).filter((outer) => !aroundTyped.has(outer))
    const component = own.findLast(({ appComponent }) => appComponent)
    const isSelfContained = component?.props.rest.length === 0 && [...component.props.members.keys()].every(isStyling)
    return !isSelfContained || (!(holdsButton(holder) && !isWithin(node, holder)) && !own.some(isHiddenByClass))
  })
}

const isStyling = (name: string) => ['class', 'className', 'style'].includes(name)

/** Whether a control needs no button: an upload, or a text box that acts on a key. */
const actsAlone = (control: Control) =>
  control.type === 'file' ||
  (isTyped(control) && [...control.node.props.members.keys()].some((name) => /^onKey/.test(name)))

/** Controls in no form element are a form if one can type in one and press a button, or save them, or they are many. */
function looseForms(controls: Control[]): Unnamed[] {
  const picksRow = ({ node, type }: Control) =>
    (node.repeats.length > 0 || type === 'boolean') && ancestorsOf(node).some(({ name }) => /table/.test(name))
  const usable = controls.filter((control) => !isSearch(control) && !isAside(control.node) && !picksRow(control))
  const byDialog = groupBy(usable, ({ node }) => ancestorsOf(node).find(isDialog))
  return [...byDialog.values()].map(withoutUnrelated).flatMap((held) => {
    const node = holderOf(held)
    const isSaved =
      held.some(({ type }) => type) && buttonsIn(node).some(({ text }) => /^(save|submit|保存|提交)/i.test(text))
    const enoughTyped = held.filter(isTyped).length > (holdsButton(node) ? 0 : 1)
    return enoughTyped || isSaved || held.length > 3 || held.some(actsAlone) ? [{ node, controls: held, gaps: 0 }] : []
  })
}

/** Whether a form is only a search box, or a part of what the page has around its content. */
export const isMinor = ({ node, controls }: Unnamed) =>
  (controls.length > 0 && controls.every(isSearch)) ||
  isAside(node) ||
  /search/i.test(textProp(node, 'role') ?? (controls.length > 0 ? '' : (textProp(node, 'id', 'class') ?? '')))

/** How many fields a form is taken to have if none of them could be read. */
const UNREAD_FIELDS = 3

function importanceOf(form: Unnamed): number {
  const { node, controls, gaps } = form
  const size = controls.length > 0 ? controls.length + gaps : Math.max(gaps, UNREAD_FIELDS)
  if (isMinor(form)) return size * 0.01
  return node.role === 'form' || controls.length === 0 ? size : size * 0.35
}

/** Whether a gap is a whole form, as `{{ quick_form(form) }}` and an unknown `<SchemaForm />` are. */
const makesForm = ({ tag, name, native }: Node, text: string) =>
  tag === '#gap' ? /form\w{0,40}\(|\bcrispy\b|\bform_(with|for)\b/i.test(text) : !native && name.endsWith('form')

/** The form elements of a page, and the gaps that stand for one. A control may name its form from outside. */
function properForms(root: Node, controls: Control[], gaps: PlacedGap[]): { forms: Unnamed[]; loose: Control[] } {
  const byId = groupBy(
    findAll(root, ({ tag }) => tag === 'form'),
    (node) => textProp(node, 'id'),
  )
  const named = (id: string | undefined) => (id === undefined ? undefined : byId.get(id)?.[0])
  const controlsOf = groupBy(controls, ({ node }) => named(textProp(node, 'form')) ?? formAround(node))
  const gapsOf = groupBy(gaps, ({ node, text }) => formAround(node) ?? (makesForm(node, text) ? node : undefined))
  const forms = unique([...controlsOf.keys(), ...gapsOf.keys()]).flatMap((node) =>
    node ? [{ node, controls: controlsOf.get(node) ?? [], gaps: gapsOf.get(node)?.length ?? 0 }] : [],
  )
  return { forms, loose: controlsOf.get(undefined) ?? [] }
}

/** A page's forms, the one that it is most likely about first. One whose fields are all unread is among them. */
export function findForms(root: Node, app: App): Form[] {
  const controls = findControls(root)
  // An unknown component that is bound, and in no form, may be a whole form.
  const sure = controls.filter(({ node, type }) => type ?? formAround(node))
  const { forms: proper, loose } = properForms(root, controls, findGaps(root, undefined, sure, app))
  // A wizard may have a form element for each step.
  const isStep = ({ node }: { node: Node }) =>
    node.guards.some((guard) => guard.holds && /step|stage/i.test(stepOf(guard)?.name ?? '')) ||
    ancestorsOf(node).some(({ role }) => role === 'step')
  const steps = proper.filter(isStep)
  const wizard =
    steps.length > 1
      ? [
          {
            node: commonAncestor(steps.map(({ node }) => node)),
            controls: steps.flatMap((form) => form.controls),
            gaps: 0,
          },
        ]
      : steps
  const all = [...wizard, ...proper.filter((form) => !isStep(form)), ...looseForms(loose)]
  const isPageWide = (form: Unnamed) => isAside(form.node) && form.controls.length <= 1
  // A component that the page uses twice is one form.
  const forms = uniqueBy(all, ({ node: { at }, controls: held }) => `${at.source.file}:${at.offset}:${held.length}`)
    .filter((form) => !isPageWide(form))
    .sort((a, b) => importanceOf(b) - importanceOf(a))
  const names = nameForms(
    forms.map(({ node }) => node),
    buttonsIn(root),
  )
  return forms.map((form, index) => ({ ...form, name: names[index] ?? '' }))
}

/** The form that the developer named. A stored answer may know it by its heading, its id or its number. */
export function chooseForm(forms: Form[], choice: string | undefined): Form | undefined {
  if (choice === undefined) return forms[0]
  const isKnownAs = ({ node }: Form, index: number) =>
    [headingOf(node), textProp(node, 'id', 'name'), `form ${index + 1}`].includes(choice)
  return forms.find(({ name }) => name === choice) ?? forms.find(isKnownAs) ?? forms[0]
}
