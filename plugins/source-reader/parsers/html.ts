import { parseDocument } from 'htmlparser2'
import { MARKS, maskTags, type ServerTag } from './server-tags.ts'
import {
  each,
  element,
  fragment,
  joined,
  literal,
  type Markup,
  opaque,
  type Parsed,
  type Syntax,
  special,
  TRUE,
  when,
} from './source.ts'

type Child = ReturnType<typeof parseDocument>['children'][number]
type Piece = Syntax | ServerTag

const isTag = (piece: Piece): piece is ServerTag => 'kind' in piece && !('type' in piece)

/** A loop over the fields of a form object, whatever it calls each of them. */
const OVER_FIELDS = /\bin [\w.]{0,80}(form|formset|\.(visible_)?fields(\(\))?)( if\b|$)/i

function syntaxOf({ kind, detail, start }: ServerTag): Syntax {
  if (kind === 'text') return literal(detail)
  if (kind === 'include' || kind === 'gap' || kind === 'markup') return special(`#${kind}`, detail, start)
  return kind === 'value' ? opaque(start) : fragment([])
}

/**
 * Nests the siblings between a tag that opens and its end. What is not closed among them is left open to the last.
 * `pieces` is a stack, with the next one on top.
 */
function nest(pieces: Piece[], isInner = false): { body: Syntax; closer?: ServerTag } {
  const body: Syntax[] = []
  for (let piece = pieces.pop(); piece; piece = pieces.pop()) {
    if (!isTag(piece)) body.push(piece)
    else if (isInner && (piece.kind === 'end' || piece.kind === 'else')) return { body: fragment(body), closer: piece }
    else body.push(readBlock(piece, pieces))
  }
  return { body: fragment(body) }
}

function readBlock(tag: ServerTag, pieces: Piece[]): Syntax {
  const opensBlock =
    ['if', 'loop', 'block', 'definition'].includes(tag.kind) || (tag.kind === 'gap' && /\bdo\b/.test(tag.detail))
  if (!opensBlock) return syntaxOf(tag)
  const { body, closer } = nest(pieces, true)
  const otherwise = closer?.kind === 'else' ? readBlock({ ...closer, kind: 'if' }, pieces) : undefined
  if (tag.kind === 'if') return when(opaque(tag.start), body, otherwise)
  if (tag.kind === 'loop') {
    const rows = each(opaque(tag.start), [], body)
    return OVER_FIELDS.test(tag.detail) ? fragment([special('#gap', tag.detail, tag.start), rows]) : rows
  }
  return tag.kind === 'definition' ? fragment([]) : fragment([syntaxOf(tag), body])
}

/** Plain HTML, and the HTML in a server's templates. */
export function parseHtml(text: string): Parsed {
  const { masked, tagOf } = maskTags(text)
  function piecesOf(written: string): Piece[] {
    return written.split(MARKS).flatMap((part, index) => {
      const isMark = index % 2 === 1
      if (isMark) return tagOf(part) ?? literal('')
      return part ? literal(part) : []
    })
  }

  function attributesOf(attribs: Record<string, string>): Markup['attributes'] {
    let isConditional = false
    return Object.entries(attribs).flatMap(([written, value]) => {
      const parts = piecesOf(value).map((part) => {
        if (!isTag(part)) return part
        return part.kind === 'text' ? literal(part.detail) : opaque(part.start)
      })
      // A tag among the attributes ends up in a name, as in {% if x %}required{% endif %}.
      return piecesOf(written).flatMap((piece) => {
        if (isTag(piece)) isConditional = piece.kind === 'if' || piece.kind === 'else'
        if (isTag(piece) || piece.type !== 'StringLiteral') return []
        if (isConditional) return { name: piece.value, value: opaque(0) }
        const empty = piece.value === 'value' ? literal('') : TRUE
        return { name: piece.value, value: value === '' ? empty : joined(parts) }
      })
    })
  }

  function convert(nodes: Child[]): Syntax {
    const pieces = nodes.flatMap((node): Piece[] => {
      if (node.type === 'text') return piecesOf(node.data)
      if (node.type !== 'tag' || !('attribs' in node) || node.name === 'template') return []
      // A browser takes all that is in a textarea for its value.
      const children = node.name === 'textarea' ? [] : [convert(node.children)]
      return [element(node.name, attributesOf(node.attribs), children, node.startIndex ?? 0)]
    })
    return nest(pieces.reverse()).body
  }

  return { flavor: 'html', body: [], template: convert(parseDocument(masked, { withStartIndices: true }).children) }
}
