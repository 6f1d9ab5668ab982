import type { Route } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { type Effect, effectsOf } from '../evaluator/effects.ts'
import { moduleOf } from '../evaluator/modules.ts'
import type { Evaluation } from '../evaluator/scope.ts'
import { chainOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import { applyOperator, is, type Position, type Value } from '../evaluator/values.ts'
import { type Button, effectsOfClick } from './buttons.ts'
import { conditionsOf, type FieldFinder } from './conditions.ts'
import { addLimit, type Draft, markUnresolved, setFact } from './draft.ts'
import { prop, textProp } from './props.ts'
import { clearsDraft, effectsOfTyping, listFedBy } from './tag-boxes.ts'
import type { Node } from './tree.ts'

/** SvelteKit's server file for an address, whatever groups it lies in. */
const serverAt = (path: string, { app }: Evaluation) =>
  app.files.find((file) => file.replace(/\/\([^/]*\)|\.[jt]s$/g, '').endsWith(`src/routes${path}/+page.server`))

/** The action that a form posts to: one of SvelteKit's, as `/account?/save` names it, or its route's in Remix. */
function routeAction(target: string, route: Route, evaluation: Evaluation): Value {
  if (route.framework !== 'sveltekit')
    return target ? undefined : propertyOf(moduleOf(route.entry, evaluation), 'action')
  const [path, name = 'default'] = target.split('?/')
  const server = path ? serverAt(path, evaluation) : route.related?.find((file) => file.includes('+page.server.'))
  return server && propertyOf(propertyOf(moduleOf(server, evaluation), 'actions'), name)
}

/** What is done with a form when it is submitted, in the browser and on the server. */
export function effectsOfSubmit(
  forms: Node[],
  button: Button | undefined,
  route: Route,
  evaluation: Evaluation,
): Effect[] {
  const target = textOf(button?.get('formAction')) ?? forms.map((form) => textProp(form, 'action')).find(Boolean)
  return [
    ...forms.map((form) => prop(form, 'onSubmit', 'onFinish', 'action')),
    button?.get('onClick', 'onPress', 'formAction'),
    routeAction(target ?? '', route, evaluation),
  ].flatMap((handler) => effectsOf(handler))
}

const alternatives = (test: Value): Value[] =>
  is('either', test) && test.yes === test.test ? [...alternatives(test.test), ...alternatives(test.no)] : [test]

/** The fields that a test looks at itself, unlike `reply.error`, where they were only sent somewhere. */
function fieldsTested(test: Value, find: FieldFinder): string[] {
  const key = find(test)
  if (key) return [key]
  if (is('either', test)) return [test.test, test.yes, test.no].flatMap((part) => fieldsTested(part, find))
  if (!is('symbol', test)) return []
  const isOnText = test.op === 'call' || test.name === 'length' || find(test.of) !== undefined
  return [...(isOnText ? [test.of] : []), ...test.args].flatMap((part) => fieldsTested(part, find))
}

/** By the comparison that refuses a text: the limit that it sets, and how far that is from its number. */
const LENGTH_TESTS = new Map<string, ['min_length' | 'max_length', number]>([
  ['<', ['min_length', 0]],
  ['<=', ['min_length', 1]],
  ['>', ['max_length', 0]],
  ['>=', ['max_length', -1]],
])

/** Reads `name.length < 2`, or `name && name.length < 2`, which lets the empty text pass. */
function readLengthCheck(draft: Draft, test: Value, find: FieldFinder, at: Position): boolean {
  const allowsEmpty = is('either', test) && test.no === false && find(test.test) === draft.key
  const comparison = allowsEmpty ? test.yes : test
  if (!is('symbol', comparison)) return false
  const [length, bound] = comparison.args
  const operator = /^===?$/.test(comparison.name) && bound === 0 ? '<=' : comparison.name
  const [name, offset = 0] = LENGTH_TESTS.get(operator) ?? []
  if (!name || typeof bound !== 'number' || !is('symbol', length) || length.name !== 'length') return false
  if (name === 'min_length' && !allowsEmpty) setFact(draft, 'required', true, at)
  if (name === 'max_length' || bound + offset > 1) addLimit(draft, name, bound + offset, at)
  return true
}

function readCheck(draft: Draft, test: Value, find: FieldFinder, at: Position): boolean {
  if (readLengthCheck(draft, test, find, at)) return true
  const [only, ...more] = conditionsOf({ test, holds: true }, find) ?? []
  if (only?.op !== 'unset' || more.length > 0) return false
  setFact(draft, 'required', true, at)
  return true
}

/** A branch that gives up, complains or notes a message, as `problems.name = 'Needed'` does. */
const REFUSAL = /return|throw|err|alert|invalid|warn|fail|(\.\w+|\]) *= *['"`]\w/i

const refuses = ({ node, at }: Effect) =>
  node.type === 'IfStatement' &&
  REFUSAL.test(at.source.text.slice(node.consequent.start ?? 0, node.consequent.end ?? 0))

/** Reads the checks that are written out in a submit handler, such as `if (!name) return`. */
export function readHandChecks(drafts: Draft[], effects: Effect[], find: FieldFinder): void {
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]))
  for (const { values, isConditional, at } of effects.filter(refuses)) {
    for (const test of alternatives(values()[0])) {
      const tested = unique(fieldsTested(test, find)).flatMap((key) => byKey.get(key) ?? [])
      for (const draft of tested) {
        const isRead = tested.length === 1 && !isConditional && readCheck(draft, test, find, at)
        if (!isRead) markUnresolved(draft, 'rules', 'the submit handler checks it', at)
      }
    }
  }
}

