import { lastName, walk } from '../parsers/script.ts'
import type { Source, Syntax } from '../parsers/source.ts'

export interface Changes {
  /** The variables that are given another value, grown or bound to a control. */
  variables: Set<string>
  /** The same for properties, by their last name. */
  members: Set<string>
}

const GROWING = ['push', 'unshift', 'splice', 'set', 'update']
const known = new WeakMap<Source, Changes>()

/** What a file changes as it runs, and so is not the constant that it looks like where it is declared. */
export function changesIn(source: Source): Changes {
  const changes = known.get(source) ?? { variables: new Set(), members: new Set() }
  if (known.has(source)) return changes
  known.set(source, changes)
  const rootOf = (node: Syntax): Syntax => (node.type === 'MemberExpression' ? rootOf(node.object) : node)
  const note = (target: Syntax, isDeep = false) => {
    const [name = '', root = ''] = [lastName(target), lastName(rootOf(target))]
    changes.members.add(name)
    if (name === root || isDeep) changes.variables.add(root)
  }
  walk([source.body, source.template], (node) => {
    if (node.type === 'AssignmentExpression') note(node.left)
    else if (node.type === 'UpdateExpression') note(node.argument)
    else if (node.type === 'Markup')
      for (const { name, value } of node.attributes) name === '$model' && note(value, true)
    else if (
      node.type === 'CallExpression' &&
      node.callee.type === 'MemberExpression' &&
      GROWING.includes(lastName(node.callee) ?? '')
    )
      note(node.callee.object, true)
  })
  return changes
}
