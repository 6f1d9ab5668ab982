// In a collection, most of a workspace would be other skills that no agent loads and that this one never names. A
// suite leaves those out, so that a change to one of them spoils no kept run, and a run's cost to us stays the same
// however many there are. In doubt, a skill stays.

import { basename, dirname, join, relative } from 'node:path'
import { isInside, realPath } from '../core/files/paths.ts'
import { cached } from '../core/lookups.ts'
import type { Plan } from '../evals/plan-schema.ts'
import { isRepository } from '../runs/source.ts'
import type { CommittedFile } from '../scopes/git-listings.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { skillFileAmong } from '../skills/skill-file.ts'
import { listCommit, withFolders } from './commit-files.ts'
import { listProjectParts } from './host-files.ts'
import { filesAt, readWords } from './mentions.ts'
import { listUsedFiles } from './used-files.ts'

const LINK_MODE = '120000'

/** Every agent keeps a project's skills in a hidden folder, such as .claude/skills. */
const mayBeLoaded = (dir: string) => /(?:^|\/)\./.test(dir)

const surveyCommit = cached((files: CommittedFile[]) => ({
  skills: files
    .filter(({ path }) => path.includes('/') && skillFileAmong([basename(path)]))
    .map(({ path, blob }) => ({ dir: dirname(path), blob })),
  links: files.filter(({ mode }) => mode === LINK_MODE).map(({ path }) => path),
}))

/** The folders of the skills that an eval's runs can do without, from the repository's root. */
export async function findOtherSkills(
  skill: LoadedSkill,
  plan: Plan,
  configFile: string | undefined,
): Promise<string[]> {
  const { source, scenarios, skill_places = [] } = plan
  // In another repository, or around a skill that is the whole of this one, they are a part of the task.
  if (!source || !isRepository(source) || !isInside(source.repo, realPath(skill.dir))) return []
  if (skill_places.includes('') || scenarios.every(({ empty_start }) => empty_start)) return []
  const { repo } = source
  const { skills, links } = surveyCommit(await listCommit(source))
  const { texts, mentions } = listUsedFiles(skill, scenarios, [], repo)
  const instructions = listProjectParts(repo, configFile).flatMap(filesAt)
  const names = new Set(
    [...texts, ...instructions].flatMap(readWords).flatMap((word) => word.replace(/\.$/, '').split('/')),
  )
  const inTasks = scenarios.flatMap(({ task }) => [task.prompt, ...(task.turns ?? []), ...(task.setup_commands ?? [])])
  const commands = scenarios.flatMap(({ criteria }) => criteria.map(({ check }) => JSON.stringify(check ?? '')))
  const taskText = [...inTasks, ...commands].join('\n')

  const needed = [
    ...skill_places,
    ...[...mentions.files, ...mentions.places, ...links.map((link) => realPath(join(repo, link)))].map((path) =>
      relative(repo, path),
    ),
  ]
  const [neededWhole, holdsNeeded] = [new Set(needed), new Set(needed.flatMap(withFolders))]
  const isNeeded = (dir: string) =>
    mayBeLoaded(dir) ||
    names.has(basename(dir)) ||
    holdsNeeded.has(dir) ||
    withFolders(dir).some((folder) => neededWhole.has(folder)) ||
    // A task such as "list what is in skills/".
    taskText.includes(`${dirname(dir)}/`)
  const kept = skills.filter(({ dir }) => isNeeded(dir))
  // A private repository loses every copy of a hidden SKILL.md, and all that lies in its folder.
  const [keptTexts, holdsKept] = [
    new Set(kept.map(({ blob }) => blob)),
    new Set(kept.flatMap(({ dir }) => withFolders(dir))),
  ]
  return skills.filter(({ dir, blob }) => !keptTexts.has(blob) && !holdsKept.has(dir)).map(({ dir }) => dir)
}
