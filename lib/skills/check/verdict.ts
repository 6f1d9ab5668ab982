// What a host does with one skill. `catalog --host` asks the same functions, so the two commands agree.

import { basename, dirname, join } from 'node:path'
import type { Target } from '../../../hooks/skill.ts'
import type { Context } from '../../core/context.ts'
import { isInside, realPath } from '../../core/files/paths.ts'
import { excerpt } from '../../core/text/text.ts'
import { offerOf } from '../catalog/offer.ts'
import { readAs, type SkillAsRead } from '../catalog/read-as.ts'
import { searchOf, whyUnseen } from '../catalog/search.ts'
import { type View, viewOf } from '../catalog/view.ts'
import type { Root, Where } from '../hosts/host.ts'
import { breaksLoading, HOSTS, withSeverity } from '../hosts/index.ts'
import type { ReportedFinding, Verdict } from '../output-schema.ts'
import type { LoadedSkill } from '../read/load.ts'
import { toReported } from './check.ts'
import { placeFaults } from './placement.ts'

export type HostVerdict = Verdict & { host: Target }

function findRoot(path: string, host: View, where: Where): Root | undefined {
  return host.roots(where).findLast(([, dir, differences]) => !differences?.holdsCommands && isInside(dir, path))
}

/** The host's folder of skills that holds the file, were the host started in the project that the path shows. */
function findRootElsewhere(path: string, host: View, { config }: Context): Root | undefined {
  const at = path.search(/\/\.[^/]+\/skills?\//)
  return at < 0 ? undefined : findRoot(path, host, { config, root: path.slice(0, at), cwd: path.slice(0, at) })
}

/** People often keep one copy of a skill, and link to it or to its folder of skills from each host's folder. */
function isInstalled({ path, dir }: LoadedSkill, host: View, ctx: Context): boolean {
  const isLinked = ([, root]: Root) => realPath(join(root, basename(dir))) === realPath(dir)
  return findRoot(path, host, ctx) !== undefined || host.roots(ctx).some(isLinked)
}

function stateOf(read: SkillAsRead, host: View, ctx: Context): Pick<Verdict, 'state' | 'reason'> {
  if (read.defects.length > 0) return { state: 'dropped', reason: read.defects.join('; ') }
  const { listed, text, obstacles, remarks } = offerOf(read, host, ctx)
  const reason = [...obstacles, ...remarks].join('; ') || null
  if (listed === 'hidden') return { state: 'hidden', reason: reason ?? 'it asks not to be offered to the model' }
  if (listed === 'name-only') return { state: listed, reason }
  if (read.misreading) return { state: 'misread', reason: `${read.misreading}; the model sees "${excerpt(text, 60)}"` }
  if (listed === 'whole') return { state: listed, reason: null }
  const { textLimit, unit } = host.room(ctx)
  return { state: 'cut', reason: `its text is cut at ${textLimit} ${unit}` }
}

/** The verdict on what a skill's file holds, wherever that lies, unless `unseen` says why the host never opens it. */
export function judgeFile(skill: LoadedSkill, target: Target, ctx: Context, unseen: string[] = []): HostVerdict {
  const host = viewOf(target)
  const read = readAs(host, { skill, placeName: basename(skill.dir), isCommand: false }, unseen)
  return { host: target, ...stateOf(read, host, ctx), installed: isInstalled(skill, host, ctx) }
}

/** The verdict on a skill where it lies. One that is in none of the host's folders is judged as if it were. */
export function judgeInPlace(skill: LoadedSkill, target: Target, ctx: Context): HostVerdict {
  const host = viewOf(target)
  const root = findRoot(skill.path, host, ctx) ?? findRootElsewhere(skill.path, host, ctx)
  const unseen = root
    ? whyUnseen(skill.path, root[1], searchOf(host, root), host)
    : whyUnseen(skill.path, dirname(skill.dir), { ...host.search, skipsHidden: false, nested: undefined }, host)
  return judgeFile(skill, target, ctx, unseen)
}

/** The finding for a host that drops or misreads a skill. */
export function reportVerdict({ host, state, reason }: HostVerdict, path: string, ctx: Context): ReportedFinding[] {
  const { title } = HOSTS[host]
  const report = (rule: string, message: string) =>
    toReported(
      withSeverity({ rule, message, hint: `Change that, if the skill is meant for ${title}.` }, host),
      path,
      path,
      ctx,
    )
  if (state === 'dropped') return report('host-drop', `${title} does not load the skill: ${reason}`)
  return state === 'misread' ? report('host-misread', `${title} misreads the skill: ${reason}`) : []
}

/** Whether another rule is about the cause of a verdict. That rule then speaks for it, even if it is switched off. */
function isExplained({ host, state }: HostVerdict, skill: LoadedSkill, findings: ReportedFinding[]): boolean {
  const rules = new Set([...skill.faults, ...placeFaults(skill.path), ...findings].map(({ rule }) => rule))
  const causes = state === 'misread' ? ['yaml-comment', 'host-syntax'] : ['misplaced', 'host-link', 'host-limit']
  return (
    skill.fields.description === undefined ||
    skill.faults.some(({ rule }) => breaksLoading(rule, host)) ||
    causes.some((rule) => rules.has(rule)) ||
    (rules.has('too-deep') && HOSTS[host].errors.includes('too-deep'))
  )
}

/** The same, unless another rule gives the cause. */
export const reportUnexplained = (
  verdict: HostVerdict,
  skill: LoadedSkill,
  findings: ReportedFinding[],
  ctx: Context,
) => (isExplained(verdict, skill, findings) ? [] : reportVerdict(verdict, skill.path, ctx))
