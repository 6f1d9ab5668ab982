import { join } from 'node:path'
import { loadSuite, scenarioFolders } from '../../lib/evals/suite/suite.ts'
import { scratchDir, skillText, writeFiles } from './sandbox.ts'

/** Writes a project with the skill "notes" at `skill`, and loads its suite as `eval` would find it. */
export async function loadProject(t, files, { skill = 'skills/notes', given } = {}) {
  const dir = scratchDir(t)
  writeFiles(dir, { '.git/HEAD': '', [`${skill}/SKILL.md`]: skillText('notes'), ...files })
  const warnings = []
  const ctx = {
    cwd: dir,
    config: { evals: { dir: join(dir, 'home') } },
    log: { warn: (message) => warnings.push(message) },
    bus: { listeners: () => [] },
  }
  const skillDir = join(dir, skill)
  const suite = await loadSuite(scenarioFolders('notes', skillDir, ctx), given, skillDir, ctx)
  const short = (text) => text.replaceAll(`${dir}/`, '')
  return { ...suite, dir, warnings, skipped: suite.skipped.map(short), hidden: suite.hidden.map(short).sort() }
}

export const checksOf = ({ criteria }) => criteria.map(({ check, text }) => check ?? text)

/** A Vally suite of one stimulus, whose other keys are given without indent and start at line 4. */
export const stimulus = (rest, top = '') =>
  `stimuli:\n  - name: A note\n    prompt: Write a note.\n${rest.replace(/^/gm, '    ')}\n${top}`
