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

const INLINE_LINK =
  /\]\(\s?(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))(?: +["'][^\n]{0,200}?["'])? ?\)/g
const DEFINITION = /^ {0,3}\[[^\]^\n]{1,200}\]: +<?([^\s>]{1,500})>? *$/gm

/** Addresses, absolute paths and placeholders such as ({name}.md) are not ours to find. */
const FOREIGN = /^([a-z][\w+.-]*:|www\.|[/~])|[{}<>$*…]|\.\.\./i

function localPaths(text: string): string[] {
  const matches = [...text.matchAll(INLINE_LINK), ...(text.includes(']: ') ? text.matchAll(DEFINITION) : [])]
  return matches
    .map(([, first, second]) => (first ?? second ?? '').replace(/^(\{baseDir\}|\$\{CLAUDE_SKILL_DIR\})\/|[#?].*/g, ''))
    .filter((path) => /[./]/.test(path) && !FOREIGN.test(path))
    .map(decodePath)
}

/** The relative links, outside code, whose path fails `exists`. Lines count from 1. */
export function deadLinks(text: string, exists: (path: string) => boolean): { path: string; line: number }[] {
  const dead = new Set([...new Set(localPaths(text))].filter((path) => !exists(path)))
  // Telling code from prose is the slow part, and most texts never need it.
  if (dead.size === 0) return []
  return proseLines(text).flatMap((line, index) =>
    localPaths(line)
      .filter((path) => dead.has(path))
      .map((path) => ({ path, line: index + 1 })),
  )
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}
