import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from '@babel/parser'
import { traverseFast } from '@babel/types'
import { PROJECT } from '../support/sandbox.ts'

export const sourceFiles = () =>
  ['action', 'hooks', 'lib', 'plugins', 'scripts']
    .flatMap((dir) => readdirSync(join(PROJECT, dir), { recursive: true }).map((file) => join(dir, file)))
    .filter((file) => file.endsWith('.ts'))
    .sort()

function constantText(node) {
  if (node?.type === 'StringLiteral') return node.value
  const isRaw = node?.type === 'TaggedTemplateExpression' && node.tag.property?.name === 'raw'
  const template = isRaw ? node.quasi : node
  if (template?.type !== 'TemplateLiteral' || template.expressions.length > 0) return undefined
  return template.quasis[0].value[isRaw ? 'raw' : 'cooked']
}

/**
 * The regular expressions in some code: literals, calls of `RegExp`, and a JSON schema's `pattern`. One that is built
 * at run time has a `line` and no `source`.
 */
export function patternsIn(code) {
  const found = []
  traverseFast(parse(code, { sourceType: 'module', plugins: ['typescript'] }), (node) => {
    const { line } = node.loc.start
    if (node.type === 'RegExpLiteral') found.push({ line, source: node.pattern, flags: node.flags })
    if (node.callee?.name === 'RegExp') {
      const texts = node.arguments.map(constantText)
      const [source, flags = ''] = texts
      found.push(texts.includes(undefined) ? { line } : { line, source, flags })
    }
    if (node.type === 'ObjectProperty' && node.key.name === 'pattern') {
      const source = constantText(node.value)
      // Ajv compiles a schema's pattern with this flag.
      if (source !== undefined) found.push({ line, source, flags: 'u' })
    }
  })
  return found
}

export const patternsOfFile = (file) =>
  patternsIn(readFileSync(join(PROJECT, file), 'utf8')).map((pattern) => ({ ...pattern, file }))
