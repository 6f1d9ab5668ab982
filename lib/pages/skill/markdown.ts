import { excerpt, printable } from '../../core/text/text.ts'

const oneLine = (text: string) => printable(text).replace(/\s+/g, ' ').trim()

/**
 * An app's words as plain text in Markdown. Entities, where a backslash would not do: a host runs !`…`, fills in $1
 * and attaches @file before any Markdown is read.
 */
export const plain = (text: string) =>
  oneLine(text)
    .replace(/[\\*[\]|]|(?<!\w)_|_(?!\w)|^[#>+-]|\.(?<=^\d+\.)(?= )/g, '\\$&')
    .replace(/[`<]|&(?=#?\w+;)|\$(?=[\w{])|(?<!\w)@|(?<=\])\(/g, (character) => `&#${character.charCodeAt(0)};`)

/** As code where that is safe. */
export const code = (text: string) =>
  /[`\n]|\$[\w{]|<!--|(?<!\w)@|!$/.test(text) || text.trim() === '' ? plain(text) : `\`${oneLine(text)}\``

const hex = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`

/** Each escape is matched whole, so that `\\@` is not taken for `\@`. */
const UNSAFE_IN_PATTERN = /\\?([@`\t\n\r]|\$(?=[\w{])|!$| (?= |$)|(?<!\(\?)<(?=!--)|(?<=\(\?<!)-(?=-))|\\./gs

/** A regular expression as code. What a host would act on is written as an escape that matches the same. */
export function patternCode(pattern: string): string {
  const safe = pattern.replace(UNSAFE_IN_PATTERN, (found, unsafe?: string) => (unsafe ? hex(unsafe) : found))
  return code(excerpt(safe, 400))
}

/** A bar ends a cell even within code. */
const cell = (text: string) => text.replace(/(?<!\\)\|/g, '\\|')

export const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.map(cell).join(' | ')} |`).join('\n')

export const bullets = (items: string[]) => items.map((item) => `- ${item}`).join('\n')

/** Nothing, if there is nothing to say. */
export const section = (title: string, ...parts: (string | false)[]) => {
  const body = parts.filter(Boolean).join('\n\n')
  return body && `## ${title}\n\n${body}`
}

/** JSON that is safe in a code block, a host's substitutions and a script element. */
export const safeJson = (value: unknown) =>
  JSON.stringify(value).replace(
    /[`<\u2028\u2029]|\$(?=[\w{])|(?<!\w)@/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
