import { unique } from '../../../lib/core/lists.ts'
import { chainOf, propertyOf, settle } from '../evaluator/symbols.ts'
import { type At, is, type Value } from '../evaluator/values.ts'
import { type Draft, doubt } from './draft.ts'
import { prop } from './props.ts'
import { applyRules } from './rules.ts'
import { ancestorsOf } from './tree.ts'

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

const groupOf = ({ controls: [{ node }] }: Draft) =>
  ancestorsOf(node)
    .map((outer) => prop(outer, 'formGroup'))
    .find(Boolean)

/** Where a group has a validator of its own, or has validators changed as the page runs. */
function checksOf(group: Value): At[] {
  const { args = [], at } = chainOf(settle(group)).steps.findLast((step) => step.args) ?? {}
  if (!at) return []
  const changed = at.source.text.search(/\.(set|add)Validators\(/)
  return [...(args[1] ? [at] : []), ...(changed >= 0 ? [{ ...at, offset: changed }] : [])]
}

/** Reads the validators of Angular's reactive forms. It gives the places of those that it could not read. */
export function readValidators(drafts: Draft[]): At[] {
  for (const draft of drafts) {
    const [{ node, model }] = draft.controls
    const group = groupOf(draft)
    const found = validatorsAt(group, draft.key)
    const alone = prop(node, 'formControl') === undefined ? undefined : chainOf(settle(model)).steps.at(-1)?.args
    if (found || alone) applyRules(draft, found ? found.validators : alone?.[1], found?.at ?? node.at, false)
    else if (group !== undefined) doubt(draft, 'required', 'its control was not found in the form group', node.at)
  }
  return unique(drafts.map(groupOf)).flatMap(checksOf)
}
