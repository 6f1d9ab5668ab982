// Decides which of the changed files can change a skill's results.

import { dirname, extname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, isInside, realPath } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { indexBy } from '../../core/lookups.ts'
import { type Suite, scenarioFolders } from '../../evals/suite/suite.ts'
import type { Subject } from '../../runs/plan.ts'
import { filesAt, listUsedFiles, PROJECT_PARTS } from '../used-files.ts'

/** Each changed file under its own path, that path without its extension, as an import names it, and its folders. */
export const indexChanges = (files: string[]) =>
  indexBy(files, (file) => [...ancestors(file), file.slice(0, file.length - extname(file).length)])

export type ChangeIndex = ReturnType<typeof indexChanges>

export interface Touches {
  /** Those that a run gets from the working copy: the skill's, its plugin's and its scenarios'. */
  given: string[]
  /** Those that a run gets from the commit. */
  shared: string[]
}

export function findTouches(
  { name, skill }: Subject,
  { scenarios, hidden }: Suite,
  { repo, index }: { repo: string; index: ChangeIndex },
  ctx: Context,
): Touches {
  const { dir, plugin, texts, pluginParts, mentions } = listUsedFiles(skill, scenarios, hidden, repo)
  const inputs = scenarios.flatMap(({ task }) => task.inputs.map(({ from }) => from))
  const own = [dir, ...texts, ...inputs, ...scenarioFolders(name, skill.dir, ctx), ...pluginParts]
  const links = [
    ...skill.bundle.links.map((link) => realPath(join(dir, link))),
    ...[...inputs, ...inputs.flatMap(filesAt)].map(realPath),
  ]
  const project = [...PROJECT_PARTS.map((part) => join(repo, part)), ...(ctx.configFile ? [ctx.configFile] : [])]

  const changedAt = (paths: string[]) => paths.flatMap((path) => index.get(path) ?? [])
  // A submodule is one changed path, and the skill may lie within it.
  const around = ancestors(dirname(dir)).filter((folder) => index.get(folder)?.includes(folder))
  const given = new Set([...changedAt([...own, ...links]), ...around])
  const named = [...mentions.files].filter((file) => index.get(file)?.includes(file))
  const others = unique([...named, ...changedAt([...mentions.places, ...project, ...project.map(realPath)])]).filter(
    (file) => !given.has(file),
  )
  const isInPlugin = (file: string) => plugin !== undefined && isInside(plugin, file)
  return { given: [...given, ...others.filter(isInPlugin)], shared: others.filter((file) => !isInPlugin(file)) }
}
