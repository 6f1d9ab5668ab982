// A step's text reaches the agent from us and not from its host, so we fill in the host's name for a skill's folder.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { ancestors, isInside } from '../../core/files/paths.ts'

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is how skills write it
export const SKILL_FOLDER = '${CLAUDE_SKILL_DIR}'

/** A file that a chain takes from another skill means that skill's folder. */
function skillOf(path: string | undefined, { skillDir }: Chain): string {
  if (path === undefined || isInside(skillDir, path)) return skillDir
  return ancestors(dirname(path)).find((dir) => existsSync(join(dir, 'SKILL.md'))) ?? skillDir
}

/** `path` is the file that the text is from, and is absent for text that stands in the chain itself. */
export function withSkillFolder({ text, path }: { text: string; path?: string }, chain: Chain): string {
  return text.includes(SKILL_FOLDER) ? text.split(SKILL_FOLDER).join(skillOf(path, chain)) : text
}
