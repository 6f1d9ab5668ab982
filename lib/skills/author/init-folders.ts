// Where `init` puts the skills, and what the agents will make of them there.

import { dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { realPath } from '../../core/files/paths.ts'
import { uniqueBy } from '../../core/lists.ts'
import { findInstalled, type Installed } from '../catalog/installed.ts'
import { viewOf } from '../catalog/view.ts'
import { shortPath } from '../check/findings-text.ts'
import { inHome } from '../hosts/host.ts'
import { HOSTS } from '../hosts/index.ts'
import { HOST_OF_AGENT, type InitAgent } from '../loading-hosts.ts'
import { isWrittenByInit } from './init-record.ts'

export interface Destination {
  agent?: InitAgent[]
  global?: boolean
}

function folderFor(agent: InitAgent, global: boolean | undefined, root: string): string {
  const { installsIn, title } = HOSTS[HOST_OF_AGENT[agent]]
  if (!installsIn) throw new TypeError(`${title} has no folder to install in`)
  return global ? installsIn.global() : join(root, installsIn.project)
}

/** The folders of skills that the agents read. Several agents may share one, by its name or through a link. */
export function chooseFolders({ agent = [], global }: Destination, ctx: Context): string[] {
  if (agent.length > 0)
    return uniqueBy(
      agent.map((name) => folderFor(name, global, ctx.root)),
      realPath,
    )
  const configured = global ? ctx.config.skills.managedDir : ctx.config.skills.projectDir
  const ofClaude = folderFor('claude', global, ctx.root)
  // CLAUDE_CONFIG_DIR moves Claude Code's folder, but not the one in which our own commands look.
  if (global && configured === inHome('.claude/skills')) return uniqueBy([configured, ofClaude], realPath)
  const isRead = viewOf('claude-code')
    .roots(ctx)
    .some(([, dir]) => realPath(dir) === realPath(configured))
  if (!isRead && realPath(configured) !== realPath(ofClaude))
    ctx.log.warn(
      `Claude Code does not read ${configured}, which the config names. To install for it, add --agent claude.`,
    )
  return [configured]
}

const isFromInit = ({ skill }: Installed) => isWrittenByInit(skill.path)

/** Says where a skill in `dirs` and one of the user's have the same name, so that an agent sees only one. */
export async function warnOfNamesakes({ agent = [] }: Destination, dirs: string[], ctx: Context): Promise<void> {
  const chosen: string[] = agent.length > 0 ? agent : ['claude']
  const folders = dirs.map(realPath)
  const isInstalledNow = (entry: Installed) => folders.includes(realPath(dirname(entry.skill.dir))) && isFromInit(entry)
  // An agent that was not chosen may read the same folder.
  for (const [name, target] of Object.entries(HOST_OF_AGENT)) {
    const host = viewOf(target)
    if (!host.roots(ctx).some(([, dir]) => folders.includes(realPath(dir)))) continue
    for (const winner of await findInstalled(host, ctx)) {
      const copies = [winner, ...winner.shadows]
      const ours = copies.find(isInstalledNow)
      const theirs =
        ours && copies.find((copy) => !isFromInit(copy) && realPath(copy.skill.dir) !== realPath(ours.skill.dir))
      if (!ours || !theirs) continue
      const [ourPath, theirPath] = [ours, theirs].map(({ skill }) => shortPath(skill.path, ctx.cwd))
      const remedy = 'Rename yours to have both.'
      if (host.namesakes === 'random')
        ctx.log.warn(`${host.title} takes ${ourPath} or your ${theirPath} at random. ${remedy}`)
      else if (winner !== theirs) ctx.log.warn(`In ${host.title}, ${ourPath} hides your ${theirPath}. ${remedy}`)
      else if (chosen.includes(name)) ctx.log.warn(`In ${host.title}, your ${theirPath} hides ${ourPath}. ${remedy}`)
    }
  }
}
