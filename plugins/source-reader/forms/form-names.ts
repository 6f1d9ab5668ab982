// What a page calls each of its forms.

import { cached, indexBy } from '../../../lib/core/lookups.ts'
import { type Button, submitButton } from './buttons.ts'
import { textIn, textProp } from './props.ts'
import { ancestorsOf, contains, findAll, findOutermost, type Node } from './tree.ts'
import { isDialog } from './views.ts'

const holdsMain = cached((node: Node) => contains(node, ({ tag }) => tag === 'main'))
const isNavigation = (node: Node) =>
  node.role === 'aside' ||
  (node.native && (textProp(node, 'role') === 'navigation' || /(^| )navbar( |$)/.test(textProp(node, 'class') ?? '')))
export const isAside = (node: Node) => ancestorsOf(node).some((other) => isNavigation(other) && !holdsMain(other))

const isHeading = (node: Node) => node.role === 'heading' && textIn(node).isWhole && textIn(node).text !== ''
const isMainHeading = (node: Node) => isHeading(node) && !isAside(node)

/** For each node within a scope, the scope's last heading before it. */
const headingsBefore = cached((scope: Node) => {
  const before = new Map<Node, Node | undefined>()
  let last: Node | undefined
  function visit(node: Node): void {
    before.set(node, last)
    const outer = last
    if (isMainHeading(node)) last = node
    else node.children.forEach(visit)
    // A heading within a form or a dialog is not for what comes after it.
    if (node.role === 'form' || isDialog(node)) last = outer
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

/** The legend of a fieldset that holds all of a form's controls. */
function legendOf(form: Node): string | undefined {
  const [fieldset, other] = findOutermost(form, ({ tag, control }) => tag === 'fieldset' || control).filter(
    (node) => !['hidden', 'submit'].includes(textProp(node, 'type') ?? ''),
  )
  const [legend] = fieldset && !other ? findAll(fieldset, ({ tag }) => tag === 'legend') : []
  return legend && textIn(legend).text
}

/** What a form may be called, best first. */
const wordsFor = (form: Node, buttons: Button[]) =>
  [
    headingOf(form),
    textProp(form, 'aria-label'),
    legendOf(form),
    submitButton(form, buttons)?.text,
    textProp(form, 'id', 'name'),
  ].filter((words): words is string => Boolean(words))

/** A name for each form that no other has. Forms that the page does not tell apart get numbers. */
export function nameForms(forms: Node[], buttons: Button[]): string[] {
  const candidates = forms.map((form) => wordsFor(form, buttons))
  const sharing = indexBy(candidates, (words) => words)
  const taken = new Set<string>()
  return candidates.map((words, index) => {
    const own = words.find((name) => sharing.get(name)?.length === 1 && !taken.has(name))
    let name = own ?? `${words[0] ?? 'form'} ${index + 1}`
    while (taken.has(name)) name = `${name} ${index + 1}`
    taken.add(name)
    return name
  })
}
