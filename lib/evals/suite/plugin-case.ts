// Reads a `claude plugin eval` case: a folder with prompt.md or case.yaml, its graders and its mocks.

import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { mappingOf } from '../../core/mapping.ts'
import { type Fields, ownPath, readCaseFile, readMarkdownPart, readPositive, textOf } from './plugin-case/files.ts'
import { readGraders } from './plugin-case/graders.ts'
import { readMocks } from './plugin-case/mocks.ts'
import { findPlugin } from './plugin-case/plugin.ts'
import { PLUGIN_CASE } from './plugin-case/type.ts'
import type { Draft, ReadOptions } from './scenario.ts'

const CASE_KEYS = ['name', 'runs', 'expected_outcome', 'plugins', 'context']
const RUN_KEYS = ['prompt', 'model', 'max_turns', 'timeout_seconds', 'append_system_prompt', 'env']
const CONTEXT_KEYS = ['scaffold_script', 'add_dirs', 'history_file']

/** These are labels, or ask for what only the user can grant. */
const UNUSED_KEYS = ['schema_version', 'description', 'tags', 'allowed_tools']

export const isPluginCase = (dir: string) => existsSync(join(dir, 'prompt.md')) || existsSync(join(dir, 'case.yaml'))

/** That format passes on only the variables whose names start with EVAL_. */
function readEnv(written: unknown, skipped: string[]): Record<string, string> {
  const env: Record<string, string> = {}
  for (const [name, value] of Object.entries(mappingOf(written))) {
    if (name.startsWith('EVAL_')) env[name] = String(value)
    else skipped.push(`The variable ${name} was left out: its name does not start with EVAL_.`)
  }
  return env
}

const noteOtherKeys = (fields: Fields, known: string[]) =>
  Object.keys(fields)
    .filter((key) => !known.includes(key))
    .map((key) => `The key "${key}" was left out: eval does not read it there.`)

export async function readPluginCase(dir: string, { skillDir, warn, skip }: ReadOptions): Promise<Draft[]> {
  const base = readCaseFile(join(dir, 'case.yaml'))
  const prompt = readMarkdownPart(join(dir, 'prompt.md'))
  const { execution, graders: _, ...head } = base.data
  const settings = { ...head, ...mappingOf(execution), ...prompt.data }
  const context = mappingOf(settings.context)
  const partWith = (key: string) => (key in prompt.data ? prompt : base)
  const numberAt = (key: string) => readPositive(settings[key], partWith(key), key)
  const pathAt = (key: string, written: unknown) => ownPath(dir, written, partWith('context'), key)
  function leaveOut(why: string): Draft[] {
    skip(dir, why)
    return []
  }
  if (context.history_file) return leaveOut('it continues a recorded conversation, which eval cannot')

  const plugin = await findPlugin(dir, settings.plugins, skillDir)
  const mocks = await readMocks(dir, plugin)
  const graders = readGraders(base.graders, { dir, plugin, mocks, warn })
  if (graders.criteria.length === 0 && graders.skipped.length > 0)
    return leaveOut(`none of its graders applies. ${graders.skipped.join(' ').slice(0, -1)}`)
  const skipped = [
    ...graders.skipped,
    ...plugin.others.map(
      (name) => `The plugin "${name}" was left out, but for its mocks: a run has only the skill's own.`,
    ),
    ...noteOtherKeys(settings, [...CASE_KEYS, ...RUN_KEYS, ...UNUSED_KEYS]),
    ...noteOtherKeys(context, CONTEXT_KEYS),
  ]
  const env = readEnv(settings.env, skipped)
  const draft: Draft = {
    id: basename(dir),
    source: dir,
    name: textOf(settings.name) ?? undefined,
    type: PLUGIN_CASE,
    notes: [textOf(settings.expected_outcome), ...graders.references].filter(Boolean).join('\n\n'),
    runs: numberAt('runs'),
    empty_start: true,
    skipped,
    task: {
      prompt: prompt.body || (textOf(settings.prompt) ?? ''),
      model: textOf(settings.model),
      inputs: [context.add_dirs ?? []].flat().map((path) => ({ from: pathAt('add_dirs', path), to: String(path) })),
      setup_script: context.scaffold_script ? pathAt('scaffold_script', context.scaffold_script) : null,
      env,
      system_prompt: textOf(settings.append_system_prompt),
      max_turns: numberAt('max_turns'),
      timeout_seconds: numberAt('timeout_seconds'),
      ...(mocks.length > 0 && { mocks }),
      ...(graders.forbidsSkill && { should_load: false }),
    },
    criteria: graders.criteria,
  }
  return [draft]
}
