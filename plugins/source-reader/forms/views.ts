// When a field shows: under a condition on other fields, or in a view, which is a step, a tab or a dialog.

import type { FormReading } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { cached, groupBy } from '../../../lib/core/lookups.ts'
import { pathOf, symbolsIn } from '../evaluator/symbols.ts'
import { is, isScalar, type Value } from '../evaluator/values.ts'
import { type Button, buttonsIn, buttonThatSets, clickOn } from './buttons.ts'
import { conditionsOf, type FieldFinder, fieldsIn, simplify } from './conditions.ts'
import { type Draft, markUnresolved, setFact } from './draft.ts'
import { prop, textIn, textProp, wordsOf } from './props.ts'
import { ancestorsOf, findAll, findOutermost, type Guard, isWithin, type Node, rootOf } from './tree.ts'
import { DIALOG_FORMS } from './vocabulary.ts'

type View = NonNullable<FormReading['views']>[number]
type Clicks = View['open']

const NEXT = /\b(next|continue|proceed)\b|下一步/i
/** A guard on state of such a name only waits for the page. */
const PAGE_STATE = /load|pending|fetch|ready|mount|error|submit|success|sent|done|hydrat|client/i

/** `step === 2`, or a bare `isOpen`: the state, and the value that it needs. */
function stateIn(test: Value): { state: Value; expected?: Value } | undefined {
  if (!is('symbol', test)) return undefined
  if (/^===?$/.test(test.name))
    return isScalar(test.args[1]) ? { state: test.args[0], expected: test.args[1] } : undefined
  const [inner] = test.args
  if (test.name === '!' && is('symbol', inner) && inner.name === '!') return { state: inner.args[0] }
  return test.op === 'operator' ? undefined : { state: test }
}

function openerFor(test: Value, buttons: Button[]): Button | undefined {
  const found = stateIn(test)
  return found && buttonThatSets(found.state, found.expected, buttons)
}

export function stepOf({ test }: Guard): { name: string; value: string } | undefined {
  const { state, expected } = stateIn(test) ?? {}
  const name = pathOf(is('either', state) ? state.test : state).at(-1) ?? ''
  if (expected === undefined || !/step|stage|page|tab|current|active|section/i.test(name)) return undefined
  return { name, value: String(expected) }
}

/** The click that opens a dialog: on its trigger, or on the button that sets its state. */
function dialogOpener(dialog: Node, buttons: Button[]): Clicks | undefined {
  const trigger = findOutermost(dialog, ({ role }) => role === 'trigger')[0]
  const id = textProp(dialog, 'id')
  const states = [
    prop(dialog, 'open', 'visible', 'isOpen', 'show', 'opened', '$model'),
    ...dialog.guards.map(({ test }) => test).toReversed(),
  ]
  const opener =
    (trigger && (buttonsIn(trigger)[0] ?? textIn(trigger))) ??
    buttons.find((button) => id && button.get('data-bs-target', 'data-target') === `#${id}`) ??
    states.map((state) => openerFor(state, buttons)).find(Boolean)
  const text = opener?.text ?? wordsOf(prop(dialog, 'trigger'))
  return text ? [clickOn({ text })] : undefined
}

export const isDialog = (node: Node) =>
  node.role === 'dialog' ||
  (!node.appComponent && DIALOG_FORMS.includes(node.name)) ||
  /(^| )modal( |$)/.test((node.native && textProp(node, 'class', 'className')) || '')

/** The clicks that reveal a form; `undefined` if it is in a dialog that nothing in the code opens. */
export function readOpen(form: Node, buttons: Button[]): Clicks | undefined {
  const dialogs = [form, ...ancestorsOf(form)].filter(isDialog)
  const outside = buttons.filter(({ node }) => !isWithin(node, form))
  if (dialogs.length > 0) return dialogs.map((dialog) => dialogOpener(dialog, outside)).find(Boolean)
  return form.guards
    .filter((guard) => guard.holds && !stepOf(guard))
    .flatMap(({ test }) => openerFor(test, outside) ?? [])
    .map(clickOn)
}

const tabTriggersIn = cached((root: Node) => {
  const triggers = findAll(root, ({ role }) => role === 'tab-trigger')
  return groupBy(triggers, (node) => textProp(node, 'value'))
})
const tabBarsIn = cached((root: Node) => findAll(root, ({ name }) => name === 'tabs'))

/** The outermost tab, step or dialog around a node, within its form. */
function holderOf(node: Node, form: Node): Node | undefined {
  const upward = ancestorsOf(node)
  return upward
    .slice(0, upward.indexOf(form))
    .findLast((other) => other.role === 'tab' || other.role === 'step' || isDialog(other))
}

