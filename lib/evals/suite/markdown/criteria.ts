// Reads a scenario's criteria from a list, a table or plain lines, each with the check that stands under it.

import { linesOf, parseSpans, type Token } from '../../../skills/markdown/parser.ts'
import type { DraftCriterion } from '../scenario.ts'
import { looksLikeCommand } from '../words.ts'
import { parseLines, type Reporter, withoutColour } from './blocks.ts'
import { type CheckLine, isUnfinished, readCheck } from './check-line.ts'
import { findCheck } from './check-name.ts'

/** A line of text, or a whole block that is not divided. */
interface Piece {
  /** `item` is the first line of a list's item, and `text` any other line. `break` is a heading or a rule. */
  kind: 'item' | 'text' | 'fence' | 'table' | 'break'
  /** Without its indentation, and an item without its mark. */
  text: string
  /** An index into the file's lines. */
  line: number
  indent: number
  /** The cells of a table, without its head. */
  rows?: string[][]
  /** Set once it has been taken as a check, or as more of one. */
  isCheck?: boolean
}

/** A criterion while it is being read. */
interface Entry {
  text: string
  fences: string[]
  check?: CheckLine & Pick<Piece, 'line' | 'indent'>
}

const MAX_CHECK_LINES = 50

const indentOf = (line = '') => Math.max(0, line.search(/\S/))

const ITEM_MARK = /^(?:[-*+]|\d{1,9}[.)])[ \t]+/

function readRows(blocks: Token[], from: number): string[][] {
  const rows: string[][] = []
  for (let at = from; blocks[at]?.type !== 'table_close'; at++) {
    const { type, content } = blocks[at] as Token
    if (type === 'tr_open') rows.push([])
    if (type === 'inline') rows.at(-1)?.push(content)
  }
  return rows.slice(1)
}

