import {
  type DirectiveNode,
  type ElementNode,
  type ExpressionNode,
  parse,
  type TemplateChildNode,
} from '@vue/compiler-dom'
import { expressionAt, handlerAt, parametersOf, parseScript } from './script.ts'
import {
  apply,
  arrow,
  type Branch,
  camelCase,
  each,
  element,
  foldBranches,
  fragment,
  handlerName,
  identifier,
  literal,
  type Markup,
  opaque,
  type Parsed,
  type Syntax,
  special,
  TRUE,
  when,
} from './source.ts'

// The compiler's own enum is not erasable syntax.
const [ELEMENT, TEXT, INTERPOLATION, ATTRIBUTE, DIRECTIVE] = [1, 2, 5, 6, 7] as const

const codeOf = (node: ExpressionNode | undefined, read = expressionAt) =>
  node ? read(node.loc.source, node.loc.start.offset) : opaque(0)
const argumentOf = ({ arg }: DirectiveNode) => (arg && 'content' in arg ? arg.content : undefined)
const directiveOf = ({ props }: ElementNode, ...names: string[]) =>
  props.find((prop): prop is DirectiveNode => prop.type === DIRECTIVE && names.includes(prop.name))

function attributesOf({ props }: ElementNode): Markup['attributes'] {
  return props.flatMap((prop): Markup['attributes'] => {
    if (prop.type === ATTRIBUTE)
      return [{ name: camelCase(prop.name), value: prop.value ? literal(prop.value.content) : TRUE }]
    const argument = argumentOf(prop)
    const name = argument && camelCase(argument)
    // `:label` alone means `:label="label"`.
    if (prop.name === 'bind')
      return [{ name, value: prop.exp ? codeOf(prop.exp) : expressionAt(name ?? '', prop.loc.start.offset) }]
    if (prop.name === 'on' && argument && prop.exp)
      return [{ name: handlerName(argument), value: codeOf(prop.exp, handlerAt) }]
    if (prop.name !== 'model') return []
    const isValue =
      name === undefined || /^(value|checked|modelValue|fileList|targetKeys|formattedValue|content)$/.test(name)
    return [name ?? 'modelValue', ...(isValue ? ['$model'] : [])].map((key) => ({ name: key, value: codeOf(prop.exp) }))
  })
}

function convertElement(node: ElementNode): Syntax {
  const attributes = attributesOf(node)
  const asSlot = (owner: ElementNode, children: TemplateChildNode[]) => {
    const slot = directiveOf(owner, 'slot') as DirectiveNode
    attributes.push({
      name: `slot:${argumentOf(slot) ?? 'default'}`,
      value: arrow(parametersOf(slot.exp?.loc.source ?? ''), convertAll(children)),
    })
  }
  const isSlot = (child: TemplateChildNode): child is ElementNode =>
    child.type === ELEMENT && child.tag === 'template' && !!directiveOf(child, 'slot')
  for (const child of node.children.filter(isSlot)) asSlot(child, child.children)
  const rest = node.children.filter((child) => !isSlot(child))
  if (directiveOf(node, 'slot')) asSlot(node, rest)
  const text = directiveOf(node, 'text', 'html')
  const key = directiveOf(node, 't')
  const children: Syntax[] = []
  if (key) children.push(apply(identifier('$t'), [codeOf(key.exp)]))
  else if (!directiveOf(node, 'slot')) children.push(text ? codeOf(text.exp) : convertAll(rest))
  return node.tag === 'template' ? fragment(children) : element(node.tag, attributes, children, node.loc.start.offset)
}

function branchOf(node: TemplateChildNode): Branch | undefined {
  if (node.type === TEXT) return node.content.trim() ? { body: literal(node.content) } : undefined
  if (node.type === INTERPOLATION) return { body: codeOf(node.content) }
  if (node.type !== ELEMENT) return undefined
  let body = convertElement(node)
  const shown = directiveOf(node, 'show')
  if (shown) body = when(codeOf(shown.exp), body)
  const loop = directiveOf(node, 'for')?.exp
  const [, names, list] = /^(.*?)\s(?:in|of)\s(.*)$/s.exec(loop?.loc.source ?? '') ?? []
  if (loop && list) body = each(expressionAt(list, loop.loc.end.offset - list.length), parametersOf(names ?? ''), body)
  const branch = directiveOf(node, 'if', 'else-if', 'else')
  return { kind: branch && (branch.name === 'if' ? 'if' : 'else'), test: branch?.exp && codeOf(branch.exp), body }
}

const convertAll = (nodes: TemplateChildNode[]) => fragment(foldBranches(nodes, branchOf))

export function parseVue(text: string): Parsed {
  const blocks = parse(text, { parseMode: 'sfc', prefixIdentifiers: false }).children.filter(
    (node) => node.type === ELEMENT,
  )
  const languageOf = ({ props }: ElementNode) =>
    props.map((prop) => (prop.type === ATTRIBUTE && prop.name === 'lang' ? prop.value?.content : '')).join('')
  const body = blocks.flatMap((block) => {
    const code = block.tag === 'script' ? block.children[0]?.loc : undefined
    return code ? parseScript(code.source, code.start.offset, languageOf(block).endsWith('x')) : []
  })
  const block = blocks.find(({ tag }) => tag === 'template')
  if (!block) return { flavor: 'vue', body }
  const language = languageOf(block)
  if (language === '' || language === 'html') return { flavor: 'vue', body, template: convertAll(block.children) }
  return { flavor: 'vue', body, template: special('#gap', `a template in ${language}`, block.loc.start.offset) }
}
