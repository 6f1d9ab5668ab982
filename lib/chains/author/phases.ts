import { join } from 'node:path'
import { statOf } from '../../core/files/paths.ts'
import { excerpt } from '../../core/text/text.ts'
import { parseBlocks, proseLines } from '../../skills/markdown/parser.ts'
import { readDocument } from '../../skills/read/frontmatter.ts'
import { namesIn } from '../file/folders.ts'
import { readText } from '../file/read.ts'

export interface Phase {
  /** Its name within phases/. */
  file: string
  title: string
  /** The lines whose wording suggests that the agent must choose. */
  hints: { line: number; text: string }[]
}

const MAX_HINTS = 3

const DECISION =
  /\b(if\b.{1,120}\b(then|else|skip|stop|abort|retry|repeat|proceed|continue|go|return)|otherwise|depending on|whether|either\b.{1,80}\bor|(choose|decide|select) (one|between|which)|(go|loop|return) back to|(repeat|retry|loop) until|ask the user)\b|如果|否则/i

const collator = new Intl.Collator('en', { numeric: true })

/** 01-5-fix comes between 01-plan and 02-build, which no collator knows. */
function byNumbers(a: string, b: string): number {
  return collator.compare(numberOf(a), numberOf(b)) || collator.compare(a, b)
}

/** A name up to the end of its number, whose parts are joined by hyphens. */
function numberOf(name: string): string {
  const start = /^\D*\d+(?:[-._]\d+(?=[-._ ]))*/.exec(name)?.[0] ?? name
  return start.replace(/[._]/g, '-')
}

function readPhase(dir: string, file: string): Phase {
  let text = ''
  try {
    text = readText(join(dir, file))
  } catch {
    // Validation reports it, and then nothing is written.
  }
  return describePhase(file, text)
}

export function describePhase(file: string, text: string): Phase {
  const { body } = readDocument(text)
  const firstLine = text.slice(0, text.length - body.length).split('\n').length
  const lines = body.split('\n')
  const blocks = parseBlocks(body)
  const headingAt = blocks.findIndex(({ type, tag }) => type === 'heading_open' && ['h1', 'h2', 'h3'].includes(tag))
  const heading = headingAt < 0 ? undefined : blocks[headingAt + 1]?.content
  const hints = proseLines(body).flatMap((line, at) =>
    DECISION.test(line) ? [{ line: firstLine + at, text: excerpt(lines[at] ?? '', 120) }] : [],
  )
  return { file, title: excerpt(heading || file.replace(/\.md$/i, ''), 80), hints: hints.slice(0, MAX_HINTS) }
}

/** A skill's phases/*.md, in natural order. */
export function readPhases(skillDir: string): Phase[] {
  const dir = join(skillDir, 'phases')
  return namesIn(dir)
    .filter((name) => /\.md$/i.test(name) && !statOf(join(dir, name))?.isDirectory())
    .sort(byNumbers)
    .map((name) => readPhase(dir, name))
}
