// waza's `tasks_from`: a CSV file with a row for each task.

import { dirname } from 'node:path'
import { messageOf } from '../../../core/errors.ts'
import { isInside, realPath } from '../../../core/files/paths.ts'
import { own } from '../../../core/mapping.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import type { SuiteOptions } from '../formats.ts'
import { badScenario } from '../scenario.ts'
import { Field, Unusable } from './field.ts'
import { findPath } from './files.ts'

interface Row {
  record: Record<string, string>
  info: { lines: number }
}

const columnName = (header: string) => (/^(?:id|name|prompt)$/i.test(header) ? header.toLowerCase() : header)

async function readRows(file: string): Promise<Row[]> {
  const { parse } = await import('csv-parse/sync')
  const text = readTestFile(file)
  const hint = 'Save it with commas between the cells, and a first row that names a "prompt" column.'
  let rows: Row[]
  try {
    rows = parse(text, {
      columns: (header: string[]) => header.map(columnName),
      info: true,
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    })
  } catch (error) {
    throw badScenario(file, messageOf(error), hint)
  }
  if (rows[0]?.record.prompt === undefined)
    throw badScenario(file, 'line 1: it has no "prompt" column, or no rows', hint)
  return rows
}

/** Each row, as the task file that would say the same. */
export async function readPromptTable(suite: Field, options: SuiteOptions): Promise<Field[]> {
  const [table, dir] = [suite.get('tasks_from'), dirname(suite.file)]
  const file = findPath(table, [dir])
  if (!isInside(realPath(dir), realPath(file)))
    throw new Unusable(table, `${file} is outside the suite's folder`, 'Put it beside the suite.')
  options.hide(file)
  const [first = 1, last = Infinity] = suite
    .get('range')
    .items()
    .map((bound) => bound.count() || undefined)
  const inputs = suite.get('inputs').entries()
  const shared = Object.fromEntries(inputs.map((input) => [input.key, input.text() ?? '']))
  return (await readRows(file)).slice(first - 1, last).flatMap(({ record, info }, at) => {
    const variables = { ...shared, ...record }
    const name = record.name || `row-${at + 1}`
    const unfilled: string[] = []
    const prompt = record.prompt?.replace(/\{\{([^{}]{0,200})\}\}/g, (whole, inner: string) => {
      const [, key = ''] = /^\.Vars\.(\w+)$/.exec(inner.trim()) ?? []
      const value = inner.trim() === '.TaskName' ? name : own(variables, key)
      if (value === undefined) unfilled.push(whole)
      return value ?? whole
    })
    const task = { id: record.id || name, name, inputs: { prompt } }
    const field = new Field({ file, placeOf: () => undefined }, 'the row', task, { line: info.lines })
    if (unfilled.length === 0) return field
    options.skip(`The case "${name}" (${field.place})`, `eval has no value for ${unfilled[0]} in its prompt`)
    return []
  })
}
