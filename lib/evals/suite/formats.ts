// The formats in which scenarios are kept. Each is one reader and one row here.

import { basename } from 'node:path'
import { readEvalsJson } from './evals-json.ts'
import { isPluginCase, readPluginCase } from './plugin-case.ts'
import type { Draft, ReadOptions } from './scenario.ts'

export interface SuiteFormat {
  /** A folder that is claimed is read as a whole, and not searched further. */
  kind: 'file' | 'folder'
  /** `isNamed` says that the user gave this very path, and a search did not come upon it. */
  claims(path: string, isNamed: boolean): boolean
  read(path: string, options: ReadOptions): Draft[] | Promise<Draft[]>
}

/** The first that claims a path reads it. */
const FORMATS: SuiteFormat[] = [
  { kind: 'folder', claims: isPluginCase, read: readPluginCase },
  {
    kind: 'file',
    claims: (path, isNamed) => (isNamed ? /\.json$/i.test(path) : basename(path) === 'evals.json'),
    read: readEvalsJson,
  },
  {
    kind: 'file',
    claims: (path, isNamed) => isNamed || /\.(md|markdown)$/i.test(path),
    read: async (path, options) => (await import('./markdown/read.ts')).readMarkdownScenarios(path, options),
  },
]

export const formatOf = (kind: SuiteFormat['kind'], path: string, isNamed = false) =>
  FORMATS.find((format) => format.kind === kind && format.claims(path, isNamed))
