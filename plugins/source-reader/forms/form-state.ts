import { unique } from '../../../lib/core/lists.ts'
import type { Effect } from '../evaluator/effects.ts'
import { scopeOf } from '../evaluator/modules.ts'
import type { Evaluation } from '../evaluator/scope.ts'
import { initialValue, propertyOf, symbolsIn } from '../evaluator/symbols.ts'
import { is, member, type Position, unknown, type Value } from '../evaluator/values.ts'
import { type Draft, markUnresolved } from './draft.ts'
import { prop } from './props.ts'
import { applyRules } from './rules.ts'
import { schemaAt, shapeOf } from './schema-shapes.ts'
import { readRefinements, readSchema } from './schemas.ts'
import type { Node } from './tree.ts'
import { PARSING_CALL } from './vocabulary.ts'

/** The props through which a form or a control may refer to the library that keeps its state. */
const LINKS = 'onSubmit control form schema validationSchema resolver use:enhance use:form $model'.split(' ')

/** What a form and its fields hold of the library that keeps their state. */
function linksOf(drafts: Draft[], forms: Node[]): Value[] {
  const nodes = [...forms, ...drafts.slice(0, 3).flatMap(({ controls: [{ node, binder }] }) => binder ?? node)]
  const named = drafts.slice(0, 3).map(({ controls: [{ naming }] }) => naming?.symbol)
  return [
    ...nodes.flatMap((node) => [...LINKS.map((name) => prop(node, name)), ...node.props.rest, node.component]),
    ...named,
  ]
}

const initialValueAt = (values: Value, key: string) =>
  key.split('.').reduce((inner: Value, name) => initialValue(member(inner, name)), initialValue(values))

/** Of the schemas that a handler parses with, the one that has the most of these fields. */
function schemaParsed(drafts: Draft[], parses: Effect[]): Value {
  const covered = (schema: Value) => drafts.filter(({ key }) => schemaAt(schema, key) !== undefined).length
  const candidates = [...symbolsIn(parses.map(({ result }) => result()))].filter(covered)
  return candidates.sort((a, b) => covered(b) - covered(a))[0]
}

/** A schema that nothing links to the form, but that its file or its server's has for the same keys. */
function schemaBeside(drafts: Draft[], files: string[], evaluation: Evaluation): Value {
  const keys = new Set(drafts.map(({ key }) => key.split(/[.[]/)[0]))
  const schemas = files.flatMap((file) => {
    const scope = /zod|yup|valibot|joi|schema/i.test(evaluation.app.read(file) ?? '')
      ? scopeOf(file, evaluation)
      : undefined
    return [...(scope?.names ?? [])]
      .filter(([name]) => /schema|form|valid|input|body/i.test(name))
      .map(([, thunk]) => thunk())
  })
  const scored = schemas.map((schema) => {
    const schemaKeys = [...(shapeOf(schema)?.members.keys() ?? [])]
    const shared = schemaKeys.filter((key) => keys.has(key)).length
    return { schema, score: shared / Math.max(1, schemaKeys.length + keys.size - shared) }
  })
  return scored.sort((a, b) => b.score - a.score).find(({ score }) => score >= 0.6)?.schema
}

/**
 * Reads the rules that the form's state has for its fields. It gives those that are for the whole form; one with no
 * text is a check that could not be read.
 */
export function readFormState(
  drafts: Draft[],
  forms: Node[],
  effects: Effect[],
  files: string[],
  evaluation: Evaluation,
): { text?: string; at?: Position }[] {
  const calls = [...symbolsIn(linksOf(drafts, forms))]
  const options = calls.flatMap(({ op, args }) => (op === 'call' ? args.filter((arg) => is('object', arg)) : []))
  const setting = (...names: string[]) =>
    [
      ...options.flatMap((object) => names.map((name) => propertyOf(object, name))),
      ...forms.map((form) => prop(form, ...names)),
    ].find((value) => value !== undefined)
  const parses = effects.filter(({ name }) => PARSING_CALL.test(name))
  const given = setting('validationSchema', 'resolver', 'validators', 'schema')
  // Formik also takes a function that gives the schema.
  const made = is('function', given) ? [...symbolsIn(given.call([unknown()]))] : []
  const schema =
    [...calls, ...made].find(shapeOf) ??
    schemaParsed(drafts, parses) ??
    schemaBeside(drafts, unique([...files, ...effects.map(({ at }) => at.source.file)]), evaluation)
  const starts = setting('defaultValues', 'initialValues')
  const isChecked = given !== undefined || parses.some(({ name }) => /^(superValidate|parseWith|safeParse)/.test(name))
  const checks = setting('validate')
  for (const draft of drafts) {
    const { at } = draft.controls[0].node
    const fieldSchema = schemaAt(schema, draft.key)
    if (fieldSchema !== undefined) readSchema(draft, fieldSchema, initialValueAt(starts, draft.key))
    else if (is('object', given)) applyRules(draft, propertyOf(given, draft.key), at, true)
    else if (isChecked && !schema) markUnresolved(draft, 'required', "the form's schema could not be read", at)
    if (is('function', checks) || propertyOf(checks, draft.key) !== undefined)
      markUnresolved(draft, 'required', 'a function checks the form', at)
  }
  return readRefinements(drafts, schema, starts)
}
