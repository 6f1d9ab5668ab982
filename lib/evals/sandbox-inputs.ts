// We copy a scenario's inputs into the sandbox from outside it, so a stranger's suite could name any file as one.

import { basename, dirname, join } from 'node:path'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { listTree } from '../runs/content.ts'
import type { Scenario } from './plan-schema.ts'

/** Refuses an input or a set-up script that is, or has a link to, a file outside the skill and its tests. */
export async function checkInputsStayInside(scenarios: Scenario[], ownDirs: string[], ctx: Context): Promise<void> {
  for (const { id, source, task } of scenarios) {
    const suite = statOf(source)?.isDirectory() ? source : dirname(source)
    // Not the real path of the scenario's own folder, which may itself be a link to anywhere.
    const folders = [join(realPath(dirname(suite)), basename(suite)), ...ownDirs.map(realPath)]
    const allowed = [...folders, ...(ctx.config.sandbox?.allowRead ?? []).map(realPath)]
    const given = [...task.inputs.map(({ from }) => from), ...(task.setup_script ? [task.setup_script] : [])]
    const isOutside = (path: string) => !allowed.some((dir) => isInside(dir, realPath(path)))
    for (const path of given) {
      const stray = isOutside(path) ? path : (await listTree(path)).files.map(({ file }) => file).find(isOutside)
      if (stray === undefined) continue
      const message = `Scenario "${id}" would take ${realPath(stray)} into the sandbox, from outside the skill and its tests`
      throw new UserError('scenario.invalid', message, {
        hint: 'Put a copy beside the scenario or, if the run may have it, add it to sandbox.allowRead in the config.',
      })
    }
  }
}
