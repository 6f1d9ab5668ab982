// Arranges which skills the CLI has on offer, and checks its own list of them.

import type { AgentRequest } from '../../../hooks/agent.ts'
import { isInside } from '../../../lib/core/files/paths.ts'
import { itemsOf } from '../../../lib/core/mapping.ts'
import { warnOnce } from '../../../lib/core/surroundings.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import { type Fields, textOf } from '../common/fields.ts'
import { planHiding } from './hidden-skills.ts'
import { installSkill } from './installed-skills.ts'
import type { NativePlugin } from './native-skill.ts'

export interface Offer {
  args: string[]
  settings: Fields
  /** Rules under which the model may load the installed skills. One with `allowed-tools` needs them. */
  allow: string[]
  /** The folders' names of the copies that are hidden. */
  hidden: string[]
  /** The names under which the CLI lists the copies that we gave it. */
  listings: string[]
}

/** Hides what is to be hidden, and installs what is to be on offer in place of its other copies. */
export async function arrangeSkills(
  { skills, cwd }: AgentRequest,
  { configDir, scratch, plugin }: { configDir: string; scratch: string; plugin?: NativePlugin },
): Promise<Offer> {
  const { hide, install = [] } = skills
  const args = plugin ? ['--plugin-dir', plugin.dir] : []
  const listings = [...(plugin?.listings ?? [])]
  if (hide.length + install.length === 0) return { args, settings: {}, allow: [], hidden: [], listings }
  const { settings, notes } = await planHiding([...hide, ...install.map(({ name }) => name)], cwd, configDir)
  for (const text of notes) warnOnce(text)
  for (const skill of install.filter(({ file }) => !plugin || !isInside(plugin.dir, file))) {
    const pluginDir = installSkill(skill, cwd, configDir, scratch)
    if (pluginDir) args.push('--plugin-dir', pluginDir, '--add-dir', pluginDir)
    else delete settings.skillOverrides[skill.name]
    listings.push(pluginDir ? `${skill.name}:${skill.name}` : skill.name)
  }
  const allow = install.length > 0 ? listings.map((listing) => `Skill(${listing})`) : []
  return { args, settings, allow, hidden: Object.keys(settings.skillOverrides), listings }
}

/** The CLI passes over an unknown `--agent` and a spoiled `--settings` without a word, so its own lists are checked. */
export function findIgnoredSetting(init: Fields, { agent, skills }: AgentRequest, offer: Offer): string | undefined {
  const agents = itemsOf(init.agents).map(textOf)
  if (agent && !agents.includes(agent)) return `Claude Code has no agent "${agent}". It has: ${agents.join(', ')}`
  const leak = itemsOf(init.skills)
    .map(textOf)
    .filter((skill) => !offer.listings.includes(skill))
    .find((skill) => offer.hidden.includes(skill) || skills.hide.includes(withoutPlugin(skill)))
  const remedy = 'Uninstall it for this run, or remove what adds it (--plugin-dir, --settings, a managed policy)'
  return leak && `The skill "${leak}" could not be hidden from the agent. ${remedy}`
}
