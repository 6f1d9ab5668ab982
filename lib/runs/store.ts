// The folder that a run is kept in.

import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { UserError } from '../core/errors.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { hashOf } from './content.ts'

export const planFileOf = (dir: string) => join(dir, 'plan.json')

export type KeptVersion = 'skill' | 'previous' | 'plugin' | 'previous-plugin'

export const skillCopyOf = (dir: string, version: KeptVersion = 'skill') => join(dir, 'skills', version)

export const inputCopyOf = (dir: string, from: string) => join(dir, 'inputs', hashOf(from).slice(0, 12))

/** A skill's name, if it can be a folder's. */
export const folderNameOf = ({ name, skill }: { name: string; skill: { dir: string } }) =>
  /^[^./][^/]*$/.test(name) ? name : basename(skill.dir)

/** The folder of the run with that id or, with none, of the latest. */
export function findEarlierRun(name: string, runsDir: string, wanted: string | undefined): string {
  const entries = existsSync(runsDir) ? readdirSync(runsDir) : []
  const ids = entries.filter((id) => existsSync(planFileOf(join(runsDir, id)))).sort()
  const id = wanted ?? ids.at(-1)
  if (id !== undefined && ids.includes(id)) return join(runsDir, id)
  const missing = wanted ? `run ${wanted}` : 'earlier run'
  const hint =
    ids.length > 0 ? didYouMean(wanted ?? '', ids.slice(-5)) : 'Start one first, without the flag that continues one.'
  throw new UserError('eval.missing', `There is no ${missing} of "${name}" in ${runsDir}`, { hint })
}
