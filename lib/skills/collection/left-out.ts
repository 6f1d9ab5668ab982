// Tells a repository's own skills from the SKILL.md files of its tests, its samples and other people's code.

import { existsSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, findProgram, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { perCommand } from '../../core/surroundings.ts'
import { standsAlone } from '../read/discover.ts'
import { SKILL_FILE } from '../skill-file.ts'
import { manifestsIn } from './manifests.ts'

const TESTS = 'it is among tests'
const COPIES = "it is among copies of other people's files"
const SAMPLES = 'it is a sample or a template'

/** Folders whose name says what they hold, wherever they are. */
const ALWAYS: [RegExp, string][] = [
  [/^(tests?|__tests__|(test[-_])?fixtures?|__fixtures__|test[-_]?data|__snapshots__)$/i, TESTS],
  [/^(vendor|vendored|third[-_]?party|site-packages|bower_components)$/i, COPIES],
]

/** In a folder of skills, these may be the names of groups. */
const OUTSIDE_SKILLS_FOLDERS: [RegExp, string][] = [
  [/^(e2e|evals?|specs?|benchmarks?)$/i, TESTS],
  [/^(_?templates?|examples?|samples?|demos?|docs?|assets|references)$/i, SAMPLES],
  [/^(dist|build|out|target|tmp|venv)$/i, 'it is among generated files'],
  [/^\./, 'it is in a hidden folder'],
]

/** What a search needs to know of the repository. */
export interface Repository {
  root: string
  /** The folders and files that git ignores. */
  ignored: Set<string>
}

async function listIgnored(root: string): Promise<string[]> {
  if (!existsSync(join(root, '.git')) || !findProgram('git')) return []
  const { entriesOf, shellIn } = await import('../../core/process/git.ts')
  const $ = shellIn(root, { nothrow: true })
  // The folder may have come with a git config of its own, in which core.fsmonitor names a command to run.
  const listing = await $`git -c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory`
  return entriesOf(listing).map((path) => join(root, path.replace(/\/$/, '')))
}

const ignoredByRoot = perCommand(() => new Map<string, Set<string>>())

export async function readRepository({ root }: Pick<Context, 'root'>): Promise<Repository> {
  const ignored = ignoredByRoot().get(root) ?? new Set(await listIgnored(root))
  ignoredByRoot().set(root, ignored)
  return { root, ignored }
}

/** `skills`, or a name such as `design-skills`. */
export const isSkillsFolder = (name: string) => /(^|[-_])skills$/i.test(name)

/** A host's own folder at the top of the repository, such as .github/skills, if the path is in one. */
export function hostFolderOf(path: string, root: string): string | undefined {
  const folder = /^\.[^/]+\/skills(?=\/)/.exec(relative(root, path))?.[0]
  return folder && join(root, folder)
}

const isSkill = (dir: string) => statOf(join(dir, SKILL_FILE))?.isFile() === true

/** Why a search does not enter this folder, whatever it has made of those above. */
export function whyNotEntered(dir: string, { root, ignored }: Repository): string | undefined {
  if (ignored.has(dir)) return 'git ignores it'
  const name = basename(dir)
  // Only names within the repository count: its own is often `skills`.
  const above = ancestors(dirname(dir)).filter((folder) => folder !== '/' && !`${root}/`.startsWith(`${folder}/`))
  const nearest = above.find((folder) => isSkill(folder) || isSkillsFolder(basename(folder)))
  const isInSkillsFolder = nearest !== undefined && !isSkill(nearest)
  // A skill may have any name there, and may be a submodule or a link.
  if (isInSkillsFolder && isSkill(dir)) return undefined
  if (existsSync(join(dir, '.git'))) return 'it belongs to another repository'
  if (isInside(root, dir) && !isInside(realPath(root), realPath(dir))) return 'a link leads out of the repository to it'
  const rules = isInSkillsFolder ? ALWAYS : [...ALWAYS, ...OUTSIDE_SKILLS_FOLDERS]
  const reason = rules.find(([pattern]) => pattern.test(name))?.[1]
  if (!reason) return undefined
  // A plugin may be called `docs`, and need have no manifest.
  const hasPluginParts = () => manifestsIn(dir).length > 0 || (reason === SAMPLES && existsSync(join(dir, 'skills')))
  const isPlugin = basename(dirname(dir)) === 'plugins' && !name.includes('template') && hasPluginParts()
  const isNamedSo = !name.startsWith('.') && isSkill(dir) && standsAlone(join(dir, SKILL_FILE))
  return isPlugin || (isNamedSo && !nearest && !name.includes('template')) ? undefined : reason
}

/** Why a search from the folder `top` does not give the skill in `dir`. */
export function whyLeftOut(dir: string, top: string, repository: Repository): string | undefined {
  const way = ancestors(dir).filter((folder) => isInside(top, folder))
  for (const folder of way.slice(0, -1).reverse()) {
    const reason = whyNotEntered(folder, repository)
    if (reason) return reason
  }
  const outer = way.slice(1).find(isSkill)
  if (outer === undefined || standsAlone(join(dir, SKILL_FILE))) return undefined
  return `it is a part of the skill in ${relative(repository.root, outer) || '.'}`
}