const negated = (test: Value) => (is('symbol', test) && test.name === '!' ? test.args[0] : undefined)

/** The comparison that holds where one does not. */
const OPPOSITES = new Map([
  ['>', '<='],
  ['>=', '<'],
  ['<', '>='],
  ['<=', '>'],
])

function oppositeOf(test: Value): Value {
  if (!is('symbol', test)) return applyOperator('!', [test])
  if (test.name === 'length') return applyOperator('===', [test, 0])
  const opposite = OPPOSITES.get(test.name)
  return negated(test) ?? applyOperator(opposite ?? '!', opposite ? test.args : [test])
}

/** The tests of which any one makes a test hold: both sides of `a || b`, and the opposites of those of `!(a && b)`. */
function causesOf(test: Value): Value[] {
  const inner = negated(test)
  if (is('either', inner) && inner.no === false)
    return [inner.test, inner.yes].flatMap((part) => causesOf(oppositeOf(part)))
  if (is('symbol', inner) && (inner.name === '!' || inner.name === 'length' || OPPOSITES.has(inner.name)))
    return causesOf(oppositeOf(inner))
  const parts = alternatives(test)
  return parts.length > 1 ? parts.flatMap(causesOf) : parts
}

/** `name.invalid` only repeats the rules that the field has, and `name.dirty` is none. */
const asksLibrary = (test: Value) =>
  chainOf(negated(test) ?? test).steps.some(({ name }) => /^((in)?valid|errors?|dirty|pristine|touched)$/.test(name))

/** Reads what the submit button waits for while it is disabled, as in `disabled={!name}`. */
export function readDisabledSubmit(drafts: Draft[], submit: Button | undefined, find: FieldFinder): void {
  if (!submit) return
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]))
  const { at } = submit.node
  for (const test of causesOf(submit.get('disabled', 'isDisabled')).filter((cause) => !asksLibrary(cause))) {
    const tested = unique(fieldsTested(test, find)).flatMap((key) => byKey.get(key) ?? [])
    for (const draft of tested) {
      if (tested.length === 1 && readCheck(draft, test, find, at)) continue
      markUnresolved(draft, 'required', 'the submit button is disabled under a condition on it', at)
    }
  }
}

/** Notes each text box whose text is moved elsewhere before the form is submitted, in a way that a fill would miss. */
export function readDraftBoxes(drafts: Draft[], otherButtons: Button[], onSubmit: Effect[]): void {
  const onClick = otherButtons.flatMap(effectsOfClick)
  for (const draft of drafts) {
    const [{ node, type, model }] = draft.controls
    if (type !== 'text') continue
    if (listFedBy(onClick, model)) markUnresolved(draft, 'parts', 'a button adds its text to a list', node.at)
    else if (clearsDraft(effectsOfTyping(node), model) && !clearsDraft(onSubmit, model))
      markUnresolved(draft, 'parts', 'a handler takes its text and empties it', node.at)
  }
}