function toPieces(written: string[], firstLine: number): Piece[] {
  // A list that is indented as a whole is no code block.
  const margin = written.reduce((least, line) => (line.trim() ? Math.min(least, indentOf(line)) : least), Infinity)
  const lines = written.map((line) => withoutColour(line).slice(margin))
  const blocks = parseLines(lines)
  return blocks.flatMap((block, at): Piece[] => {
    const { start, end } = linesOf(block)
    const source = () => lines.slice(start, end).join('\n')
    const piece = (kind: Piece['kind'], text: string, offset = 0): Piece => ({
      kind,
      text,
      line: firstLine + start + offset,
      indent: indentOf(lines[start + offset]),
    })
    if (block.type === 'heading_open' && !block.markup.startsWith('#'))
      return [piece('text', blocks[at + 1]?.content ?? '')]
    if (block.type === 'heading_open' || block.type === 'hr') return [piece('break', '')]
    if (block.type === 'fence') return [piece('fence', source())]
    if (block.type === 'table_open') return [{ ...piece('table', source()), rows: readRows(blocks, at) }]
    let text = block.type === 'paragraph_open' ? blocks[at + 1]?.content : undefined
    // A check that is indented too far is a code block to CommonMark, and "[Outcome]: signed" defines a link.
    if (block.type === 'code_block') text = block.content
    if (block.type === 'reference_definition') text = source().replace(/^[^[]*/, '')
    const startsItem = blocks[at - 1]?.type === 'list_item_open'
    return (text?.split('\n') ?? []).flatMap((line, offset) => {
      if (line.trim() === '') return []
      if (/^\*\*[^*]+\*\*:?\s*$/.test(lines[start + offset] ?? '')) return piece('break', '', offset)
      if (startsItem && offset === 0) return piece('item', line.trim())
      // CommonMark takes an item that is indented too far, or that follows a sentence, for more of the paragraph.
      const item = line.trim().replace(ITEM_MARK, '')
      return piece(item === line.trim() ? 'text' : 'item', item, offset)
    })
  })
}

function withoutComments(text: string): string {
  let result = ''
  let from = 0
  for (const { kind, offset, value } of text.includes('<!--') ? parseSpans(text) : []) {
    if (kind !== 'comment') continue
    result += text.slice(from, offset)
    from = offset + value.length
  }
  return result + text.slice(from)
}

/** The check in a text, if it is plainly meant as one. */
function findPlainCheck(text: string, line: number, { warn, refuse }: Reporter): CheckLine | undefined {
  return findCheck(text, {
    warn: (message) => warn(line, message),
    refuse: (fault, hint) => refuse(line, fault, hint),
  })
}

/** A row's number is dropped, a cell may hold its check, and the other cells are its text. */
function readRow(cells: string[], { line, indent }: Piece, reporter: Reporter): Entry {
  const checks = cells.map((cell) => findPlainCheck(cell, line, reporter))
  const words = cells.filter((cell, at) => !checks[at] && !/^(?:\d*\.?|[-–—])$/.test(cell))
  const check = checks.find(Boolean)
  return { text: words.join(': '), fences: [], check: check && { ...check, line, indent } }
}

function groupEntries(pieces: Piece[], reporter: Reporter): Entry[] {
  const { warn, refuse } = reporter
  const entries: Entry[] = []
  const items = pieces.filter(({ kind }) => kind === 'item')
  const margin = items.reduce((least, { indent }) => Math.min(least, indent), Infinity)
  const hasList = items.length > 0 || pieces.some(({ kind }) => kind === 'table')
  /** The criterion that more lines may be added to. */
  let open: Entry | undefined

  function addCriterion({ text, line, indent }: Piece, check: CheckLine | undefined): void {
    open = { text: text.replace(/^\[[ xX]\]\s+/, ''), fences: [] }
    entries.push(open)
    if (check?.type === 'command' && looksLikeCommand(check.value.replace(/^`([^`]*)`$/, '$1')))
      throw refuse(line, 'this command stands under no criterion', 'Indent it under the one that it tests.')
    if (check?.mayBeProse)
      warn(line, `"${check.name}:" is not indented under a criterion, so the grader gets it as text.`)
    else if (check) open.check = { ...check, line, indent }
  }

  function addLine(entry: Entry, piece: Piece, previous: Piece | undefined): void {
    const { check } = entry
    const followsCheck = check !== undefined && previous?.isCheck === true && piece.line === previous.line + 1
    if (followsCheck && isUnfinished(check, piece.text)) {
      if (piece.line - check.line >= MAX_CHECK_LINES)
        throw refuse(check.line, `the check has more than ${MAX_CHECK_LINES} lines`, 'Move the commands into a script.')
      check.value = `${check.value.replace(/\\$/, '').trimEnd()} ${piece.text}`
      piece.isCheck = true
    } else if (followsCheck && piece.kind === 'text' && piece.indent > check.indent) {
      const hint = 'Write the check on one line, and the text of the criterion above it.'
      throw refuse(piece.line, 'it is not clear whether this line is more of the check', hint)
    } else entry.text += ` ${piece.kind === 'item' ? '- ' : ''}${piece.text}`
  }

  for (const [at, piece] of pieces.entries()) {
    const { kind, text, line, indent } = piece
    const previous = pieces[at - 1]
    const check = kind === 'item' || kind === 'text' ? findPlainCheck(text, line, reporter) : undefined
    const isOuterItem = kind === 'item' && indent <= margin + (check ? 0 : 1)
    if (kind === 'break') open = undefined
    else if (kind === 'fence') entries.at(-1)?.fences.push(text)
    else if (kind === 'table' && open && (indent > margin || open.text.endsWith(':'))) open.fences.push(text)
    else if (kind === 'table') {
      for (const cells of piece.rows ?? []) entries.push(readRow(cells, piece, reporter))
      open = undefined
    } else if (open && check && !isOuterItem) {
      if (open.check)
        throw refuse(line, `criterion ${entries.length} has two checks`, 'Give each check a criterion of its own.')
      open.check = { ...check, line, indent }
      piece.isCheck = true
    } else if (isOuterItem || (!hasList && !(previous?.isCheck && indent > 0))) addCriterion(piece, check)
    else if (open && (indent > 0 || line === (previous?.line ?? 0) + 1)) addLine(open, piece, previous)
    else if (check) throw refuse(line, 'this check stands under no criterion', 'Indent it under the one that it tests.')
    else open = undefined
  }
  return entries
}

/** The criteria in these lines, the first of which has the index `firstLine` in the file. */
export function readCriteria(lines: string[], firstLine: number, reporter: Reporter): DraftCriterion[] {
  return groupEntries(toPieces(lines, firstLine), reporter).flatMap(({ text: written, fences, check }) => {
    const whole = withoutComments(written).trim() || check?.value
    if (!whole) return []
    const [, label = '', text = whole] = /^[*_]*\[([^\]]{1,30})\](?!\()[*_:]*\s*(.+)$/s.exec(whole) ?? []
    return {
      text: [text, ...fences].join('\n'),
      type: label.replace(/^./, (letter) => letter.toUpperCase()),
      ...(check && { check: readCheck(check, (fault, hint) => reporter.refuse(check.line, fault, hint)) }),
    }
  })
}
