// Newer models have one tool, which runs JavaScript that calls the others. This reads what such a script asks for.

import { parseLine, textOf } from '../common/fields.ts'

/** What the model sent: a script, a patch, or the JSON of a function's arguments. */
export interface ModelCall {
  name: string
  source: string
}

const LITERAL_VALUE = /\b(cmd|chars)["']?: ?("(?:[^"\\\n]|\\.){0,20000}"|'(?:[^'\\\n]|\\.){0,20000}'|`[^`]{0,20000}`)/g

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

const unescaped = (literal: string) =>
  literal.slice(1, -1).replace(/\\(.)/g, (_, next: string) => ESCAPES[next] ?? next)

export const mentionsTool = ({ name, source }: ModelCall, tool: string) =>
  name === tool || (name === 'exec' && source.includes(`${tool}(`))

/** The values of one argument in each use of a tool. A script that puts one together stands for it, whole. */
export function argumentsOf(call: ModelCall, tool: string, key: 'cmd' | 'chars'): string[] {
  if (!mentionsTool(call, tool)) return []
  if (call.name === tool) return [textOf(parseLine(call.source)[key])]
  const literals = [...call.source.matchAll(LITERAL_VALUE)].filter(([, found]) => found === key)
  if (literals.length === 0 && call.source.includes(key)) return [call.source]
  return literals.map(([, , literal = '']) => unescaped(literal))
}

/** The command line inside one that Codex prints as `/bin/bash -lc 'LINE'`. */
export const unwrapCommand = (printed: string) =>
  printed
    .replace(/^\S+ -l?c /, '')
    .replace(
      /'([^']{0,20000})'|"((?:[^"\\]|\\.){0,20000})"/gs,
      (_, single?: string, double = '') => single ?? double.replace(/\\(.)/gs, '$1'),
    )
