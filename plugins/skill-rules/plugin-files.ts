// What ships beside a skill that is one of several, as in a plugin.

import { basename, dirname, join } from 'node:path'
import { statOf } from '../../lib/core/files/paths.ts'
import { unique } from '../../lib/core/lists.ts'
import { perCommand } from '../../lib/core/surroundings.ts'
import { listBundle } from '../../lib/skills/read/bundle.ts'
import { readForSearch } from '../../lib/skills/read/bundled-text.ts'

/** The parts of a plugin, or of a `.claude` folder, that may send an agent to a file of one of its skills. */
const PARTS = ['agents', 'commands', 'hooks']

function readTextsIn(dir: string): string[] {
  if (!statOf(dir)?.isDirectory()) return []
  return listBundle(dir, '').files.flatMap(({ path }) => {
    try {
      return readForSearch(dir, path) ?? []
    } catch {
      // It is no part of the skill, and at worst a file that it mentions is reported.
      return []
    }
  })
}

/** A plugin's skills are checked one after the other, so each command keeps only the last plugin's text. */
const lastPlugin = perCommand(() => ({ root: '', text: '' }))

/** The agents, commands and hooks that ship beside a skill, as `readForSearch` gives them. */
export function readPluginAround(skillDir: string): string {
  if (basename(dirname(skillDir)) !== 'skills') return ''
  const root = dirname(dirname(skillDir))
  const last = lastPlugin()
  if (last.root !== root) {
    last.root = root
    last.text = PARTS.flatMap((part) => readTextsIn(join(root, part))).join('\n')
  }
  return last.text
}

/** The other folders that a path in a skill's text may start from: its plugin's, and the skills that the text names. */
export function findNeighbours(skillDir: string, text: string): string[] {
  const skills = dirname(skillDir)
  if (basename(skills) !== 'skills') return []
  const named = unique(text.match(/(?<=`)[a-z\d-]{1,64}(?=`)/g) ?? []).filter((name) => name !== basename(skillDir))
  return ['..', ...named].map((name) => join(skills, name)).filter((dir) => statOf(dir))
}
