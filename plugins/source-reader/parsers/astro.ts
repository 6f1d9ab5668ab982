import { parseScript } from './script.ts'
import type { Parsed } from './source.ts'
import { replaceSpans, type SpanKind } from './spans.ts'

const blank = (text: string) => text.replace(/[^\n]/g, ' ')

const NOT_MARKUP: SpanKind[] = [
  [/<!--/g, /-->/g],
  [/<!doctype/gi, />/g],
  [/<(script|style)\b[^<>]*(?=\/>)/gi, /\/>/g],
  [/<script\b/gi, /<\/script>/gi],
  [/<style\b/gi, /<\/style>/gi],
]

/** One with no `>` matches too, so that its text is not searched again for each `<` in it. */
const VOID_TAG = /<(?:input|br|hr|img|meta|link|source)\b(?:[^>"{]|"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\})*>?/g
const selfClosed = (tag: string) => tag.replace(/\/?>$/, '/>')

/** Astro's markup is JSX once comments and scripts are blanked and void tags closed. Lines stay where they were. */
export function parseAstro(text: string): Parsed {
  const frontmatter = /(?:^\s*|\n)---\n(.*?)(?<=\n)---/s.exec(text)
  const code = frontmatter?.[1] ?? ''
  const start = frontmatter ? frontmatter.index + frontmatter[0].length : 0
  const markup = replaceSpans(text.slice(start), NOT_MARKUP, blank).replace(VOID_TAG, selfClosed)
  const [statement] = parseScript(`<>${markup}</>`, Math.max(0, start - 2), true)
  const template = statement?.type === 'ExpressionStatement' ? statement.expression : undefined
  return { flavor: 'astro', body: parseScript(code, text.indexOf(code)), template }
}
