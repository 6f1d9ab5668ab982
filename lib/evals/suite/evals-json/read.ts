// Finds the cases in an evals.json. A case that cannot be used is left out by name, unless no case can be.

import { dirname, join } from 'node:path'
import { messageOf } from '../../../core/errors.ts'
import { statOf } from '../../../core/files/paths.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { badScenario, type Draft, type ReadOptions } from '../scenario.ts'
import { readCase } from './case.ts'
import { CASE_LISTS, FILE_LABELS, FOR_ALL_CASES, PROMPTS } from './keys.ts'
import { createLoadingReader } from './loading.ts'
import { Fault, parseValue, type Value } from './value.ts'

const SHAPE = 'It should hold {"evals": [{"id": 1, "prompt": "…", "expectations": ["…"]}]}.'

function findCases(root: Value, file: string, { skip }: ReadOptions): Value[] {
  if (root.type === 'array') return root.items
  const isList = ({ type }: Value) => type === 'array'
  const list =
    root.take(CASE_LISTS, isList) ?? CASE_LISTS.map((key) => root.peek(key)).find((one) => one && isList(one))
  if (!list && PROMPTS.some((key) => root.peek(key)?.text)) return [root]
  if (!list) throw badScenario(file, `line ${root.line}: it has no list of evals`, SHAPE)
  for (const { key, line } of root.unread(FILE_LABELS).filter(({ key, text }) => !text || FOR_ALL_CASES.test(key)))
    skip(`${file}: line ${line}: "${key}"`, 'eval does not use that key beside the list of cases')
  return list.items
}

function idOf(item: Value, at: number): string {
  const key = String(
    item.take(['id', 'eval_id'], ({ type }) => type === 'string' || type === 'number')?.plain ?? at + 1,
  )
  return /^\d+$/.test(key) ? `eval-${key}` : key
}

export async function readCases(file: string, options: ReadOptions): Promise<Draft[]> {
  const text = readTestFile(file)
  if (text.trimStart().startsWith('```'))
    throw badScenario(file, 'line 1: the JSON is inside a Markdown code block', 'Remove the two lines of ```.')
  const root = await parseValue(text).catch((error: unknown) => {
    throw badScenario(file, error instanceof RangeError ? 'it is nested too deeply' : messageOf(error), SHAPE)
  })
  if (!root) throw badScenario(file, 'it is empty', SHAPE)
  const cases = findCases(root, file, options)
  const readLoading = createLoadingReader(root, cases, file, options)

  const drafts: Draft[] = []
  const faults: { id: string; fault: Fault }[] = []
  for (const [at, item] of cases.entries()) {
    const id = idOf(item, at)
    try {
      drafts.push(readCase(item, { id, file, skillDir: options.skillDir, readLoading }))
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      faults.push({ id, fault })
    }
  }

  const [first] = faults
  if (first && drafts.length === 0) {
    const others = faults.length > 1 ? ', and no other case can be used either' : ''
    throw badScenario(
      file,
      `line ${first.fault.line}: in "${first.id}", ${first.fault.message}${others}`,
      first.fault.hint,
    )
  }
  for (const { id, fault } of faults) options.skip(`${file}: line ${fault.line}: the case "${id}"`, fault.reason)
  // NVIDIA's runner builds this image without a word from the evals.json.
  const image = join(dirname(file), 'environment', 'Dockerfile')
  if (statOf(image)) options.skip(image, 'the runs do not start in a container')
  return drafts
}
