import { unique } from '../../../lib/core/lists.ts'
import type { Effect } from '../evaluator/effects.ts'
import type { Machine } from '../evaluator/machine.ts'
import { scopeOf } from '../evaluator/modules.ts'
import { member } from '../evaluator/operations.ts'
import { propertyOf, settle, symbolsIn } from '../evaluator/symbols.ts'
import { type At, is, unknown, type Value } from '../evaluator/values.ts'
import { type Draft, doubt } from './draft.ts'
import { prop } from './props.ts'
import { applyRules } from './rules.ts'
import { schemaAt, shapeOf } from './schema-shapes.ts'
import { readRefinements, readSchema } from './schemas.ts'
import type { Node } from './tree.ts'
import { PARSING_CALL } from './vocabulary.ts'

const LINKS = [
  'onSubmit',
  'control',
  'form',
  'schema',
  'validationSchema',
  'resolver',
  'use:enhance',
  'use:form',
  '$model',
]

/** What a form and its fields hold of the library that keeps their state. */
function linksOf(drafts: Draft[], forms: Node[]): Value[] {
  const nodes = [...forms, ...drafts.slice(0, 3).flatMap(({ controls: [{ node, binder }] }) => binder ?? node)]
  const named = drafts.slice(0, 3).map(({ controls: [{ naming }] }) => naming?.symbol)
  return [
    ...nodes.flatMap((node) => [...LINKS.map((name) => prop(node, name)), ...node.props.rest, node.component]),
    ...named,
  ]
}

/** Of the schemas that a handler parses with, the one that has the most of these fields. */
function schemaParsed(drafts: Draft[], parses: Effect[]): Value {
  const covered = (schema: Value) => drafts.filter(({ key }) => schemaAt(schema, key) !== undefined).length
  const candidates = [...symbolsIn(parses.map(({ result }) => result()))].filter(covered)
  return candidates.sort((a, b) => covered(b) - covered(a))[0]
}

/** A schema that nothing links to the form, but that its file or its server's has for the same keys. */
function schemaBeside(drafts: Draft[], files: string[], machine: Machine): Value {
  const keys = new Set(drafts.map(({ key }) => key.split(/[.[]/)[0]))
  const schemas = files.flatMap((file) => {
    const scope = /zod|yup|valibot|joi|schema/i.test(machine.app.read(file) ?? '') ? scopeOf(file, machine) : undefined
    return [...(scope?.names ?? [])]
      .filter(([name]) => /schema|form|valid|input|body/i.test(name))
      .map(([, thunk]) => thunk())
  })
  const scored = schemas.map((schema) => {
    const own = [...(shapeOf(schema)?.props.keys() ?? [])]
    const shared = own.filter((key) => keys.has(key)).length
    return { schema, score: shared / Math.max(1, own.length + keys.size - shared) }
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
  machine: Machine,
): { text?: string; at?: At }[] {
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
    schemaBeside(drafts, unique([...files, ...effects.map(({ at }) => at.source.file)]), machine)
  const starts = setting('defaultValues', 'initialValues')
  const isChecked = given !== undefined || parses.some(({ name }) => /^(superValidate|parseWith|safeParse)/.test(name))
  const checks = setting('validate')
  for (const draft of drafts) {
    const own = schemaAt(schema, draft.key)
    if (own !== undefined)
      readSchema(
        draft,
        own,
        draft.key.split('.').reduce((inner: Value, name) => settle(member(inner, name)), settle(starts)),
      )
    else if (is('object', given)) applyRules(draft, propertyOf(given, draft.key), draft.controls[0].node.at, true)
    else if (isChecked && !schema)
      doubt(draft, 'required', "the form's schema could not be read", draft.controls[0].node.at)
    if (is('function', checks) || propertyOf(checks, draft.key) !== undefined)
      doubt(draft, 'required', 'a function checks the form', draft.controls[0].node.at)
  }
  return readRefinements(drafts, schema, starts)
}
