// Decides which of the changed files can change a skill's results.

import { extname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, isInside, realPath } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { indexBy } from '../../core/lookups.ts'
import { type Suite, scenarioFolders } from '../../evals/suite/suite.ts'
import type { Subject } from '../../runs/plan.ts'
import { listProjectParts } from '../host-files.ts'
import { filesAt } from '../mentions.ts'
import { listUsedFiles } from '../used-files.ts'

export const indexChanges = (files: string[]) => ({
  /** Under each folder that holds it, and under its path without the extension, as an import names it. */
  within: indexBy(files, (file) => [...ancestors(file), file.slice(0, file.length - extname(file).length)]),
  /** Under its own path, and under the one that it leads to. A link or a submodule stands for all that lies there. */
  at: indexBy(files, (file) => [file, realPath(file)]),
})

export type ChangeIndex = ReturnType<typeof indexChanges>

/** The changed files that touch a skill, by how a run gets them. */
export interface Touches {
  /** From the working copy: the skill's own, its plugin's parts and its scenarios'. */
  given: string[]
  /** From the commit. */
  shared: string[]
  /** Not at all: a link in the skill leads out of its folder to them. */
  lacking: string[]
}

export function findTouches(
  { name, skill }: Subject,
  { scenarios, hidden }: Suite,
  { repo, index }: { repo: string; index: ChangeIndex },
  ctx: Context,
): Touches {
  const changedAt = (paths: string[]) => unique(paths.flatMap(ancestors)).flatMap((path) => index.at.get(path) ?? [])
  const changedIn = (paths: string[]) => [...changedAt(paths), ...paths.flatMap((path) => index.within.get(path) ?? [])]
  const { dir, texts, pluginParts, mentions } = listUsedFiles(skill, scenarios, hidden, repo)
  const inputs = scenarios.flatMap(({ task }) =>
    task.inputs.flatMap(({ from }) => [from, ...filesAt(from).map(realPath)]),
  )
  const given = new Set(changedIn([dir, ...texts, ...inputs, ...scenarioFolders(name, skill.dir, ctx), ...pluginParts]))
  const named = [...changedAt([...mentions.files]), ...changedIn([...mentions.places])]
  const shared = [...named, ...changedIn(listProjectParts(repo, ctx.configFile))]
  const targets = skill.bundle.links.map((link) => realPath(join(dir, link))).filter((path) => !isInside(dir, path))
  const lacking = new Set(changedIn(targets).filter((file) => !given.has(file)))
  return {
    given: [...given],
    shared: unique(shared).filter((file) => !given.has(file) && !lacking.has(file)),
    lacking: [...lacking],
  }
}
