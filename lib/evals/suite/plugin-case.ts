import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { isInside } from '../../core/files/paths.ts'
import { mappingOf } from '../../core/mapping.ts'
import { parseYaml } from '../../core/text/yaml.ts'
import { readTestFile } from '../../runs/test-files.ts'
import { readDocument } from '../../skills/read/frontmatter.ts'
import { badScenario, type Draft, type DraftCriterion, type ReadOptions } from './scenario.ts'

type Fields = Record<string, unknown>

const textOf = (value: unknown) => (typeof value === 'string' && value.trim() !== '' ? value.trim() : null)
const positive = (value: unknown) => (Number(value) > 0 ? Number(value) : null)

export const isPluginCase = (dir: string) => existsSync(join(dir, 'prompt.md')) || existsSync(join(dir, 'case.yaml'))

function readPart(file: string): { data: Fields; body: string } {
  const text = existsSync(file) ? readTestFile(file) : ''
  const { data, body, understood, faults } = readDocument(text)
  if (understood || !text.trimStart().startsWith('---')) return { data, body: body.trim() }
  throw badScenario(file, `line ${faults.at(-1)?.line ?? 1}: ${faults.at(-1)?.message}`, 'Fix its frontmatter.')
}

function readCaseFile(file: string): Fields {
  if (!existsSync(file)) return {}
  const text = readTestFile(file)
  try {
    return mappingOf(parseYaml(text))
  } catch (error) {
    throw badScenario(file, messageOf(error), 'Fix the file.')
  }
}

function readGraderFiles(dir: string): Fields[] {
  const files = existsSync(dir) ? readdirSync(dir).filter((name) => /\.md$/i.test(name)) : []
  return files.sort().flatMap((name) => {
    const { data, body } = readPart(join(dir, name))
    return Object.keys(data).length > 0 ? [{ name: name.slice(0, -3), ...data, body }] : []
  })
}

/** A file or folder that a case names, which must be its own. */
function ownPath(dir: string, written: unknown): string {
  const path = join(dir, String(written))
  if (isInside(dir, path) && existsSync(path)) return path
  throw badScenario(dir, `it names ${written}, which is not in that folder`, 'Correct the path.')
}

function toCriterion(grader: Fields, dir: string): DraftCriterion {
  const { name, weight, arm: _, body, criteria, focus, baseline_file, ...check } = grader
  const draft = { text: textOf(criteria) ?? textOf(body) ?? String(name), weight: positive(weight) ?? 1 }
  if (check.type === 'llm')
    return { ...draft, text: focus ? `${draft.text}\n(Judge by: ${JSON.stringify(focus)})` : draft.text }
  if (check.type === 'baseline')
    return { ...draft, text: `${draft.text}\n(At least as good as the reference run ${baseline_file} in the notes.)` }
  if (typeof check.type !== 'string') throw badScenario(dir, `the grader "${name}" has no type`, 'Add "type".')
  const pattern = check.type === 'regex' ? { pattern: String(check.pattern ?? body) } : {}
  // That format counts a subagent's calls too.
  const by = check.type.startsWith('tool_') ? { by: 'any' } : {}
  return { ...draft, text: String(name ?? check.type), check: { ...by, ...check, ...pattern, type: check.type } }
}

/** That format passes on only the variables whose names start with EVAL_. */
function readEnv(written: unknown, warn: ReadOptions['warn']): Record<string, string> {
  const env: Record<string, string> = {}
  for (const [name, value] of Object.entries(mappingOf(written))) {
    if (name.startsWith('EVAL_')) env[name] = String(value)
    else warn(`the variable ${name} was left out, since its name does not start with EVAL_.`)
  }
  return env
}

/** A `claude plugin eval` case. */
export function readPluginCase(dir: string, { warn, skip }: ReadOptions): Draft[] {
  const base = readCaseFile(join(dir, 'case.yaml'))
  const { data, body } = readPart(join(dir, 'prompt.md'))
  const settings = { ...base, ...mappingOf(base.execution), ...data }
  const context = mappingOf(base.context)
  function leaveOut(why: string): Draft[] {
    skip(dir, why)
    return []
  }
  if (context.history_file) return leaveOut('it continues a recorded conversation, which eval cannot')

  const all = [...[base.graders ?? []].flat().map(mappingOf), ...readGraderFiles(join(dir, 'graders'))]
  // The skill is always loaded here, so whether it fires says nothing.
  const graders = all.filter(
    ({ type, tool, arm }) => arm !== 'with-only' && !(type === 'tool_used' && tool === 'Skill'),
  )
  if (graders.length === 0 && all.length > 0) return leaveOut('it only tests whether the skill triggers')
  if (graders.length < all.length) warn(`${dir}: graders that only show whether the skill triggers were left out.`)
  const references = graders.flatMap(({ baseline_file: file }) =>
    file ? `The reference run ${file}:\n${readTestFile(ownPath(dir, file))}` : [],
  )
  const draft: Draft = {
    id: basename(dir),
    source: dir,
    name: textOf(settings.name) ?? undefined,
    notes: [textOf(settings.expected_outcome), ...references].filter(Boolean).join('\n\n'),
    runs: positive(settings.runs),
    empty_start: true,
    task: {
      prompt: body || (textOf(settings.prompt) ?? ''),
      model: textOf(settings.model),
      inputs: [context.add_dirs ?? []].flat().map((path) => ({ from: ownPath(dir, path), to: String(path) })),
      setup_script: context.scaffold_script ? ownPath(dir, context.scaffold_script) : null,
      env: readEnv(settings.env, (message) => warn(`${dir}: ${message}`)),
      system_prompt: textOf(settings.append_system_prompt),
      max_turns: positive(settings.max_turns),
      timeout_seconds: positive(settings.timeout_seconds),
    },
    criteria: graders.map((grader) => toCriterion(grader, dir)),
  }
  return [draft]
}
