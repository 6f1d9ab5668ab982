// Reads the files of a `claude plugin eval` suite, and knows the line of each key for an error.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, type UserError } from '../../../core/errors.ts'
import { isInside, namesIn, statOf } from '../../../core/files/paths.ts'
import { isMapping, mappingOf } from '../../../core/mapping.ts'
import { parseJson } from '../../../core/text/json.ts'
import { parseYaml } from '../../../core/text/yaml.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { entryAt } from '../../../skills/read/entries.ts'
import { readDocument } from '../../../skills/read/frontmatter.ts'
import { badScenario } from '../scenario.ts'

export type Fields = Record<string, unknown>

/** A Markdown file with frontmatter, a YAML file, or one item of it. */
export interface Part {
  data: Fields
  body: string
  /** An error that points at the line of this key, or else at the part's first. */
  refuse(key: string, fault: string, hint: string): UserError
}

export const textOf = (value: unknown) => (typeof value === 'string' && value.trim() !== '' ? value.trim() : null)

/** The names in a folder, in order and without the hidden ones. */
export const visibleNamesIn = (dir: string) =>
  namesIn(dir)
    .filter((name) => !name.startsWith('.'))
    .sort()

/** Looks for keys from the line `from` on, which counts from 0. */
function refuserFor(file: string, lines: string[], from = 0): Part['refuse'] {
  return (key, fault, hint) => {
    const hasKey = (at: number) => entryAt(lines, at, at + 1)?.key === key || lines[at]?.includes(` ${key}: `)
    const at = lines.findIndex((_, at) => at >= from && hasKey(at))
    return badScenario(file, `line ${Math.max(at, from) + 1}: ${fault}`, hint)
  }
}

/** A file that is not there is an empty part. */
export function readMarkdownPart(file: string): Part {
  const text = existsSync(file) ? readTestFile(file) : ''
  const { data, body, understood, faults, lines } = readDocument(text)
  if (understood || !text.trimStart().startsWith('---'))
    return { data, body: body.trim(), refuse: refuserFor(file, lines) }
  throw badScenario(file, `line ${faults.at(-1)?.line ?? 1}: ${faults.at(-1)?.message}`, 'Fix its frontmatter.')
}

/** The lines on which the items of the top-level list `graders` start. */
function findGraderLines(lines: string[]): number[] {
  const key = lines.findIndex((line) => line.startsWith('graders:'))
  const items = lines.flatMap((line, at) => (at > key && /^ *-( |$)/.test(line) ? at : []))
  const indentAt = (at = 0) => lines[at]?.indexOf('-')
  return items.filter((at) => indentAt(at) === indentAt(items[0]))
}

export function readCaseFile(file: string): Part & { graders: Part[] } {
  const text = existsSync(file) ? readTestFile(file) : ''
  let data: unknown
  try {
    data = parseYaml(text) ?? {}
  } catch (error) {
    throw badScenario(file, messageOf(error), 'Fix the file.')
  }
  if (!isMapping(data)) throw badScenario(file, 'line 1: it is not a set of keys and values', 'Fix the file.')
  const lines = text.split('\n')
  const starts = findGraderLines(lines)
  const graders = [data.graders ?? []]
    .flat()
    .map((grader, at) => ({ data: mappingOf(grader), body: '', refuse: refuserFor(file, lines, starts[at]) }))
  return { data, body: '', refuse: refuserFor(file, lines), graders }
}

/** A file that is not there is `undefined`. */
export async function readJsonFile(file: string): Promise<unknown> {
  if (!statOf(file)?.isFile()) return undefined
  const text = readTestFile(file)
  try {
    return await parseJson(text)
  } catch (error) {
    throw badScenario(file, messageOf(error), 'Fix the file.')
  }
}

/** A file or folder that a case names under `key`, which must be its own. */
export function ownPath(dir: string, written: unknown, part: Part, key: string): string {
  const path = join(dir, String(written))
  if (isInside(dir, path) && existsSync(path)) return path
  throw part.refuse(key, `it names ${written}, which is not in the case's folder`, 'Correct the path.')
}

/** The number under `key`, if there is one. */
export function readPositive(value: unknown, part: Part, key: string): number | null {
  if (value === undefined || value === null) return null
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value)
  throw part.refuse(key, `"${key}" cannot be ${JSON.stringify(value)}`, 'Give a number above 0, or leave it out.')
}
