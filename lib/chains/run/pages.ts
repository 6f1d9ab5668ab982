import { UserError } from '../../core/errors.ts'
import { plural } from '../../core/text/text.ts'

/** An agent's shell shows 30,000 characters. With its heading and its command, a page stays under 28,000. */
const PAGE_CHARACTERS = 27_000

/** Splits a text at line ends where it can. Joined, the pages are the text again. */
function paginate(text: string): string[] {
  const pages: string[] = []
  let start = 0
  while (text.length - start > PAGE_CHARACTERS) {
    const window = text.slice(start, start + PAGE_CHARACTERS)
    const lineEnd = window.lastIndexOf('\n') + 1
    const splitsPair = /[\ud800-\udbff]$/.test(window)
    const length = lineEnd > PAGE_CHARACTERS / 2 ? lineEnd : PAGE_CHARACTERS - Number(splitsPair)
    pages.push(window.slice(0, length))
    start += length
  }
  return [...pages, text.slice(start)]
}

export function pageOf(text: string, number = 1): { text: string; number: number; pages: number } {
  const pages = paginate(text)
  const page = pages[number - 1]
  if (page !== undefined) return { text: page, number, pages: pages.length }
  throw new UserError('usage', `There is no page ${number}: the text has ${plural(pages.length, 'page')}`, {
    hint: `Give a page from 1 to ${pages.length}.`,
  })
}
