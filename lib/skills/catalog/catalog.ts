import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { realPath } from '../../core/files/paths.ts'
import { warnUnlessUnicode } from '../../core/text/decode.ts'
import { HOSTS } from '../hosts/index.ts'
import type { CatalogFields, CatalogSkill } from '../output-schema.ts'
import { isShelved } from '../read/fields.ts'
import { fitToBudget, lineText } from './budget.ts'
import { renderCatalog } from './catalog-text.ts'
import { findInstalled, type Installed } from './installed.ts'
import { installCommands, unmetRequirements } from './requirements.ts'
import { type View, viewOf } from './view.ts'

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim()

/** A skill's text in the model's catalog. Claude Code falls back on the body's first paragraph. */
export function catalogText({ fields, body }: Installed['skill'], host: View): string {
  const fallback = () =>
    host.namesByFolder ? (body.trimStart().split('\n\n', 1)[0] ?? '').replace(/^#+ /, '') : undefined
  return oneLine(host.describe({ ...fields, description: fields.description ?? fallback() }))
}

function assess({ name, source, skill, defects, shadows }: Installed, host: View, ctx: Context): CatalogSkill {
  const { fields } = skill
  const unmet = defects.length > 0 ? [] : unmetRequirements(fields, name, ctx.config)
  const shelved = isShelved(fields)
  const reasons = [
    ...defects.map((defect) => `broken: ${defect}`),
    ...unmet.map(({ reason, install }) => (install ? `${reason} (${install})` : reason)),
    ...(shelved ? [`its status is ${fields.status}`] : []),
  ]
  const optedOut = host.isOptedOut?.(skill) ?? fields.disableModelInvocation === true
  const applies: Record<View['hides'][number], boolean> = {
    requirements: unmet.length > 0,
    os: unmet.some(({ kind }) => kind === 'os'),
    status: shelved,
    paths: (fields.paths?.length ?? 0) > 0,
    'opted-out': optedOut,
  }
  const eligible = reasons.length === 0
  if (applies.paths && host.hides.includes('paths'))
    reasons.push('listed only once a file that matches its paths is touched')
  return {
    name,
    description: fields.description ?? '',
    source,
    path: skill.path,
    eligible,
    broken: defects.length > 0,
    reasons,
    install: installCommands(unmet),
    shadows: shadows.map((loser) => ({ source: loser.source, path: loser.skill.path })),
    aliases: fields.aliases ?? [],
    user_invocable: fields.userInvocable !== false,
    model_invocable: !optedOut,
    listed: defects.length > 0 || host.hides.some((cause) => applies[cause]) ? 'hidden' : 'whole',
  }
}

/** Claude Code ranks the user's skills above the project's, and we rank them below. */
function findReversals(installed: Installed[]): string[] {
  return installed.flatMap((winner) => {
    const [mine, project] = ['managed', 'project'].map((source) =>
      [winner, ...winner.shadows].find((entry) => entry.source === source),
    )
    if (!mine || !project || realPath(mine.skill.path) === realPath(project.skill.path)) return []
    return `"${winner.name}": Claude Code uses ${mine.skill.path}, since it ranks home above the project; show and run use ${project.skill.path}`
  })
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
  const rows = installed.map((entry) => ({
    skill: assess(entry, host, ctx),
    name: oneLine(entry.name),
    text: catalogText(entry.skill, host),
  }))
  const shown = rows.filter(({ skill }) => skill.listed !== 'hidden')
  const { lines, needed } = fitToBudget(shown, host)
  for (const [index, { skill }] of shown.entries()) skill.listed = lines[index]?.listed ?? skill.listed

  const comparesWithClaude = input.host === undefined || input.host === 'claude-code'
  const cutsAtComments = input.host === undefined || HOSTS[input.host].errors.includes('yaml-comment')
  const warnings = [
    ...(comparesWithClaude ? findReversals(installed) : []),
    ...(cutsAtComments ? findCutTexts(installed) : []),
  ]
  for (const warning of warnings) ctx.log.warn(warning)
  const fields = {
    host: input.host ?? null,
    skills: rows.map(({ skill }) => skill),
    size: { needed, budget: host.budget ?? null, unit: host.unit },
    warnings,
    prompt: lines
      .filter(({ listed }) => listed !== 'over-budget')
      .map(lineText)
      .join('\n'),
  }
  return { fields, text: input.prompt ? fields.prompt : renderCatalog(fields, host, ctx) }
}
