import type { Context } from '../../core/context.ts'
import { columns, excerpt, plural, printable } from '../../core/text/text.ts'
import { shortPath } from '../check/findings-text.ts'
import type { CatalogFields, CatalogSkill } from '../output-schema.ts'
import type { View } from './view.ts'

function notesOn(skill: CatalogSkill, host: View, cwd: string): string[] {
  const cuts: Partial<Record<CatalogSkill['listed'], string>> = {
    cut: `text cut at ${host.textLimit} ${host.unit}`,
    'name-only': 'over budget: only the name is listed',
    'over-budget': 'over budget: not listed',
  }
  return [
    ...skill.reasons,
    skill.broken && `in ${shortPath(skill.path, cwd)}`,
    cuts[skill.listed],
    !skill.model_invocable && 'not offered to the model',
    !skill.user_invocable && 'not a slash command',
    ...skill.shadows.map(({ source, path }) => `shadows ${shortPath(path, cwd)} (${source})`),
  ].filter((note) => typeof note === 'string')
}

function stateOf({ broken, eligible }: CatalogSkill): string {
  if (broken) return 'broken'
  return eligible ? 'ready' : 'not ready'
}

export function renderCatalog({ skills, size }: CatalogFields, host: View, ctx: Context): string {
  if (skills.length === 0) {
    const folders = host.roots(ctx).filter(([source]) => source !== 'bundled')
    return `No skills in ${[...new Set(folders.map(([, dir]) => dir))].join(', ')}`
  }
  const rows = skills.flatMap((skill) => [
    [excerpt(skill.name, 64), skill.source, stateOf(skill), excerpt(skill.description, 70)],
    ...notesOn(skill, host, ctx.cwd).map((note) => ['', '', '', `! ${note}`]),
  ])
  const offered = skills.filter(({ listed }) => listed !== 'hidden')
  const cut = offered.filter(({ listed }) => listed !== 'whole').length
  const budget = size.budget === null ? '' : ` of ${host.title}'s ${size.budget}; ${cut} cut`
  const total = `${plural(skills.length, 'skill')}, ${offered.length} offered to the model, needing ${size.needed} ${size.unit}${budget}.`
  return printable(`${columns([['NAME', 'SOURCE', 'STATE', 'DESCRIPTION'], ...rows])}\n\n${total}`)
}
