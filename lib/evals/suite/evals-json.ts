import { basename, dirname, isAbsolute, normalize, resolve } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { mappingOf } from '../../core/mapping.ts'
import { parseJson } from '../../core/text/json.ts'
import { readTestFile } from '../../runs/test-files.ts'
import { isBuiltInCheck, mainFieldOf } from './checks.ts'
import { badScenario, type Draft, type DraftCriterion, type ReadOptions } from './scenario.ts'

const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat())
const firstText = (...values: unknown[]) =>
  values.find((value): value is string => typeof value === 'string' && value.trim() !== '')

function readExpectation(value: unknown, file: string): DraftCriterion {
  const { text, description, assertion, name, id: _, check, ...rest } = mappingOf(value)
  const inline = isBuiltInCheck(rest.type) && mainFieldOf(rest.type) in rest
  const test = inline ? rest : mappingOf(check)
  const wording = firstText(value, text, description, assertion, check, name, inline && JSON.stringify(rest))
  const hint = 'Give a sentence, or an object with "text".'
  if (!wording) throw badScenario(file, `the expectation ${JSON.stringify(value)} has no text`, hint)
  return { text: wording, ...(typeof test.type === 'string' && { check: { ...test, type: test.type } }) }
}

function readInput(written: unknown, file: string, skillDir: string) {
  const path = String(written).replaceAll('\\', '/')
  const from = [skillDir, dirname(file), dirname(dirname(file))].map((base) => resolve(base, path)).find(statOf)
  if (!from) throw badScenario(file, `the input file ${path} does not exist`, "Give its path from the skill's folder.")
  return { from, to: isAbsolute(path) || normalize(path).startsWith('..') ? basename(path) : normalize(path) }
}

/** skill-creator's evals.json, in the variants that people have. */
export async function readEvalsJson(file: string, { skillDir }: ReadOptions): Promise<Draft[]> {
  const hint = 'It should hold {"evals": [{"id": 1, "prompt": "…", "expectations": ["…"]}]}.'
  const parsed = await parseJson(readTestFile(file)).catch((error: unknown) => {
    throw badScenario(file, messageOf(error), hint)
  })
  const evals = Array.isArray(parsed) ? parsed : mappingOf(parsed).evals
  if (!Array.isArray(evals)) throw badScenario(file, 'it has no list of evals', hint)
  return evals.map(mappingOf).map((item, at) => {
    const key = item.id ?? item.eval_id ?? at + 1
    const expected = firstText(item.expected_output)
    const expectations = [item.expectations, item.assertions].flatMap(listOf)
    const criteria = expectations.length > 0 ? expectations : listOf(expected)
    const inputs = listOf(item.files).map((path) => readInput(path, file, skillDir))
    const prompt = firstText(item.prompt, item.query) ?? ''
    const listing = prompt && inputs.length > 0 ? `\n\nInput files: ${inputs.map(({ to }) => to).join(', ')}` : ''
    return {
      id: /^\d+$/.test(String(key)) ? `eval-${key}` : String(key),
      source: file,
      name: firstText(item.name, item.eval_name),
      notes: expected && `The expected output: ${expected}`,
      task: { prompt: prompt + listing, inputs },
      criteria: criteria.map((value) => readExpectation(value, file)),
    }
  })
}
