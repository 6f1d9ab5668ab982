// Sets up the CommonMark parser. Loading it takes a good part of Node's own start, so import this module lazily.

import MarkdownIt, { type Token } from 'markdown-it'
import { positionsIn } from '../../core/text/text.ts'

export type { Token }

const [readHtmlBlock] = new MarkdownIt('zero').disable('paragraph').enable('html_block').block.ruler.getRules('')

function createParser() {
  const parser = new MarkdownIt('commonmark', { maxNesting: 100 }).disable(['emphasis', 'autolink', 'entity'])
  // Nothing is rendered, so an address stays as it was written, whatever its scheme.
  parser.normalizeLink = (address) => address
  parser.validateLink = () => true

  // Authors put Markdown inside tags such as <example>, and an agent reads it as that. Only a comment hides text.
  parser.block.ruler.at(
    'html_block',
    (state, line, ...rest) => {
      const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0)
      const isComment = state.src.startsWith('<!--', start) && start < Number(state.env.lastCommentEnd)
      return isComment && readHtmlBlock?.(state, line, ...rest) === true
    },
    { alt: ['paragraph', 'reference', 'blockquote'] },
  )

  // markdown-it gives a block its lines, but no place to what is inside one.
  parser.inline.State = class extends parser.inline.State {
    override push(...args: Parameters<InstanceType<typeof parser.inline.State>['push']>) {
      const token = super.push(...args)
      token.meta = { offset: this.pos }
      return token
    }
  }
  return parser
}

const PARSER = createParser()
let parserWithTables: typeof PARSER | undefined

/**
 * The blocks of a text that has Unix line ends, as markdown-it's tokens. The text of each `inline` token is not
 * parsed, since few need it. A link definition has its address as its `content`.
 */
export function parseBlocks(text: string, { tables = false } = {}): Token[] {
  if (tables) parserWithTables ??= createParser().enable('table')
  const parser = (tables && parserWithTables) || PARSER
  const tokens: Token[] = []
  const env = { lastCommentEnd: text.lastIndexOf('-->'), references: Object.create(null) }
  parser.block.parse(text, parser, env, tokens)
  for (const token of tokens) {
    if (token.type === 'reference_definition') token.content = env.references[String(token.meta?.label)].href
  }
  return tokens
}

/** A block's lines as indexes from 0, with `end` left out. */
export const linesOf = ({ map }: Token) => ({ start: map?.[0] ?? 0, end: map?.[1] ?? 0 })

export interface Span {
  kind: 'link' | 'code' | 'comment'
  /** A link's address, or the text of the others. */
  value: string
  /** Where it starts in the text. */
  offset: number
  /** How many line breaks come before it. */
  line: number
  /** It lies within a link's text. */
  isInLink: boolean
}

function describeSpan(token: Token): Pick<Span, 'kind' | 'value'> | undefined {
  if (token.type === 'link_open') return { kind: 'link', value: String(token.attrGet('href')) }
  if (token.type === 'image') return { kind: 'link', value: String(token.attrGet('src')) }
  if (token.type === 'code_inline') return { kind: 'code', value: token.content }
  if (token.type === 'html_inline' && token.content.startsWith('<!--')) return { kind: 'comment', value: token.content }
  return undefined
}

function parseInline(text: string): Token[] {
  const tokens: Token[] = []
  PARSER.inline.parse(text, PARSER, {}, tokens)
  return tokens
}

/** The links, images, code spans and comments in the text of a paragraph or a heading. */
export function parseSpans(text: string): Span[] {
  const positionOf = positionsIn(text)
  return parseInline(text).flatMap((token) => {
    const span = describeSpan(token)
    if (!span) return []
    const offset = Number(token.meta?.offset)
    return { ...span, offset, line: positionOf(offset).line - 1, isInLink: token.level > 0 }
  })
}

/** A paragraph's text with spaces in the place of its code spans. */
function blankCodeSpans(text: string): string {
  let result = ''
  for (const { type, markup, content, meta } of parseInline(text)) {
    if (type !== 'code_inline') continue
    const start = Number(meta?.offset)
    const end = text.indexOf(markup, start + markup.length + content.length) + markup.length
    result += text.slice(result.length, start) + text.slice(start, end).replace(/[^\n]/g, ' ')
  }
  return result + text.slice(result.length)
}

/** The prose and the comments on each line of a text, without code and without the marks of lists and headings. */
export function proseLines(text: string): string[] {
  const lines = text.split('\n').fill('')
  for (const token of parseBlocks(text)) {
    if (token.type !== 'inline' && token.type !== 'html_block') continue
    const { start, end } = linesOf(token)
    const prose = token.content.includes('`') ? blankCodeSpans(token.content) : token.content
    for (const [index, line] of prose.split('\n', end - start).entries()) lines[start + index] = line
  }
  return lines
}
