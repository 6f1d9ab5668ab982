// The formats in which scenarios are kept. Each is one reader and one row here.

import { basename } from 'node:path'
import { isMapping } from '../../core/mapping.ts'
import { readEvalsJson } from './evals-json.ts'
import { isPluginCase, readPluginCase } from './plugin-case.ts'
import type { Draft, ReadOptions } from './scenario.ts'
import { hasSuiteName, isYaml, peekYaml, suitesIn } from './yaml/places.ts'

/** For a suite that is spread over several files. */
export interface SuiteOptions extends ReadOptions {
  /** Told of a file or folder that belongs to the suite, and so is no scenario of its own. */
  claim(path: string): void
  /** The same, for one that holds criteria or a solution. Unless it `mayBeInput`, no agent ever sees it. */
  hide(path: string, options?: { mayBeInput: boolean }): void
  /** The real paths of what is hidden and may not be an input. */
  withheld: ReadonlySet<string>
}

export interface SuiteFormat {
  /** A folder that is claimed is read as a whole, and not searched further. */
  kind: 'file' | 'folder'
  /** `isNamed` says that the user gave this very path, and a search did not come upon it. */
  claims(path: string, isNamed: boolean): boolean
  read(path: string, options: SuiteOptions): Draft[] | Promise<Draft[]>
  /** Its suites name other files, so they are read before anything else is. */
  namesFiles?: true
}

function yamlFormat(fits: (top: Record<string, unknown>) => boolean, read: SuiteFormat['read']): SuiteFormat {
  return { kind: 'file', claims: (path) => fits(peekYaml(path)), read, namesFiles: true }
}

const hasAny = (top: object, keys: string[]) => keys.some((key) => Object.hasOwn(top, key))

/** The keys under which tools that we do not read list their cases. */
const LISTS_OF_CASES = ['evals', 'tests', 'cases', 'test_cases', 'tasks', 'prompts', 'should_trigger_prompts']

/** A case.yaml or a prompt.md in such a folder is a part of that suite. */
const holdsYamlSuite = (dir: string): boolean => suitesIn(dir).some((file) => formatOf('file', file)?.namesFiles)

/** The first that claims a path reads it. */
const FORMATS: SuiteFormat[] = [
  { kind: 'folder', claims: (dir) => isPluginCase(dir) && !holdsYamlSuite(dir), read: readPluginCase },
  {
    kind: 'file',
    claims: (path, isNamed) => (isNamed ? /\.json$/i.test(path) : basename(path) === 'evals.json'),
    read: readEvalsJson,
  },
  yamlFormat(
    (top) => hasAny(top, ['stimuli', 'scenarios']),
    async (path, options) => (await import('./yaml/vally.ts')).readVally(path, options),
  ),
  yamlFormat(
    (top) => hasAny(top, ['tasks', 'tasks_from']) && hasAny(top, ['skill', 'config', 'graders', 'metrics']),
    async (path, options) => (await import('./yaml/waza.ts')).readWaza(path, options),
  ),
  yamlFormat(
    ({ cases }) => isMapping(cases) && hasAny(cases, ['files']),
    async (path, options) => (await import('./yaml/skill-up.ts')).readSkillUp(path, options),
  ),
  {
    kind: 'file',
    claims: (path, isNamed) =>
      isYaml(path) && (isNamed || hasSuiteName(path) || hasAny(peekYaml(path), LISTS_OF_CASES)),
    read: async (path, options) => (await import('./yaml/unknown.ts')).nameUnknownSuite(path, options),
  },
  {
    kind: 'file',
    claims: (path, isNamed) => isNamed || /\.(md|markdown)$/i.test(path),
    read: async (path, options) => (await import('./markdown/read.ts')).readMarkdownScenarios(path, options),
  },
]

export const formatOf = (kind: SuiteFormat['kind'], path: string, isNamed = false) =>
  FORMATS.find((format) => format.kind === kind && format.claims(path, isNamed))
