// Tells the files that `init` wrote from the user's own, by the record that it keeps beside the skills.

import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { mappingOf } from '../../core/mapping.ts'
import { readSettings } from '../hosts/settings.ts'

/** In a folder of skills, it lists the files that `init` wrote there. */
export const RECORD = '.skillwright.json'

export const INIT_CONFIG = 'skill.config.ts'

const recordedIn = (skillsDir: string) => mappingOf(readSettings(join(skillsDir, RECORD)).sha256)

export function isWrittenByInit(skillFile: string): boolean {
  const dir = dirname(skillFile)
  return `${basename(dir)}/${basename(skillFile)}` in recordedIn(dirname(dir))
}

/** What `init` has put in a project, by paths from its root. */
function listInitFiles(root: string): Set<string> {
  const folders = ['.claude/skills', '.agents/skills'].filter((folder) => existsSync(join(root, folder, RECORD)))
  const inFolder = (folder: string) => [RECORD, ...Object.keys(recordedIn(join(root, folder)))]
  return new Set(folders.flatMap((folder) => [INIT_CONFIG, ...inFolder(folder).map((file) => `${folder}/${file}`)]))
}

/** Tells whether `init` wrote a file. In a repository that is one skill, such a file is no part of the skill. */
export function createInitFileTest(root: string): (path: string) => boolean {
  let files: Set<string> | undefined
  return (path) => {
    // Few skills have a file that could be one, and `validate` asks of thousands.
    if (path !== INIT_CONFIG && !path.startsWith('.')) return false
    files ??= listInitFiles(root)
    return files.has(path)
  }
}
