import { uniqueBy } from '../../../lib/core/lists.ts'
import { cached, groupBy } from '../../../lib/core/lookups.ts'
import { buttonsIn } from './buttons.ts'
import type { Control } from './controls.ts'
import { textIn, textProp } from './props.ts'
import { ancestorsOf, contains, findOutermost, isWithin, type Node } from './tree.ts'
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

const holdsMain = cached((node: Node) => contains(node, ({ tag }) => tag === 'main'))
const isAside = (node: Node) => ancestorsOf(node).some((other) => other.role === 'aside' && !holdsMain(other))

/** The innermost form element, since a provider such as `<Formik>` may hold several. */
export const formAround = (node: Node) =>
  ancestorsOf(node).find((other) => other.role === 'form' && !other.appComponent)

function commonAncestor(nodes: Node[]): Node {
  const [first] = nodes as [Node]
  return ancestorsOf(first).find((outer) => nodes.every((node) => isWithin(node, outer))) ?? first
}

const holdsButton = cached((node: Node) => buttonsIn(node).some(({ text }) => text))

/** Controls in no form element are a form if one can type in one and press a button, or type in several. */
function looseForms(controls: Control[]): Omit<Form, 'name'>[] {
  const picksRow = ({ node, type }: Control) =>
    (node.repeats.length > 0 || type === 'boolean') && ancestorsOf(node).some(({ name }) => /table/.test(name))
  const usable = controls.filter((control) => !isSearch(control) && !isAside(control.node) && !picksRow(control))
  const byDialog = groupBy(usable, ({ node }) => ancestorsOf(node).find(isDialog))
  return [...byDialog.values()].flatMap((held) => {
    const inner = commonAncestor(held.map(({ node }) => node))
    const node = [inner, ...ancestorsOf(inner).slice(0, 4)].find(holdsButton)
    const typed = held.filter(
      ({ type }) => type !== undefined && !['boolean', 'enum', 'multi-enum', 'date'].includes(type),
    )
    const isForm = node ? typed.length > 0 || held.length > 3 : typed.length > 1
    return isForm ? [{ node: node ?? inner, controls: held }] : []
  })
}

const isHeading = (node: Node) => node.role === 'heading' && textIn(node).isWhole && textIn(node).text !== ''
const isMainHeading = (node: Node) => isHeading(node) && !isAside(node)

/** For each node within a scope, the scope's last heading before it. */
const headingsBefore = cached((scope: Node) => {
  const before = new Map<Node, Node | undefined>()
  let last: Node | undefined
  function visit(node: Node): void {
    before.set(node, last)
    if (isMainHeading(node)) last = node
    else node.children.forEach(visit)
  }
  scope.children.forEach(visit)
  return before
})

/** The heading with which a form starts or, failing that, the last one before it. */
export function headingOf(form: Node): string | undefined {
  const [first] = findOutermost(form, (node) => isMainHeading(node) || node.control)
  const leading = first && isHeading(first) ? first : undefined
  for (const scope of [form, ...ancestorsOf(form)]) {
    const heading = scope === form ? leading : headingsBefore(scope).get(form)
    if (heading) return textIn(heading).text
    if (isDialog(scope)) return textProp(scope, 'title', 'header')
  }
  return undefined
}

function importanceOf({ node, controls }: Omit<Form, 'name'>): number {
  const isMinor = controls.every(isSearch) || isAside(node) || textProp(node, 'role') === 'search'
  if (isMinor) return controls.length * 0.01
  return node.role === 'form' ? controls.length : controls.length * 0.35
}

/** A page's forms, the one that it is most likely about first. */
export function findForms(controls: Control[]): Form[] {
  const byNode = groupBy(controls, ({ node }) => formAround(node))
  const proper = [...byNode].flatMap(([node, held]) => (node ? [{ node, controls: held }] : []))
  // A wizard may have a form element for each step.
  const isStep = ({ node }: { node: Node }) =>
    node.guards.some((guard) => guard.holds && /step|stage/i.test(stepOf(guard)?.name ?? '')) ||
    ancestorsOf(node).some(({ role }) => role === 'step')
  const steps = proper.filter(isStep)
  const wizard =
    steps.length > 1
      ? [{ node: commonAncestor(steps.map(({ node }) => node)), controls: steps.flatMap((form) => form.controls) }]
      : steps
  const all = [...wizard, ...proper.filter((form) => !isStep(form)), ...looseForms(byNode.get(undefined) ?? [])]
  const isPageWide = (form: Omit<Form, 'name'>) => isAside(form.node) && form.controls.length <= 1
  // A component that the page uses twice is one form.
  return uniqueBy(all, ({ node: { at }, controls: held }) => `${at.source.file}:${at.offset}:${held.length}`)
    .filter((form) => !isPageWide(form))
    .sort((a, b) => importanceOf(b) - importanceOf(a))
    .map((form, index) => ({
      ...form,
      name: headingOf(form.node) ?? textProp(form.node, 'id', 'name') ?? `form ${index + 1}`,
    }))
}
