import type { FormSearch } from '../../../hooks/page.ts'
import type { Evidence, FormReading, Route } from '../../../hooks/page-schema.ts'
import { unique, uniqueBy } from '../../../lib/core/lists.ts'
import { cached, groupBy } from '../../../lib/core/lookups.ts'
import { positionsIn } from '../../../lib/core/text/text.ts'
import { type App, withParsers } from '../app/app.ts'
import { importsOf } from '../app/imports.ts'
import { parentTemplate } from '../app/templates.ts'
import { moduleOf, scopeOf } from '../evaluator/modules.ts'
import { createEvaluation, type Evaluation, lookUp, withinLimits } from '../evaluator/scope.ts'
import { is, member, objectOf, type Position, unknown } from '../evaluator/values.ts'
import { readValidators } from './angular-forms.ts'
import { type Button, buttonsIn, submitButton, successIn } from './buttons.ts'
import { createFieldFinder, fieldsIn } from './conditions.ts'
import { type Draft, setFact } from './draft.ts'
import { readFields, readGroups } from './fields.ts'
import { headingOf } from './form-names.ts'
import { readFormState } from './form-state.ts'
import { chooseForm, type Form, findForms, formAround, isMinor } from './forms.ts'
import { findGaps, findUnreached, type Gap } from './gaps.ts'
import { effectsOfSubmit, readDisabledSubmit, readDraftBoxes, readHandChecks } from './handlers.ts'
import { locatorsOf } from './locators.ts'
import { prop, textProp } from './props.ts'
import { readRules } from './rules.ts'
import { ancestorsOf, buildTree, isWithin, type Node } from './tree.ts'
import { isDialog, readOpen, readVisibility } from './views.ts'

const positionsOf = cached(({ text }: Position['source']) => positionsIn(text))

function evidenceAt({ source, offset }: Position): Evidence {
  const { file, text } = source
  const { line, column } = positionsOf(source)(offset)
  const start = offset - (column > 120 ? 0 : column - 1)
  return { file, line, quote: (text.slice(start, start + 200).split('\n')[0] ?? '').trim() }
}

const withEvidence = ({ text, at }: Gap) => ({ text, ...(at && { evidence: evidenceAt(at) }) })

function fieldOf(draft: Draft): FormReading['fields'][number] {
  const required = draft.facts.required ?? (draft.unresolved.has('required') ? undefined : false)
  const evidence = Object.fromEntries(Object.entries(draft.places).map(([fact, at]) => [fact, evidenceAt(at)]))
  return { key: draft.key, ...draft.facts, required, locators: locatorsOf(draft), evidence }
}

/** The form element around a field, and the providers around that. */
const formElementsOf = ({ controls: [{ node }] }: Draft, form: Form) =>
  unique([form.node, ...ancestorsOf(node)]).filter(
    (outer) => outer === form.node || outer.role === 'form' || is('symbol', outer.component),
  )

/** Reads the rules of the fields in one form element, of which a wizard has several. */
function readAllRules(
  drafts: [Draft, ...Draft[]],
  form: Form,
  route: Route,
  submit: Button | undefined,
  evaluation: Evaluation,
) {
  const holders = formElementsOf(drafts[0], form)
  const effects = effectsOfSubmit(holders, submit, route, evaluation)
  const files = [form.node.at.source.file, route.entry, ...(route.related ?? [])]
  const elements = holders.filter(({ role }) => role === 'form')
  for (const draft of drafts) readRules(draft, elements)
  const whole = readFormState(drafts, holders, effects, files, evaluation)
  const unread = readValidators(drafts).map((at) => ({ text: undefined, at }))
  return { effects, whole: [...whole, ...unread] }
}

