import { join } from 'node:path'
import { statOf } from '../../core/files/paths.ts'
import { excerpt } from '../../core/text/text.ts'
import { proseLines } from '../../skills/markdown.ts'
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
  const [left, right] = [a, b].map((name) => /^(\D*)(\d+(?:[-._]\d+(?=[-._ ]))*)/.exec(name)?.slice(1).join('') ?? name)
  return (
    collator.compare(left?.replace(/[._]/g, '-') ?? '', right?.replace(/[._]/g, '-') ?? '') || collator.compare(a, b)
  )
}

function readPhase(dir: string, file: string): Phase {
  let text = ''
  try {
    text = readText(join(dir, file))
  } catch {
    // Validation reports it, and then nothing is written.
  }
  const body = text.replace(/^---\n.*?\n---\n/s, (frontmatter) => frontmatter.replace(/[^\n]/g, ''))
  const lines = body.split('\n')
  const prose = proseLines(body)
  const heading = lines[prose.findIndex((line) => /^#{1,3} +\S/.test(line))]?.replace(/^#+/, '')
  const hints = prose.flatMap((line, at) =>
    DECISION.test(line) ? [{ line: at + 1, text: excerpt(lines[at] ?? '', 120) }] : [],
  )
  return { file, title: excerpt(heading ?? file.replace(/\.md$/i, ''), 80), hints: hints.slice(0, MAX_HINTS) }
}

/** A skill's phases/*.md, in natural order. */
export function readPhases(skillDir: string): Phase[] {
  const dir = join(skillDir, 'phases')
  return namesIn(dir)
    .filter((name) => /\.md$/i.test(name) && !statOf(join(dir, name))?.isDirectory())
    .sort(byNumbers)
    .map((name) => readPhase(dir, name))
}
