// Finds the files that a Markdown text refers to, by a link or by a path in backticks.
//
// Parsing takes several times as long as all else that `validate` does to a file. So a quick search first lists
// whatever looks like a reference, code and comments included, and the text is parsed only if one of those matters.

import { uniqueBy } from '../../core/lists.ts'

export interface Reference {
  kind: 'link' | 'path'
  path: string
  /** The host's name for the skill's folder that a path in backticks starts with, such as `{baseDir}/`. */
  anchor?: string
}

/** What hosts replace with the skill's folder. */
const SKILL_FOLDER = /^(?:\{baseDir\}|\$\{CLAUDE_SKILL_DIR\})\//

/** Addresses, and placeholders such as ({name}.md), are not ours to find. */
const FOREIGN =
  /^(?:(?!file:)[a-z][\w+.-]{1,30}:|www\.|\/\/|[\w.-]{1,80}\.(?:com|org|io|dev|net)(?:\/|$))|[{}<>$*…[\]]|\.\.\./i

/** A relative path with no placeholder or wildcard. `file.py:12` names a line of the file. */
const PLAIN_PATH = /^((?:\{baseDir\}\/|\$\{CLAUDE_SKILL_DIR\}\/)?[\p{L}\p{N}_./+-]{1,300})(?:[:#][\w:-]{0,80})?$/u

const MAY_BE_LINK = /\]\(\s{0,80}(?!https?:|#)(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))/g
const MAY_BE_DEFINITION = /\]:(?<=^[\s>*+-]{0,40}\[[^\]\n]{1,200}\]:)\s{0,80}(?:<([^<>\n]{1,500})>|(\S{1,500}))/gm
/** Any stretch with a slash between two backticks, which takes in the prose between two spans. */
const MAY_BE_PATH = /`[^`\n/]*\/[^`\n]*(?=`)/g

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

/** The file that a link's address names, if it names one. */
function linkedFile(address: string): Reference[] {
  const path = address.replace(SKILL_FOLDER, '').split(/[#?]/, 1)[0] ?? ''
  if (!/[./]/.test(path) || FOREIGN.test(path)) return []
  return [{ kind: 'link', path: decodePath(path) }]
}

/** The paths in a code span that are anchored, or that start in one of `folders`. */
function quotedPaths(code: string, folders: string[]): Reference[] {
  const lowerCase = code.toLowerCase()
  if (!lowerCase.includes('}/') && !folders.some((folder) => lowerCase.includes(`${folder}/`))) return []
  return code.split(/[ "'`]/).flatMap((word): Reference[] => {
    const written = word.includes('...') ? undefined : PLAIN_PATH.exec(word)?.[1]
    if (!written) return []
    const anchor = SKILL_FOLDER.exec(written)?.[0]
    const start = written.toLowerCase().replace(/^\.\//, '')
    if (!anchor && !folders.some((folder) => start.startsWith(`${folder}/`))) return []
    return [{ kind: 'path', path: written.replace(SKILL_FOLDER, ''), anchor }]
  })
}

/** Whatever looks like a reference, found without the parser, and so in code and comments too. */
export function possibleReferences(text: string, folders?: string[]): Reference[] {
  const links = [...text.matchAll(MAY_BE_LINK), ...text.matchAll(MAY_BE_DEFINITION)]
  const paths = folders && text.match(MAY_BE_PATH)?.flatMap((code) => quotedPaths(code, folders))
  return [...links.flatMap(([, bracketed, bare = '']) => linkedFile(bracketed ?? bare)), ...(paths ?? [])]
}

/** The references of the link definitions, and of the paragraphs and headings that `isSuspect` picks. */
async function parseReferences(text: string, isSuspect: (text: string) => boolean, folders?: string[]) {
  const { linesOf, parseBlocks, parseSpans } = await import('./parser.ts')
  const mayRefer = (content: string) => content.includes('](') || (content.includes('`') && content.includes('/'))
  return parseBlocks(text).flatMap((block) => {
    const firstLine = linesOf(block).start + 1
    // [^1]: starts a footnote.
    if (block.type === 'reference_definition' && !String(block.meta?.label).startsWith('^'))
      return linkedFile(block.content).map((reference) => ({ ...reference, line: firstLine }))
    if (block.type !== 'inline' || !mayRefer(block.content) || !isSuspect(block.content)) return []
    return parseSpans(block.content).flatMap(({ kind, value, line, isInLink }) => {
      // A link's own text is checked with the link.
      const paths = kind === 'code' && folders && !isInLink ? quotedPaths(value, folders) : []
      const references = kind === 'link' ? linkedFile(value) : paths
      return references.map((reference) => ({ ...reference, line: firstLine + line }))
    })
  })
}

/**
 * The references, outside code blocks and comments, on which `judge` gives a verdict, each with its line from 1.
 * Paths in backticks count only if `folders` is given: the skill's own, in lowercase.
 */
export async function findReferences<Verdict>(
  text: string,
  judge: (reference: Reference) => Verdict | undefined,
  folders?: string[],
) {
  const verdicts = new Map<string, Verdict | undefined>()
  const keyOf = ({ kind, path, anchor }: Reference) => `${kind} ${anchor} ${path}`
  function judgeOnce(reference: Reference): Verdict | undefined {
    const key = keyOf(reference)
    if (!verdicts.has(key)) verdicts.set(key, judge(reference))
    return verdicts.get(key)
  }

  const isSuspect = (part: string) => possibleReferences(part, folders).some((one) => judgeOnce(one) !== undefined)
  if (!isSuspect(text)) return []
  const references = await parseReferences(text, isSuspect, folders)
  return uniqueBy(references, (reference) => `${reference.line} ${keyOf(reference)}`).flatMap((reference) => {
    const verdict = judgeOnce(reference)
    return verdict === undefined ? [] : [{ ...reference, verdict }]
  })
}
