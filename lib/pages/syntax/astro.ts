import { parseScript } from './script.ts'
import type { Source } from './source.ts'

const blank = (text: string) => text.replace(/[^\n]/g, ' ')

const NOT_MARKUP = /<!--.*?-->|<!doctype[^>]*>|<(script|style)\b[^>]*\/>|<(script|style)\b.*?<\/\2>/gis
const VOID_TAG = /(<(?:input|br|hr|img|meta|link|source)\b(?:[^>"{]|"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\})*?)\/?>/g

/** Astro's markup is JSX once comments and scripts are blanked and void tags closed. Lines stay where they were. */
export function parseAstro(text: string): Omit<Source, 'file' | 'text'> {
  const [head = '', code = ''] = /^\s*---\n(.*?)^---/ms.exec(text) ?? []
  const markup = text.slice(head.length).replace(NOT_MARKUP, blank).replace(VOID_TAG, '$1/>')
  const [statement] = parseScript(`<>${markup}</>`, Math.max(0, head.length - 2), true)
  const template = statement?.type === 'ExpressionStatement' ? statement.expression : undefined
  return { flavor: 'astro', body: parseScript(code, text.indexOf(code)), template }
}
