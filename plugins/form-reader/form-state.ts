import { effectsOf } from '../../lib/pages/code/effects.ts'
import type { Machine } from '../../lib/pages/code/machine.ts'
import { scopeOf } from '../../lib/pages/code/modules.ts'
import { member } from '../../lib/pages/code/operations.ts'
import { chainOf, propertyOf, settle, symbolsIn } from '../../lib/pages/code/symbols.ts'
import { type At, is, type Value } from '../../lib/pages/code/values.ts'
import { type Draft, doubt } from './draft.ts'
import { prop } from './props.ts'
import { applyRules } from './rules.ts'
import { readRefinements, readSchema, schemaAt, shapeOf } from './schemas.ts'
import type { Node } from './tree.ts'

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

/** The validators of an Angular control, by its key within a form group. */
function validatorsAt(group: Value, key: string): { validators?: Value; at?: At } | undefined {
  const inner = (value: Value) => chainOf(settle(value)).steps.findLast(({ args }) => args)
  const control = key.split(/\.|(?=\[\])/).reduce((outer: Value, name) => {
    const [children] = inner(outer)?.args ?? []
    return name === '[]' ? (Array.isArray(children) ? children[0] : undefined) : propertyOf(children, name)
  }, group)
  if (control === undefined) return undefined
  const [, options] = Array.isArray(control) ? control : (inner(control)?.args ?? [])
  return {
    validators: is('object', options) ? propertyOf(options, 'validators') : options,
    at: inner(control)?.at ?? inner(group)?.at,
  }
}

function readAngular(drafts: Draft[], form: Node): { at?: At }[] {
  const group = prop(form, 'formGroup')
  for (const draft of drafts) {
    const [{ node, model }] = draft.controls
    const found = validatorsAt(group, draft.key)
    const alone = prop(node, 'formControl') === undefined ? undefined : chainOf(settle(model)).steps.at(-1)?.args
    if (found || alone) applyRules(draft, found ? found.validators : alone?.[1], found?.at ?? node.at, false)
    else if (group !== undefined) doubt(draft, 'required', 'its control was not found in the form group', node.at)
  }
  const step = chainOf(settle(group)).steps.findLast(({ args }) => args)
  const changed = step?.at?.source.text.search(/\.(set|add)Validators\(/) ?? -1
  return [
    ...(step?.args?.[1] ? [{ at: step.at }] : []),
    ...(step?.at && changed >= 0 ? [{ at: { ...step.at, offset: changed } }] : []),
  ]
}

/**
 * Reads the rules that the form's state has for its fields. It gives those that are for the whole form; one with no
 * text is a check that could not be read.
 */
export function readFormState(
  drafts: Draft[],
  forms: Node[],
  files: string[],
  machine: Machine,
): { text?: string; at?: At }[] {
  const links = linksOf(drafts, forms)
  const calls = [...symbolsIn(links)]
  const options = calls.flatMap(({ op, args }) => (op === 'call' ? args.filter((arg) => is('object', arg)) : []))
  const setting = (...names: string[]) =>
    [
      ...options.flatMap((object) => names.map((name) => propertyOf(object, name))),
      ...forms.map((form) => prop(form, ...names)),
    ].find((value) => value !== undefined)
  const parsed = forms.flatMap((form) => effectsOf(prop(form, 'onSubmit', 'action'))).map(({ at }) => at.source.file)
  const schema = calls.find(shapeOf) ?? schemaBeside(drafts, [...new Set([...files, ...parsed])], machine)
  const starts = setting('defaultValues', 'initialValues')
  const given = setting('validationSchema', 'resolver', 'validators', 'schema')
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
    else if (given !== undefined && !schema)
      doubt(draft, 'required', "the form's schema could not be read", draft.controls[0].node.at)
    if (is('function', checks) || propertyOf(checks, draft.key) !== undefined)
      doubt(draft, 'required', 'a function checks the form', draft.controls[0].node.at)
  }
  return [
    ...readRefinements(drafts, schema, starts),
    ...forms
      .filter((form) => form.at.source.flavor === 'angular')
      .slice(0, 1)
      .flatMap((form) => readAngular(drafts, form)),
  ]
}
