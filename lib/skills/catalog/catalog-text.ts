import type { Context } from '../../core/context.ts'
import { columns, excerpt, plural, printable } from '../../core/text/text.ts'
import { shortPath } from '../check/findings-text.ts'
import type { Room } from '../hosts/host.ts'
import type { CatalogFields, CatalogSkill } from '../output-schema.ts'
import type { View } from './view.ts'

function notesOn(skill: CatalogSkill, room: Room, cwd: string): string[] {
  const cuts: Partial<Record<CatalogSkill['listed'], string>> = {
    cut: room.textLimit ? `text cut at ${room.textLimit} ${room.unit}` : 'over budget: the text is cut',
    'name-only': room.namesOnly ? undefined : 'only the name is listed',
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
  const room = host.room(ctx)
  const rows = skills.flatMap((skill) => [
    [
      excerpt(skill.name, 64),
      skill.in_collection ? 'collection' : skill.source,
      stateOf(skill),
      excerpt(skill.description, 70),
    ],
    ...notesOn(skill, room, ctx.cwd).map((note) => ['', '', '', `! ${note}`]),
  ])
  const offered = skills.filter(({ listed }) => listed !== 'hidden' && listed !== 'over-budget')
  const leftOut = skills.filter(({ listed }) => listed === 'over-budget').length
  const uncut = room.namesOnly ? 'name-only' : 'whole'
  const cut = offered.filter(({ listed }) => listed !== uncut).length
  const free =
    size.reserved > 0
      ? `the ${(size.budget ?? 0) - size.reserved} that ${host.title} has free`
      : `${host.title}'s ${size.budget}`
  const budget = size.budget === null ? '' : ` of ${free}; ${cut} cut`
  const needing = leftOut > 0 ? `${leftOut} left out for lack of room. Together they need` : 'needing'
  const total = `${plural(skills.length, 'skill')}, ${offered.length} offered to the model, ${needing} ${size.needed} ${size.unit}${budget}.`
  const namesOnly = room.namesOnly ? `\n${host.title} gives the model only each skill's name and path.` : ''
  return printable(`${columns([['NAME', 'SOURCE', 'STATE', 'DESCRIPTION'], ...rows])}\n\n${total}${namesOnly}`)
}
