import { parse } from 'angular-html-parser'
import { expressionAt, handlerAt, parametersOf } from './script.ts'
import {
  apply,
  type Branch,
  camelCase,
  each,
  element,
  foldBranches,
  fragment,
  handlerName,
  identifier,
  joined,
  literal,
  type Markup,
  type Syntax,
  TRUE,
  when,
  withValue,
} from './source.ts'

type Child = ReturnType<typeof parse>['rootNodes'][number]
type Element = Extract<Child, { kind: 'element' }>
type Block = Extract<Child, { kind: 'block' }>

const OPTIONS = {
  canSelfClose: true,
  isTagNameCaseSensitive: true,
  tokenizeAngularBlocks: true,
  tokenizeAngularLetDeclaration: true,
}

export function parseAngular(text: string, base: number): Syntax {
  const startOf = (node: { sourceSpan: { start: { offset: number } } }) => base + node.sourceSpan.start.offset

  /** A pipe becomes a call of a function that nothing defines, so its result is unknown. */
  function codeOf(code: string, start: number): Syntax {
    const [value = '', ...pipes] = code.split(/(?<!\|)\|(?!\|)(?![^(]*\))/)
    return pipes.reduce(
      (inner, pipe) => apply(identifier(`|${pipe.trim().split(':')[0]}`), [inner]),
      expressionAt(value, start),
    )
  }

  const interpolated = (value: string, start: number) =>
    value.split(/(\{\{.*?(?:\}\}|$))/s).flatMap((part, index) => {
      if (index % 2 && part.endsWith('}}')) return [codeOf(part.slice(2, -2), start)]
      return part ? [literal(part)] : []
    })

  function attributesOf({ attrs }: Element): Markup['attributes'] {
    return attrs.flatMap(({ name, value, ...attribute }): Markup['attributes'] => {
      const start = startOf(attribute)
      const bare = camelCase(name.replace(/^[[(]+(attr\.)?|(?<![\])])[\])]+$/g, ''))
      if (/^[*#]/.test(name)) return []
      if (name.startsWith('('))
        return [{ name: handlerName(bare.replace('ngSubmit', 'submit')), value: handlerAt(value, start) }]
      if (!name.startsWith('['))
        return [{ name: bare, value: value === '' ? TRUE : joined(interpolated(value, start)) }]
      const isModel = ['ngModel', 'formControl', 'formField'].includes(bare) || /^\[\((value|checked)/.test(name)
      return [bare, ...(isModel ? ['$model'] : [])].map((key) => ({ name: key, value: codeOf(value, start) }))
    })
  }

  function loop(head: string, start: number, body: Syntax): Syntax {
    const [, name = '', list = ''] = /^\s*(?:let\s+)?(\w+)\s+of\s+([^;]*)/s.exec(head) ?? []
    const index = /\b(\w+)\s*=\s*\$?index|index as (\w+)/.exec(head)
    return each(codeOf(list, start), parametersOf(`${name}, ${index?.[1] ?? index?.[2] ?? '$index'}`), body)
  }

  const equals = (subject: string, value: string, start: number) => codeOf(`(${subject}) === (${value})`, start)

  /** What a directive puts into an element. It is given its key, or else takes the element's own text for it. */
  function translated(node: Element): Syntax | undefined {
    const directive = node.attrs.find(({ name }) => /^\[?(translate|transloco|jhiTranslate)\]?$/.test(name))
    // `yes` and `no` are for HTML's own attribute of that name.
    if (!directive || ['yes', 'no'].includes(directive.value)) return undefined
    const translation = (...args: Syntax[]) => apply(identifier('|translate'), args)
    if (directive.name.startsWith('[') && directive.value) return translation(codeOf(directive.value, startOf(node)))
    if (directive.value) return translation(joined(interpolated(directive.value, startOf(node))))
    const parts = node.children.map((child) => {
      const key = child.kind === 'text' ? child.value.trim() : ''
      if (key === '' || key.includes('{{')) return convertAll([child], '')
      // Words with no translation are shown as they are, while a bare key is no label.
      const fallback = /^[\w-]+$/.test(key.replaceAll('.', '_')) && /[_.]\w|^[A-Z]+$/.test(key) ? [] : [literal(key)]
      return translation(literal(key), ...fallback)
    })
    return fragment(parts)
  }

  function convertElement(node: Element, subject: string): Syntax {
    const start = startOf(node)
    const written = (name: string) => node.attrs.find((attribute) => attribute.name === name)?.value
    const children = translated(node) ?? convertAll(node.children, written('[ngSwitch]') ?? subject)
    const tag = node.name === 'ng-content' ? 'slot' : node.name
    let body: Syntax = element(tag, attributesOf(node), [children], start)
    const [head, test, value] = ['*ngFor', '*ngIf', '*ngSwitchCase'].map(written)
    if (head) body = loop(head, start, body)
    if (value) body = when(equals(subject, value, start), body)
    return test ? when(codeOf(test.replace(/;.*|\sas\s+\w+\s*$/s, ''), start), body) : body
  }

  function branchOfBlock(node: Block, subject: string): Branch | undefined {
    const start = startOf(node)
    const [first = ''] = node.parameters.map(({ expression }) => expression)
    const body = convertAll(node.children, node.name === 'switch' ? first : subject)
    if (node.name === 'if') return { kind: 'if', test: codeOf(first, start), body }
    if (node.name === 'case') return { test: equals(subject, first, start), body }
    if (node.name.startsWith('else')) return { kind: 'else', test: first ? codeOf(first, start) : undefined, body }
    if (['empty', 'placeholder', 'loading', 'error'].includes(node.name)) return undefined
    if (node.name !== 'for') return { body }
    return { body: loop(node.parameters.map(({ expression }) => expression).join(';'), start, body) }
  }

  function convertAll(nodes: Child[], subject: string): Syntax {
    const all = foldBranches(nodes, (node) => {
      if (node.kind === 'block') return branchOfBlock(node, subject)
      if (node.kind === 'element') return { body: convertElement(node, subject) }
      if (node.kind !== 'text' || !node.value.trim()) return undefined
      return { body: fragment(interpolated(node.value, startOf(node))) }
    })
    const lets = nodes.filter((node) => node.kind === 'letDeclaration')
    return lets.reduceRight(
      (inner: Syntax, node) => withValue([identifier(node.name)], codeOf(node.value, startOf(node)), inner),
      fragment(all),
    )
  }

  const { rootNodes, errors } = parse(text, OPTIONS)
  if (errors.length === 0) return convertAll(rootNodes, '')
  // Before Angular 17, a bare @ or } was text.
  const older = parse(text, { ...OPTIONS, tokenizeAngularBlocks: false, tokenizeAngularLetDeclaration: false })
  if (older.errors[0]) throw new SyntaxError(older.errors[0].msg)
  return convertAll(older.rootNodes, '')
}
