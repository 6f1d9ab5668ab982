// Cuts a Markdown text at its headings. Joined, the sections are the text again.

import { linesOf, parseBlocks } from '../../skills/markdown/parser.ts'

export interface Section {
  /** Empty for the text before the first heading. */
  title: string
  text: string
}

interface Heading {
  level: number
  title: string
  /** Its lines, as indexes from 0, with `end` left out. */
  start: number
  end: number
}

/** Not those in code, a comment, a list or a quote. */
function headingsOf(text: string): Heading[] {
  const blocks = parseBlocks(text)
  return blocks.flatMap((block, at) => {
    if (block.type !== 'heading_open' || block.level > 0) return []
    return { level: Number(block.tag.slice(1)), title: blocks[at + 1]?.content ?? '', ...linesOf(block) }
  })
}

/** A heading with no text of its own, such as the document's title, stays with the section after it. */
function cutAt(lines: string[], headings: Heading[]): Section[] {
  const sections: Section[] = []
  const parts = [{ title: '', start: 0, end: 0 }, ...headings]
  let from = 0
  for (const [at, { title, end }] of parts.entries()) {
    const to = parts[at + 1]?.start ?? lines.length
    if (lines.slice(end, to).every((line) => line.trim() === '')) continue
    sections.push({ title, text: lines.slice(from, to).join('') })
    from = to
  }
  const last = sections.at(-1)
  if (last) last.text += lines.slice(from).join('')
  return sections
}

/** Cuts at the headings of `level` and above: by default, the highest level of which there are several. */
export function splitAtHeadings(text: string, level?: number): Section[] {
  const headings = headingsOf(text)
  const isRepeated = (depth: number) => headings.filter((heading) => heading.level === depth).length > 1
  const chosen = level ?? [1, 2, 3, 4, 5].find(isRepeated) ?? 6
  const lines = text.split(/(?<=\n)/)
  const cuts = headings.filter((heading) => heading.level <= chosen)
  return cutAt(lines, cuts)
}
