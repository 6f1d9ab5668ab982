import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { filesUnder, PROJECT } from '../support/sandbox.ts'
import { commandTables } from '../support/tables.ts'
import { codeBlocksOf, MANUAL, markdownUnder, tokensOf } from './pages.ts'

const inlineTokensOf = (page) => tokensOf(page).flatMap(({ children }) => children ?? [])

/** A page's relative links and images, each with its path from the project's root. */
function linksOf(page) {
  const targets = inlineTokensOf(page).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
  return targets
    .filter((target) => !target.startsWith('https://'))
    .map((target) => {
      const [path, anchor] = target.split('#')
      return { page, target, anchor, path: path ? join(dirname(page), path) : page }
    })
}

const headingsOf = (page) =>
  tokensOf(page).flatMap(({ content }, index, tokens) => (tokens[index - 1]?.type === 'heading_open' ? content : []))

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  headingsOf(page).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

test('every relative link and anchor in the manual leads somewhere', () => {
  const links = MANUAL.flatMap(linksOf)
  const leadsSomewhere = ({ path, anchor }) =>
    existsSync(join(PROJECT, path)) && (!anchor || anchorsOf(path).includes(anchor))
  const dead = links.filter((link) => !leadsSomewhere(link)).map(({ page, target }) => `${page}: ${target}`)
  assert.deepEqual(dead, [])
  assert.ok(links.length > 100)
})

test('the README leads to every page of the manual', () => {
  const linked = linksOf('README.md').map(({ path }) => path)
  assert.deepEqual(
    markdownUnder('docs').filter((page) => !linked.includes(page)),
    [],
  )
})

test('every source file and folder that the manual names is there', () => {
  const paths = MANUAL.flatMap(inlineTokensOf)
    .filter(({ type, content }) => type === 'code_inline' && /^(lib|plugins|hooks|test|build|examples)\//.test(content))
    .map(({ content }) => content)
  assert.deepEqual(
    paths.filter((path) => !existsSync(join(PROJECT, path))),
    [],
  )
  assert.ok(paths.length > 10)
})

test('every message that a heading of Troubleshooting quotes is one that the source holds', () => {
  const source = ['lib', 'plugins'].flatMap((dir) => Object.values(filesUnder(join(PROJECT, dir)))).join('\n')
  const headings = headingsOf('docs/troubleshooting.md').join('\n')
  const quotes = [...headings.matchAll(/"(?:… )?([^"]+)"/g)].map(([, quote]) => quote)
  assert.deepEqual(
    quotes.filter((quote) => !source.includes(quote)),
    [],
  )
  assert.ok(quotes.length > 10)
})

/** The lines of a page's shell blocks, and its code spans. */
function codeLinesOf(page) {
  const blocks = codeBlocksOf(page).filter(({ language }) => ['sh', 'yaml'].includes(language))
  const spans = inlineTokensOf(page).filter(({ type }) => type === 'code_inline')
  return [...blocks, ...spans].flatMap(({ content }) => content.split('\n'))
}

test('every command and flag that the skills and the manual mention is real', () => {
  const tables = commandTables()
  const everyFlag = Object.values(tables).flatMap(Object.values).flat()
  let checked = 0
  for (const page of [...MANUAL, ...markdownUnder('skills'), ...markdownUnder('templates')]) {
    for (const line of codeLinesOf(page)) {
      const [, tool, name, rest = line] = /(skill-writer|chain-loader|skillgendev) ([a-z]+)(.*)/.exec(line) ?? []
      // In a skill, a flag on its own is one of ours too.
      if (!tool && (!page.startsWith('skills') || line.includes('npx'))) continue
      const known = tool ? tables[tool][name] : everyFlag
      const flags = rest.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? []
      assert.deepEqual(known && flags.filter((flag) => !known.includes(flag)), [], `${page}: ${line}`)
      if (tool) checked++
    }
  }
  assert.ok(checked > 50)
})
