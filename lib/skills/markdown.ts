// Reads what a Markdown text refers to. A full parser would take several times as long as all of `validate`.

/** The lines of a Markdown text with code blocks blanked out, and every line where it was. */
export function unfencedLines(text: string): string[] {
  let fence = ''
  return text.split('\n').map((line) => {
    const mayFence = line.includes('```') || line.includes('~~~')
    const [, mark, rest = ''] =
      (mayFence && /^[\s>]{0,80}(?:[-*+] {1,9}|\d{1,9}\. {1,9})?(`{3,}|~{3,})(.*)/.exec(line)) || []
    if (fence) {
      if (mark?.startsWith(fence) && rest.trim() === '') fence = ''
      return ''
    }
    if (mark && !rest.includes('`')) fence = mark
    return fence ? '' : line
  })
}

const CODE_SPAN = /``.{1,500}?``|`[^`]{1,500}`/g

const withoutCodeSpans = (line: string) => line.replace(CODE_SPAN, (span) => ' '.repeat(span.length))

/** The same, with code spans blanked out too. */
export const proseLines = (text: string) => unfencedLines(text).map(withoutCodeSpans)

const INLINE_LINK =
  /\]\((?!https?:|#)\s?(?:<([^<>\n]{1,500})>|((?:[^ \t\n()]|\([^ \t\n()]{0,100}\)){1,500}))(?: {1,9}["'][^\n]{0,200}?["'])? ?\)/g
const DEFINITION = /^ {0,3}\[[^\]^\n]{1,200}\]: {1,80}<?([^ \t\n>]{1,500})>? {0,80}$/gm

/** What hosts replace with the skill's folder. */
const SKILL_FOLDER = /^(?:\{baseDir\}|\$\{CLAUDE_SKILL_DIR\})\//

/** Addresses, and placeholders such as ({name}.md), are not ours to find. */
const FOREIGN =
  /^(?:(?!file:)[a-z][\w+.-]{1,30}:|www\.|\/\/|[\w.-]{1,80}\.(?:com|org|io|dev|net)(?:\/|$))|[{}<>$*…[\]]|\.\.\./i

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

function linkedPaths(text: string): string[] {
  const paths: string[] = []
  for (const pattern of text.includes(']: ') ? [INLINE_LINK, DEFINITION] : [INLINE_LINK]) {
    for (const [, first, second = ''] of text.matchAll(pattern)) {
      const path = (first ?? second).replace(SKILL_FOLDER, '').split(/[#?]/, 1)[0] ?? ''
      if (/[./]/.test(path) && !FOREIGN.test(path)) paths.push(decodePath(path))
    }
  }
  return paths
}

export interface Reference<Verdict> {
  path: string
  /** From 1. */
  line: number
  verdict: Verdict
}

/** Telling code from prose is the slow part, so it is done only for a text in which `judge` finds something. */
function findInProse<Verdict>(
  text: string,
  candidates: string[],
  pathsInLine: (line: string) => string[],
  judge: (path: string) => Verdict | undefined,
): Reference<Verdict>[] {
  const verdicts = new Map<string, Verdict>()
  for (const path of new Set(candidates)) {
    const verdict = judge(path)
    if (verdict !== undefined) verdicts.set(path, verdict)
  }
  if (verdicts.size === 0) return []
  return unfencedLines(text).flatMap((line, index) =>
    [...new Set(pathsInLine(line))].flatMap((path) => {
      const verdict = verdicts.get(path)
      return verdict === undefined ? [] : [{ path, line: index + 1, verdict }]
    }),
  )
}

/** The links to files, outside code, of which `judge` has something to say. */
export function findLinks<Verdict>(text: string, judge: (path: string) => Verdict | undefined): Reference<Verdict>[] {
  const inLine = (line: string) => (line.includes(']') ? linkedPaths(withoutCodeSpans(line)) : [])
  return findInProse(text, linkedPaths(text), inLine, judge)
}

/** A relative path with a folder in it, and no placeholder or wildcard. `file.py:12` names a line of the file. */
const PLAIN_PATH =
  /^((?:\{baseDir\}\/|\$\{CLAUDE_SKILL_DIR\}\/)?[\p{L}\p{N}\x80-\xff_./+-]{1,300})(?:[:#][\w:-]{0,80})?$/u

function pathsInSpans(spans: string[]): string[] {
  return spans
    .flatMap((span) => span.split(/[ "'`]/))
    .flatMap((word) => (word.includes('/') && !word.includes('...') && PLAIN_PATH.exec(word)?.[1]) || [])
}

/** Any stretch with a slash between two backticks. That takes in the prose between two spans, but it is quick. */
const MAY_BE_PATH = /`[^`\n/]*\/[^`\n]*(?=`)/g

/**
 * The paths in backticks, outside code blocks, of which `judge` has something to say. It is asked of those that start
 * in one of `folders`, given in small letters, or that are anchored by a host's name for the skill's folder.
 */
export function findQuotedPaths<Verdict>(
  text: string,
  folders: string[],
  judge: (path: string, isAnchored: boolean) => Verdict | undefined,
): Reference<Verdict>[] {
  function inLine(line: string): string[] {
    if (!line.includes('/')) return []
    // A link's own text is checked with the link.
    return pathsInSpans(line.replace(/\[`[^`]{1,300}`\]\(/g, '(').match(/`[^`]{1,300}`/g) ?? [])
  }
  const starts = ['}', ...folders].map((folder) => `${folder}/`)
  const spans = text.match(MAY_BE_PATH)?.filter((span) => {
    const small = span.toLowerCase()
    return starts.some((start) => small.includes(start))
  })
  return findInProse(text, pathsInSpans(spans ?? []), inLine, (path) => {
    const isAnchored = SKILL_FOLDER.test(path)
    const small = path.toLowerCase().replace(/^\.\//, '')
    if (!isAnchored && !starts.some((start) => small.startsWith(start))) return undefined
    return judge(path.replace(SKILL_FOLDER, ''), isAnchored)
  })
}
