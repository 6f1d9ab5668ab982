// Where Vally, waza and skill-up keep a skill's suite, and how such a file is known.

import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { ancestors, namesIn } from '../../../core/files/paths.ts'
import { unique } from '../../../core/lists.ts'
import { mappingOf } from '../../../core/mapping.ts'
import { parseYaml } from '../../../core/text/yaml.ts'
import { readTestFile } from '../../../runs/test-files.ts'

/** As far up as the root of plugins/PLUGIN/skills/SKILL. */
const MAX_LEVELS = 4
const PROJECT_FILES = ['.vally.yaml', '.waza.yaml']

export const isYaml = (path: string) => /\.ya?ml$/i.test(path)

/** Such as eval.yaml, eval.vally.yaml and smoke-eval.yaml. */
export const hasSuiteName = (path: string) => isYaml(path) && /(?:^|[._-])evals?[._-]/i.test(basename(path))

export const hasPlainName = (path: string) => /^eval\.ya?ml$/.test(basename(path))

export const isAnySuite = (path: string) => hasSuiteName(path) || basename(path) === 'evals.json'

/** The top level of a YAML file; nothing if it cannot be read, which is for its reader to say. */
export function peekYaml(file: string): Record<string, unknown> {
  try {
    return isYaml(file) ? mappingOf(parseYaml(readTestFile(file))) : {}
  } catch {
    return {}
  }
}

export function suitesIn(dir: string): string[] {
  const files = namesIn(dir).flatMap((name) => (name.startsWith('.') ? [] : join(dir, name)))
  return files.filter((file) => hasSuiteName(file) || 'stimuli' in peekYaml(file)).sort()
}

function suiteRoots(project: string): string[] {
  const configured = PROJECT_FILES.flatMap((name) => mappingOf(peekYaml(join(project, name)).paths).evals ?? [])
  return ['evals', 'tests', ...configured].map((path) => resolve(project, String(path)))
}

/** The suite files of a skill that lie outside its evals/ folder. */
export function findYamlSuites(name: string, skillDir: string): string[] {
  // Beside SKILL.md, a file with any other name is likelier a part of the skill.
  const own = [...suitesIn(skillDir).filter(hasPlainName), ...suitesIn(join(skillDir, 'tests'))]
  const plugin = basename(dirname(dirname(skillDir)))
  const folders = unique([name, basename(skillDir)]).flatMap((folder) => [folder, join(plugin, folder)])
  for (const project of ancestors(skillDir).slice(0, MAX_LEVELS + 1)) {
    const found = suiteRoots(project).flatMap((root) => folders.flatMap((folder) => suitesIn(join(root, folder))))
    if (found.length > 0 || existsSync(join(project, '.git'))) return unique([...own, ...found])
  }
  return own
}
