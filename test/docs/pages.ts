// Reads the manual's pages as a person who follows them does.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import MarkdownIt from 'markdown-it'
import { PROJECT } from '../support/sandbox.ts'

export const markdownUnder = (dir) =>
  readdirSync(join(PROJECT, dir), { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(dir, file))

export const MANUAL = ['README.md', 'CONTRIBUTING.md', ...markdownUnder('docs')]

export const tokensOf = (page) => new MarkdownIt().parse(readFileSync(join(PROJECT, page), 'utf8'), {})

/** A page's code blocks. `file` is set where the paragraph before a block says "save this as `FILE`". */
export function codeBlocksOf(page) {
  const tokens = tokensOf(page)
  return tokens.flatMap(({ type, info, content }, index) => {
    if (type !== 'fence') return []
    const file = /save this as `([^`]+)`/i.exec(tokens[index - 2]?.content)?.[1]
    return [{ language: info, content, file }]
  })
}

/** In order, each `{file, content}` to save, and each `{command, output}` of a `console` block. */
export function stepsOf(page) {
  return codeBlocksOf(page).flatMap(({ language, content, file }) => {
    if (file) return [{ file, content }]
    if (language !== 'console') return []
    const [, ...entries] = content.split(/^\$ /m)
    return entries.map((entry) => {
      const [command, ...lines] = entry.split('\n')
      return { command, output: lines.join('\n') }
    })
  })
}
