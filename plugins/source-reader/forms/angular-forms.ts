import { unique } from '../../../lib/core/lists.ts'
import { chainOf, initialValue, lastCallOf, propertyOf } from '../evaluator/symbols.ts'
import { is, type Position, type Value } from '../evaluator/values.ts'
import { controlAt, groupAround } from './angular-controls.ts'
import { type Draft, markUnresolved } from './draft.ts'
import { prop } from './props.ts'
import { applyRules } from './rules.ts'

/** The validators of an Angular control, by its key within a form group. */
function validatorsAt(group: Value, key: string): { validators?: Value; at?: Position } | undefined {
  const control = controlAt(group, key)
  if (control === undefined) return undefined
  const call = lastCallOf(initialValue(control))
  const [, options] = Array.isArray(control) ? control : (call?.args ?? [])
  const validators = is('object', options) ? propertyOf(options, 'validators') : options
  return { validators, at: call?.at ?? lastCallOf(initialValue(group))?.at }
}

const groupOf = ({ controls: [{ node }] }: Draft) => groupAround(node)

/** Where a group has a validator of its own, or has validators changed as the page runs. */
function checksOf(group: Value): Position[] {
  const { args = [], at } = lastCallOf(initialValue(group)) ?? {}
  if (!at) return []
  const changed = at.source.text.search(/\.(set|add)Validators\(/)
  return [...(args[1] ? [at] : []), ...(changed >= 0 ? [{ ...at, offset: changed }] : [])]
}

/** Reads the validators of Angular's reactive forms. It gives the places of those that it could not read. */
export function readValidators(drafts: Draft[]): Position[] {
  for (const draft of drafts) {
    const [{ node, model, isTagBox }] = draft.controls
    // Its control holds only the text that is being typed.
    if (isTagBox) continue
    const group = groupOf(draft)
    const found = validatorsAt(group, draft.key)
    const alone = prop(node, 'formControl') === undefined ? undefined : chainOf(initialValue(model)).steps.at(-1)?.args
    if (found || alone) applyRules(draft, found ? found.validators : alone?.[1], found?.at ?? node.at, false)
    else if (group !== undefined)
      markUnresolved(draft, 'required', 'its control was not found in the form group', node.at)
  }
  return unique(drafts.map(groupOf)).flatMap(checksOf)
}
