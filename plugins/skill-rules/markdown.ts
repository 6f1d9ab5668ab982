/** The lines of a Markdown text with code blocks and code spans blanked out, and every line where it was. */
export function proseLines(text: string): string[] {
  let fence = ''
  return text.split('\n').map((line) => {
    const [, mark, rest] = /^[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}|~{3,})(.*)/.exec(line) ?? []
    if (fence) {
      if (mark?.startsWith(fence) && rest?.trim() === '') fence = ''
      return ''
    }
    if (mark && !rest?.includes('`')) fence = mark
    return fence ? '' : line.replace(/``.{1,500}?``|`[^`]{1,500}`/g, (span) => ' '.repeat(span.length))
  })
}

const LINK =
  /\]\(\s*(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))(?:\s+["'][^\n]{0,200}?["'])?\s*\)|^ {0,3}\[[^\]^]{1,200}\]:\s+<?([^\s>]{1,500})>?\s*$/g

/** The relative paths that a text links to, with their lines from 1. */
export function localLinks(text: string): { path: string; line: number }[] {
  if (!text.includes('](') && !text.includes(']: ')) return []
  return proseLines(text).flatMap((line, index) =>
    [...(line.includes(']') ? line.matchAll(LINK) : [])].flatMap((match) => {
      const path = (match[1] ?? match[2] ?? match[3] ?? '')
        .replace(/^(\{baseDir\}|\$\{CLAUDE_SKILL_DIR\})\//, '')
        .replace(/[#?].*/, '')
      // Addresses, absolute paths and placeholders such as (url) or ({name}.md) are not ours to find.
      const foreign = /^([a-z][\w+.-]*:|www\.|[/~])|[{}<>$*…]|\.\.\./i.test(path) || !/[./]/.test(path)
      return foreign ? [] : [{ path: decodePath(path), line: index + 1 }]
    }),
  )
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}