function viewOf(holder: Node, buttons: Button[]): View | undefined {
  const value = textProp(holder, 'value', 'key', 'name')
  const trigger = value === undefined ? undefined : tabTriggersIn(rootOf(holder)).get(value)?.[0]
  const caption = findAll(holder, (other) => prop(other, 'matStepLabel', 'matTabLabel'))[0]
  const label =
    wordsOf(prop(holder, 'label', 'tab', 'title', 'header')) ??
    (caption && textIn(caption).text) ??
    (trigger && (textIn(trigger).text || textProp(trigger, 'label'))) ??
    ''
  if (isDialog(holder))
    return { id: label || 'dialog', kind: 'dialog', label, open: dialogOpener(holder, buttons) ?? [] }
  if (value === undefined && label === '') return undefined
  const open = label ? [clickOn({ text: label })] : []
  return { id: value ?? label, kind: holder.role === 'step' ? 'step' : 'tab', label, open }
}

/** The tab that sets the state which a guard tests, where the tabs do not hold their content. */
function tabBehind({ test, holds }: Guard, form: Node): View | undefined {
  if (!is('symbol', test) || !(holds ? /^===?$/ : /^!==?$/).test(test.name)) return undefined
  const [state, expected] = test.args
  const bar = tabBarsIn(rootOf(form)).find((node) => prop(node, 'activeKey', '$model', 'value') === state)
  const tabs = bar ? findOutermost(bar, ({ role }) => role === 'tab' || role === 'tab-trigger') : []
  const tab = tabs.find((node, index) => (prop(node, 'value', 'key', 'name') ?? index) === expected)
  const label = tab && (wordsOf(prop(tab, 'label', 'tab', 'title')) ?? textIn(tab).text)
  return label ? { id: String(expected), kind: 'tab', label, open: [clickOn({ text: label })] } : undefined
}

function viewBehind(guard: Guard, buttons: Button[]): View | undefined {
  const step = stepOf(guard)
  const opener = guard.holds ? openerFor(guard.test, buttons) : undefined
  if (!step) return opener && { id: opener.text, kind: 'tab', label: opener.text, open: [clickOn(opener)] }
  if (/tab|section/i.test(step.name)) {
    if (!guard.holds) return undefined
    return { id: `tab-${step.value}`, kind: 'tab', label: opener?.text ?? '', open: opener ? [clickOn(opener)] : [] }
  }
  // The `else` of a numbered step is the next one.
  if (!guard.holds && !/^\d+$/.test(step.value)) return undefined
  const next = buttons.find(({ text }) => NEXT.test(text)) ?? opener
  const id = `step-${guard.holds ? step.value : Number(step.value) + 1}`
  return { id, kind: 'step', label: '', open: next ? [clickOn(next)] : [] }
}

const waitsForPage = ({ test }: Guard) =>
  [...symbolsIn(test)].some(({ op, alias, name }) => op !== 'import' && PAGE_STATE.test(alias ?? name))

/** Reads when each field shows: on other fields' values, or in a step, tab or dialog. It gives the views in page order. */
export function readVisibility(drafts: Draft[], form: Node, buttons: Button[], find: FieldFinder): View[] {
  const views = new Map<string, View>()
  const has = (guards: Guard[], { test, holds }: Guard) =>
    guards.some((other) => other.test === test && other.holds === holds)
  const guardsOf = ({ controls }: Draft) =>
    controls[0].node.guards.filter((guard) => controls.every(({ node }) => has(node.guards, guard)))
  const isCommon = cached((guard: Guard) => drafts.every((draft) => has(guardsOf(draft), guard)))
  const viewIn = cached((holder: Node) => viewOf(holder, buttons))
  const viewUnder = cached((guard: Guard) => tabBehind(guard, form) ?? viewBehind(guard, buttons))
  for (const draft of drafts) {
    const [{ node, model }] = draft.controls
    const guards = guardsOf(draft).filter((guard) => !has(form.guards, guard) && !isCommon(guard))
    const holder = holderOf(node, form)
    let view = holder && viewIn(holder)
    const lastStep = guards.findLast(stepOf)
    const conditions = guards.flatMap((guard) => {
      // `{#if name}` around a control that is bound to `name.value` only waits for its state.
      if (guard.holds && is('symbol', model) && model.of === guard.test) return []
      const found = conditionsOf(guard, find)
      const keys = fieldsIn(guard.test, find).filter((key) => key !== draft.key)
      if (keys.length > 0) setFact(draft, 'depends_on', unique([...(draft.facts.depends_on ?? []), ...keys]), node.at)
      if (found) return found.filter(({ key }) => key !== draft.key)
      if (keys.length === 0 && !guard.holds && guard !== lastStep && stepOf(guard)) return []
      const behind = keys.length === 0 ? viewUnder(guard) : undefined
      view ??= behind
      if (keys.length > 0 || !(behind || waitsForPage(guard)))
        markUnresolved(draft, 'visible_if', 'it shows only under a condition that could not be read', node.at)
      return []
    })
    if (conditions.length > 0 && !draft.unresolved.has('visible_if'))
      setFact(draft, 'visible_if', simplify(conditions), node.at)
    // The first step is where the page starts.
    if (view && !views.has(view.id))
      views.set(view.id, view.kind === 'step' && views.size === 0 ? { ...view, open: [] } : view)
    draft.facts.view = view?.id
  }
  return [...views.values()]
}
