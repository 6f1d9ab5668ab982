import { type AST, parse } from 'svelte/compiler'
import { expressionAt, parametersOf, parseScript } from './script.ts'
import {
  arrow,
  each,
  element,
  fragment,
  handlerName,
  identifier,
  joined,
  literal,
  type Markup,
  opaque,
  type Parsed,
  type Syntax,
  TRUE,
  when,
  withValue,
} from './source.ts'

type Child = AST.Fragment['nodes'][number]
type Element = Extract<Child, { attributes: unknown }>

const MODELS = ['value', 'checked', 'group', 'files', 'selected']

export function parseSvelte(text: string): Parsed {
  // Its expressions are parsed again, so that there is one kind of syntax tree.
  const spanOf = (node: object) => node as { start: number; end: number }
  const textOf = (node: object) => text.slice(spanOf(node).start, spanOf(node).end)
  const codeOf = (node: object) => expressionAt(textOf(node), spanOf(node).start)
  const paramsOf = (nodes: (object | null | undefined)[]) =>
    parametersOf(nodes.flatMap((node) => (node ? textOf(node) : [])).join())

  function attributesOf(attribute: Element['attributes'][number]): Markup['attributes'] {
    if (attribute.type === 'SpreadAttribute') return [{ value: codeOf(attribute.expression) }]
    if (attribute.type === 'OnDirective')
      return attribute.expression ? [{ name: handlerName(attribute.name), value: codeOf(attribute.expression) }] : []
    if (attribute.type === 'UseDirective') return [{ name: `use:${attribute.name}`, value: identifier(attribute.name) }]
    if (attribute.type === 'BindDirective') {
      const names = MODELS.includes(attribute.name) ? [attribute.name, '$model'] : [attribute.name]
      return names.map((name) => ({ name, value: codeOf(attribute.expression) }))
    }
    if (attribute.type !== 'Attribute') return []
    const name = attribute.name.replace(/^on(click|submit|change)$/, (_, event) => handlerName(event))
    if (attribute.value === true) return [{ name, value: TRUE }]
    const parts = [attribute.value].flat()
    const value = joined(parts.map((part) => (part.type === 'Text' ? literal(part.data) : codeOf(part.expression))))
    return [{ name, value }]
  }

  function convertElement(node: Element): Syntax {
    const snippets =
      node.type === 'Component' ? node.fragment.nodes.filter((child) => child.type === 'SnippetBlock') : []
    const attributes = [
      ...node.attributes.flatMap(attributesOf),
      ...snippets.map((snippet) => ({
        name: `slot:${snippet.expression.name.replace(/^children$/, 'default')}`,
        value: snippetOf(snippet),
      })),
      ...(node.type === 'SvelteComponent' ? [{ name: 'is', value: codeOf(node.expression) }] : []),
    ]
    const children = convertAll(node.fragment.nodes.filter((child) => !snippets.includes(child as AST.SnippetBlock)))
    return element(node.type === 'SvelteComponent' ? 'component' : node.name, attributes, [children], node.start)
  }

  const snippetOf = ({ parameters, body }: AST.SnippetBlock) => arrow(paramsOf(parameters), convertAll(body.nodes))

  function convert(node: Child): Syntax {
    switch (node.type) {
      case 'Text':
        return literal(node.data)
      case 'ExpressionTag':
      case 'HtmlTag':
      case 'RenderTag':
        return codeOf(node.expression)
      case 'IfBlock':
        return when(codeOf(node.test), convertAll(node.consequent.nodes), convertAll(node.alternate?.nodes ?? []))
      case 'EachBlock': {
        const params = [...paramsOf([node.context]), identifier(node.index ?? '$index')]
        return each(codeOf(node.expression), params, convertAll(node.body.nodes))
      }
      case 'AwaitBlock':
        return withValue(paramsOf([node.value]), opaque(node.start), convertAll(node.then?.nodes ?? []))
      case 'KeyBlock':
        return convertAll(node.fragment.nodes)
      default:
        return 'attributes' in node && node.type !== 'SvelteHead' ? convertElement(node) : fragment([])
    }
  }

  /** A constant or a snippet is known to all of its siblings. */
  function convertAll(nodes: Child[]): Syntax {
    let body = fragment(nodes.map(convert))
    for (const node of nodes.toReversed()) {
      if (node.type === 'SnippetBlock') body = withValue([identifier(node.expression.name)], snippetOf(node), body)
      const [declared] = node.type === 'ConstTag' ? node.declaration.declarations : []
      if (declared?.init) body = withValue(paramsOf([declared.id]), codeOf(declared.init), body)
    }
    return body
  }

  // Styles in another language would not parse, and say nothing of the form.
  const unstyled = text.replace(/(<style[^<>]*>)(.*?)(<\/style>|$)/gs, (whole, open, css: string, close) =>
    close ? open + css.replace(/[^\n]/g, ' ') + close : whole,
  )
  const root = parse(unstyled, { modern: true })
  const body = [root.module, root.instance].flatMap((script) =>
    script ? parseScript(textOf(script.content), spanOf(script.content).start) : [],
  )
  return { flavor: 'svelte', body, template: convertAll(root.fragment.nodes) }
}
