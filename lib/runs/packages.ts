// The installed packages of a skill and of its plugin. They are too many to copy, so each run gets links to them.

import { symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { realPath, statOf } from '../core/files/paths.ts'
import type { Machine } from './executor.ts'
import { conditionsOf } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'

/** Their names in `localPaths`. */
const KEYS = { skill: 'node_modules', plugin: 'plugin/node_modules' }

export function findPackages(skillDir: string, plan: BasePlan): Machine['localPaths'] {
  const found: Machine['localPaths'] = {}
  const ownPlugin = plan.plugin?.skill_path ? plan.plugin.root : undefined
  for (const [key, dir] of [
    [KEYS.skill, skillDir],
    [KEYS.plugin, ownPlugin],
  ] as const) {
    const modules = dir && realPath(join(dir, 'node_modules'))
    if (!modules || !statOf(modules)) continue
    // As a link, it could open any folder to a sandbox.
    if (!conditionsOf(plan).sandbox || basename(modules) === 'node_modules') found[key] = modules
  }
  return found
}

export const packagesOn = ({ localPaths }: Pick<Machine, 'localPaths'>) =>
  Object.values(KEYS).flatMap((key) => localPaths[key] ?? [])

export function linkPackages(owner: keyof typeof KEYS, copy: string, { localPaths }: Machine): void {
  const modules = localPaths[KEYS[owner]]
  if (modules) symlinkSync(modules, join(copy, 'node_modules'))
}
