import { uniqueBy } from '../../lib/core/lists.ts'
import { buttonsIn } from './buttons.ts'
import type { Control } from './controls.ts'
import { textIn, textProp } from './props.ts'
import { ancestorsOf, findAll, type Node } from './tree.ts'
import { isDialog, stepOf } from './views.ts'

/** One of a page's forms. */
export interface Form {
  /** The element that holds all of it. */
  node: Node
  controls: Control[]
  name: string
}

const SEARCH = /search|filter|query|keyword|^q$|搜索|查询/i

function isSearch({ node }: Control): boolean {
  return ['type', 'name', 'placeholder', 'id', 'aria-label'].some((name) => SEARCH.test(textProp(node, name) ?? ''))
}

const isAside = (node: Node) =>
  ancestorsOf(node).some((other) => other.role === 'aside' && !findAll(other, ({ tag }) => tag === 'main').length)

/** The innermost form element, since a provider such as `<Formik>` may hold several. */
export const formAround = (node: Node) => ancestorsOf(node).find((other) => other.role === 'form' && !other.own)

function commonAncestor(nodes: Node[]): Node {
  const [first] = nodes as [Node]
  return ancestorsOf(first).find((outer) => nodes.every((node) => ancestorsOf(node).includes(outer))) ?? first
}

/** Controls in no form element are a form if one can type in one and press a button, or type in several. */
function looseForms(controls: Control[]): Omit<Form, 'name'>[] {
  const picksRow = ({ node, type }: Control) =>
    (node.repeats.length > 0 || type === 'boolean') && ancestorsOf(node).some(({ name }) => /table/.test(name))
  const usable = controls.filter((control) => !isSearch(control) && !isAside(control.node) && !picksRow(control))
  const byDialog = new Map<Node | undefined, Control[]>()
  for (const control of usable) {
    const dialog = ancestorsOf(control.node).find(isDialog)
    byDialog.set(dialog, [...(byDialog.get(dialog) ?? []), control])
  }
  return [...byDialog.values()].flatMap((own) => {
    const inner = commonAncestor(own.map(({ node }) => node))
    const node = [inner, ...ancestorsOf(inner).slice(0, 4)].find((outer) => buttonsIn(outer).some(({ text }) => text))
    const typed = own.filter(
      ({ type }) => type !== undefined && !['boolean', 'enum', 'multi-enum', 'date'].includes(type),
    )
    const isForm = node ? typed.length > 0 || own.length > 3 : typed.length > 1
    return isForm ? [{ node: node ?? inner, controls: own }] : []
  })
}

/** The last heading before a form or, failing that, the first in it. */
export function headingOf(form: Node): string | undefined {
  const isHeading = (node: Node) => node.role === 'heading' && textIn(node).isWhole && textIn(node).text !== ''
  for (const scope of [form, ...ancestorsOf(form)]) {
    const marks = findAll(
      scope,
      (node) => node === form || (isHeading(node) && !isAside(node)) || (scope === form && node.control),
      true,
    )
    const heading =
      scope === form ? marks.slice(0, 1).find(isHeading) : marks.slice(0, Math.max(0, marks.indexOf(form))).at(-1)
    const title = heading ? textIn(heading).text : isDialog(scope) ? textProp(scope, 'title', 'header') : undefined
    if (title || isDialog(scope)) return title
  }
  return undefined
}

/** A page's forms, the one that it is most likely about first. */
export function findForms(controls: Control[]): Form[] {
  const byNode = new Map<Node | undefined, Control[]>()
  for (const control of controls)
    byNode.set(formAround(control.node), [...(byNode.get(formAround(control.node)) ?? []), control])
  const proper = [...byNode].flatMap(([node, own]) => (node ? [{ node, controls: own }] : []))
  // A wizard may have a form element for each step.
  const steps = proper.filter(
    ({ node }) =>
      node.guards.some((guard) => guard.holds && /step|stage/i.test(stepOf(guard)?.name ?? '')) ||
      ancestorsOf(node).some(({ role }) => role === 'step'),
  )
  const wizard =
    steps.length > 1
      ? [{ node: commonAncestor(steps.map(({ node }) => node)), controls: steps.flatMap((form) => form.controls) }]
      : steps
  const all = [...wizard, ...proper.filter((form) => !steps.includes(form)), ...looseForms(byNode.get(undefined) ?? [])]
  const weight = ({ node, controls: own }: Omit<Form, 'name'>) => {
    const isMinor = own.every(isSearch) || isAside(node) || textProp(node, 'role') === 'search'
    return own.length * (isMinor ? 0.01 : node.role === 'form' ? 1 : 0.35)
  }
  const isPageWide = (form: Omit<Form, 'name'>) => isAside(form.node) && form.controls.length <= 1
  // A component that the page uses twice is one form.
  return uniqueBy(all, ({ node: { at }, controls: own }) => `${at.source.file}:${at.offset}:${own.length}`)
    .filter((form) => !isPageWide(form))
    .sort((a, b) => weight(b) - weight(a))
    .map((form, at) => ({
      ...form,
      name: headingOf(form.node) ?? textProp(form.node, 'id', 'name') ?? `form ${at + 1}`,
    }))
}