function readForm(form: Form, root: Node, route: Route, evaluation: Evaluation): FormReading {
  const { drafts, origins, gaps } = readFields(form)
  const buttons = buttonsIn(root)
  const submit = submitButton(form.node, buttons)
  const find = createFieldFinder(drafts)
  for (const [index, draft] of drafts.entries()) {
    const [{ node }] = draft.controls
    const keys = fieldsIn([origins[index], prop(node, 'disabled')], find).filter((key) => key !== draft.key)
    if (keys.length > 0) setFact(draft, 'depends_on', keys, node.at)
  }
  const byElement = groupBy(drafts, ({ controls: [{ node }] }) => formAround(node))
  const parts = [...byElement.values()].map((part) => readAllRules(part, form, route, submit, evaluation))
  const effects = parts.flatMap((part) => part.effects)
  const whole = parts.flatMap((part) => part.whole)
  readHandChecks(drafts, effects, find)
  readDisabledSubmit(drafts, submit, find)
  const otherButtons = buttons.filter((button) => button !== submit && isWithin(button.node, form.node))
  readDraftBoxes(drafts, otherButtons, effects)
  const views = readVisibility(drafts, form.node, buttons, find)
  const open = readOpen(form.node, buttons)
  const closed = { text: 'The form is in a dialog, and the click that opens it was not found', at: form.node.at }
  const unresolved = [
    ...[...gaps, ...findGaps(root, form.node, form.controls, evaluation.app)].map(withEvidence),
    ...whole
      .filter(({ text }) => !text)
      .map(({ at }) => withEvidence({ text: 'A function checks the form as a whole', at })),
    ...(open ? [] : [{ fact: 'open', ...withEvidence(closed) }]),
    ...drafts.flatMap(({ key, unresolved }) =>
      [...unresolved].map(([fact, gap]) => ({ key, fact, ...withEvidence(gap) })),
    ),
  ]
  const rules = [
    ...drafts.flatMap(({ key, rules: texts }) => texts.map((rule) => ({ key, ...withEvidence(rule) }))),
    ...whole.flatMap(({ text, at }) => (text ? [withEvidence({ text, at })] : [])),
  ]
  const dialogLabels = ancestorsOf(form.node).map((node) => textProp(node, 'okText'))
  return {
    title: headingOf(form.node),
    fields: drafts.map(fieldOf),
    groups: readGroups(drafts, buttons),
    views,
    open,
    submit: { label: submit?.text || dialogLabels.find(Boolean), success: successIn(effects) },
    rules: uniqueBy(rules, (rule) => JSON.stringify({ ...rule, evidence: 0 })),
    unresolved: uniqueBy(unresolved, (gap) => JSON.stringify(gap)),
  }
}

/** A page in a language that we do not parse is a job for the model, if it shows any sign of a form. */
function readUnparsed({ entry }: Route, app: App): FormReading {
  const files = [entry, ...importsOf(entry, app).filter((file) => !/layout|base/.test(file))]
  const texts = files.map((file) => app.read(file))
  const mayHoldForm =
    app.problemsWith(entry).some((problem) => problem.startsWith(entry)) ||
    texts.some((text) => /(?<![a-z])(form|input|select|textarea)(?![a-z])|Form/.test(text ?? ''))
  return { fields: [], unresolved: mayHoldForm ? [{ text: `The parser cannot read ${entry}` }] : [] }
}

/** The forms of the templates that a page extends. Those in a dialog, in the navigation or for searching are not its own. */
function findInherited(entry: string, evaluation: Evaluation): Gap[] {
  const { app } = evaluation
  const chain = new Set([entry])
  for (const file of chain) chain.add(parentTemplate(file, app) ?? file)
  return [...chain].slice(1).flatMap((file) => {
    const module = moduleOf(file, evaluation)
    if (!module?.at) return []
    const root = buildTree(member(module, 'default'), objectOf({}), module.at, evaluation)
    const form = findForms(root, app).find((other) => !isMinor(other) && !ancestorsOf(other.node).some(isDialog))
    return form
      ? [{ text: `The page extends ${file}, whose form the parser does not join to it`, at: form.node.at }]
      : []
  })
}

function readPage(route: Route, choice: string | undefined, evaluation: Evaluation): FormReading {
  const module = moduleOf(route.entry, evaluation)
  const scope = scopeOf(route.entry, evaluation)
  if (!module?.at || !scope) return readUnparsed(route, evaluation.app)
  const exported = [...module.members].filter(([name]) => /^[A-Z]/.test(name)).map(([, thunk]) => thunk())
  const component = route.component
    ? lookUp(route.component, scope)
    : (member(module, 'default') ?? exported.find((value) => is('function', value)))
  if (component === undefined) return readUnparsed(route, evaluation.app)
  const root = buildTree(
    component,
    { ...objectOf(route.props ?? {}), rest: [unknown(module.at)] },
    module.at,
    evaluation,
  )
  const { app } = evaluation
  const forms = findForms(root, app)
  const form = chooseForm(forms, choice)
  if (!form) {
    const gaps = [...findGaps(root, undefined, [], app), ...findInherited(route.entry, evaluation)]
    return { fields: [], unresolved: (gaps.length > 0 ? gaps : findUnreached(root, route, app)).map(withEvidence) }
  }
  const reading = readForm(form, root, route, evaluation)
  // A search box, or fields in no form element, may be only what could be seen of the page's real form.
  const elsewhere = [
    ...(isMinor(form) && choice === undefined ? findUnreached(root, route, app) : []),
    ...(isMinor(form) || form.node.role !== 'form' ? findInherited(route.entry, evaluation) : []),
  ]
  return {
    ...reading,
    unresolved: [...(reading.unresolved ?? []), ...elsewhere.map(withEvidence)],
    forms: unique([form, ...forms].map(({ name }) => name)),
  }
}

/** Reads a page's form from its code, and says what it could not resolve. */
export async function readFormOf(search: FormSearch): Promise<FormReading> {
  const evaluation = createEvaluation(await withParsers(search))
  const tooMuch = { fields: [], unresolved: [{ text: 'The page is too large or too deeply nested to follow' }] }
  return withinLimits(() => readPage(search.route, search.form, evaluation)) ?? tooMuch
}
