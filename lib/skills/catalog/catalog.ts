import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { realPath } from '../../core/files/paths.ts'
import { warnUnlessUnicode } from '../../core/text/decode.ts'
import { plural } from '../../core/text/text.ts'
import { shortPath } from '../check/findings-text.ts'
import { findCollection } from '../collection/search.ts'
import type { Line } from '../hosts/host.ts'
import { HOSTS } from '../hosts/index.ts'
import { oneLine } from '../hosts/reading.ts'
import type { CatalogFields, CatalogSkill } from '../output-schema.ts'
import { fitToBudget, lineText } from './budget.ts'
import { renderCatalog } from './catalog-text.ts'
import { findInstalled, type Installed } from './installed.ts'
import { type Offer, offerOf } from './offer.ts'
import { installCommands } from './requirements.ts'
import { type View, viewOf } from './view.ts'

function toRow(entry: Installed, offer: Offer, { listed }: Line, host: View, cwd: string): CatalogSkill {
  const { name, source, skill, fields, defects, misreading, shadows, inCollection = false, namesakes = [] } = entry
  const isLottery =
    host.namesakes === 'random' && shadows.some((other) => realPath(other.skill.path) !== realPath(skill.path))
  return {
    name,
    description: fields.description ?? '',
    source,
    in_collection: inCollection,
    path: skill.path,
    eligible: defects.length + offer.obstacles.length === 0,
    broken: defects.length > 0,
    reasons: [
      ...defects.map((defect) => `broken: ${defect}`),
      ...offer.obstacles,
      ...offer.remarks,
      ...(misreading ? [`misread: ${misreading}`] : []),
      ...namesakes.map(
        (other) => `${shortPath(other.dir, cwd)} has this name too: give the path ${shortPath(skill.dir, cwd)}`,
      ),
      ...(isLottery ? [`${host.title} takes one of the skills of this name at random`] : []),
    ],
    install: installCommands(offer.unmet),
    shadows: shadows.map((loser) => ({ source: loser.source, path: loser.skill.path })),
    aliases: fields.aliases ?? [],
    user_invocable: fields.userInvocable !== false,
    model_invocable: !offer.isOptedOut,
    listed,
  }
}

/** Claude Code ranks the user's skills above the project's, and we rank them below. */
function findReversals(installed: Installed[]): string[] {
  return installed.flatMap((winner) => {
    if (winner.inCollection) return []
    const [mine, project] = ['managed', 'project'].map((source) =>
      [winner, ...winner.shadows].find((entry) => entry.source === source && !entry.isCommand),
    )
    if (!mine || !project || realPath(mine.skill.path) === realPath(project.skill.path)) return []
    return `"${winner.name}": Claude Code uses ${mine.skill.path}, since it ranks home above the project; show and run use ${project.skill.path}`
  })
}

/** A host's catalog has none of the collection, unless it reads the same folder or a link leads there. */
async function findUnread(installed: Installed[], { title, target }: View, ctx: Context): Promise<string[]> {
  if (!target) return []
  const met = new Set(installed.flatMap((entry) => [entry, ...entry.shadows]).map(({ skill }) => realPath(skill.path)))
  const unread = (await findCollection(ctx)).filter(({ path }) => !met.has(realPath(path)))
  if (unread.length === 0) return []
  const count = plural(unread.length, 'skill')
  return [
    `Not listed: ${count} of skills.collectionDirs, in no folder of skills that ${title} reads. Without --host, catalog lists them`,
  ]
}

const findCutTexts = (installed: Installed[]) =>
  installed.flatMap(({ name, skill }) =>
    skill.faults.filter(({ rule }) => rule === 'yaml-comment').map(({ message }) => `"${name}": ${message}`),
  )

/** What an agent will see: under our own rules, or under a host's. */
export async function showCatalog(
  input: { host?: Target; prompt?: boolean },
  ctx: Context,
): Promise<Outcome<CatalogFields>> {
  const host = viewOf(input.host)
  const installed = await findInstalled(host, ctx)
  for (const { skill } of installed) if (skill.source) warnUnlessUnicode(skill.path, skill.source)
  const room = host.room(ctx)
  const assessed = installed.map((entry) => {
    const offer = offerOf(entry, host, ctx)
    const { name, source, rank, file, isCommand } = entry
    const line: Line = { name: oneLine(name), text: offer.text, listed: offer.listed, source, rank, file, isCommand }
    return { entry, offer, line }
  })
  const lines = assessed.map(({ line }) => line).filter(({ listed }) => listed !== 'hidden')
  const needed = fitToBudget(lines, room)

  const comparesWithClaude = input.host === undefined || input.host === 'claude-code'
  const cutsAtComments = input.host === undefined || HOSTS[input.host].errors.includes('yaml-comment')
  const warnings = [
    ...(comparesWithClaude ? findReversals(installed) : []),
    ...(cutsAtComments ? findCutTexts(installed) : []),
    ...(await findUnread(installed, host, ctx)),
  ]
  for (const warning of warnings) ctx.log.warn(warning)
  const fields = {
    host: input.host ?? null,
    skills: assessed.map(({ entry, offer, line }) => toRow(entry, offer, line, host, ctx.cwd)),
    size: { needed, budget: room.budget ?? null, reserved: room.reserved ?? 0, unit: room.unit },
    warnings,
    prompt: lines
      .filter(({ listed }) => listed !== 'over-budget')
      .map(lineText)
      .join('\n'),
  }
  return { fields, text: input.prompt ? fields.prompt : renderCatalog(fields, host, ctx) }
}
