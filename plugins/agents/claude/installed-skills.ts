import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SkillToLoad } from '../../../hooks/agent.ts'
import { isInside, realPath } from '../../../lib/core/files/paths.ts'

/**
 * Installs a skill as one of the project's, for the agent to choose. A personal skill of that name would win over
 * it, so then it comes as a plugin under `scratch`, listed as NAME:NAME. It gives that plugin's folder, if so.
 */
export function installSkill(
  { name, file }: SkillToLoad,
  cwd: string,
  configDir: string,
  scratch: string,
): string | undefined {
  const skills = join(cwd, '.claude/skills')
  // A committed link may lead to the user's own files.
  const isOwn = !existsSync(join(configDir, 'skills', name)) && isInside(realPath(cwd), realPath(skills))
  const target = join(isOwn ? skills : join(scratch, name, 'skills'), name)
  rmSync(target, { recursive: true, force: true })
  cpSync(dirname(file), target, { recursive: true })
  // So that `git status` is the same as in a run without the skill.
  writeFileSync(join(target, '.gitignore'), '*\n')
  return isOwn ? undefined : join(scratch, name)
}
