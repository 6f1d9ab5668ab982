import type { Effect } from '../../lib/pages/code/effects.ts'
import { chainOf } from '../../lib/pages/code/symbols.ts'
import { type At, is, type Value } from '../../lib/pages/code/values.ts'
import type { App } from '../../lib/pages/source/app.ts'
import { conditionsOf, type FieldFinder, fieldsIn } from './conditions.ts'
import { type Draft, doubt, learn } from './draft.ts'
import { textProp } from './props.ts'
import { ancestorsOf, findAll, type Node } from './tree.ts'

/** Something that may hold fields or rules, and that the reader could not see into. */
export interface Gap {
  text: string
  at?: At
}

const FORM_WORDS = /(?<![a-z])(form|input|select|textarea|field)|[a-z](Form|Input|Select|Field)/

function gapAt(node: Node, isInForm: boolean, app: App): string | undefined {
  const { tag, unread, text } = node
  if (tag === '#gap') return `${textProp(node, 'name')} makes markup that the parser cannot see`
  if (unread !== undefined && node.role === undefined && node.control === undefined) {
    const code = app.read(unread)
    const mayHoldFields = code === undefined ? isInForm || FORM_WORDS.test(tag) : FORM_WORDS.test(code)
    return mayHoldFields && !/\.svg|icon/i.test(unread)
      ? `<${tag}> comes from ${unread}, which could not be read`
      : undefined
  }
  if (node.native || node.own) {
    const last = tag === '#text' && isInForm ? chainOf(text).steps.at(-1) : undefined
    return last?.args && /^(render|get\w*Field)|Fields?$|Form$/.test(last.name)
      ? `${last.name}() makes markup that the parser cannot see`
      : undefined
  }
  const isEmpty = findAll(node, (inner) => inner.control ?? inner.role === 'button').length === 0
  const looksLikeFields =
    /(form|formkit|fields|formschema)$/.test(node.name) ||
    (isInForm && /(input|picker|select|editor|field)$/.test(node.name))
  const isKnown =
    node.control !== undefined || ancestorsOf(node).some(({ control, role }) => control ?? role === 'binder')
  return isEmpty && looksLikeFields && !isKnown && (node.role ?? 'form') === 'form'
    ? `<${tag}> is a component that the reader does not know`
    : undefined
}

/** The gaps within the form or, where none was found, anywhere on the page. */
export function findGaps(root: Node, form: Node | undefined, claimed: Set<Node>, app: App): Gap[] {
  return findAll(root, () => true).flatMap((node) => {
    const upward = ancestorsOf(node)
    const isInForm = form ? upward.includes(form) : upward.some(({ role }) => role === 'form')
    const text = (form && !isInForm) || claimed.has(node) ? undefined : gapAt(node, isInForm, app)
    return text ? [{ text, at: node.at }] : []
  })
}

const alternatives = (test: Value): Value[] =>
  is('either', test) && test.yes === test.test ? [...alternatives(test.test), ...alternatives(test.no)] : [test]

/** Reads the checks that a submit handler makes by hand, such as `if (!name) return`. */
export function readHandChecks(drafts: Draft[], effects: Effect[], find: FieldFinder): void {
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]))
  for (const { values, node, at } of effects.filter(({ kind }) => kind === 'test')) {
    const branch =
      node.type === 'IfStatement' ? at.source.text.slice(node.consequent.start ?? 0, node.consequent.end ?? 0) : ''
    if (!/return|throw|err|alert|invalid|warn/i.test(branch)) continue
    for (const test of alternatives(values()[0])) {
      const [only, ...more] = conditionsOf({ test, holds: true }, find) ?? []
      const empty = only?.op === 'unset' && more.length === 0 ? byKey.get(only.key) : undefined
      if (empty) learn(empty, 'required', true, at)
      else
        for (const key of fieldsIn(test, find))
          doubt(byKey.get(key) as Draft, 'rules', 'the submit handler checks it', at)
    }
  }
}
