import { join } from 'node:path'
import { loadSuite } from '../../lib/evals/suite/suite.ts'
import { scratchDir, writeFiles } from './sandbox.ts'

/** Reads the suite in a skill's `evals/`, with no command around it. */
export async function loadSuiteOf(dir) {
  const warnings = []
  const ctx = { cwd: dir, log: { warn: (message) => warnings.push(message) }, bus: { listeners: () => [] } }
  return { dir, warnings, ...(await loadSuite([join(dir, 'evals')], undefined, dir, ctx)) }
}

/** Writes the files into a scratch folder, and reads the suite of the skill at `skill` in it. */
export function readSuite(t, files, skill = '') {
  const dir = scratchDir(t)
  writeFiles(dir, files)
  return loadSuiteOf(join(dir, skill))
}
