// What a host does with one skill. `catalog --host` asks the same functions, so the two commands agree.

import { basename } from 'node:path'
import type { Target } from '../../../hooks/skill.ts'
import type { Context } from '../../core/context.ts'
import { statOf } from '../../core/files/paths.ts'
import { excerpt } from '../../core/text/text.ts'
import { offerOf } from '../catalog/offer.ts'
import { readAs, type SkillAsRead } from '../catalog/read-as.ts'
import { type View, viewOf } from '../catalog/view.ts'
import { breaksLoading, HOSTS, withSeverity } from '../hosts/index.ts'
import type { ReportedFinding, Verdict } from '../output-schema.ts'
import type { LoadedSkill } from '../read/load.ts'
import { toReported } from './check.ts'
import type { Reach } from './reach.ts'

export type HostVerdict = Verdict & { host: Target }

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

/** The verdict on a skill. Without `reach`, it is on what the file holds, wherever that lies. */
export function judgeFile(skill: LoadedSkill, target: Target, ctx: Context, reach?: Reach): HostVerdict {
  const host = viewOf(target)
  const read = readAs(
    host,
    { skill, placeName: reach?.placeName ?? basename(skill.dir), isCommand: false },
    reach?.unseen,
  )
  return { host: target, ...stateOf(read, host, ctx), installed: reach?.installed ?? false }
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

/** The rules that a skill has broken, even if they are switched off, and whether the host never opens its file. */
export interface Circumstances {
  rules: string[]
  isUnseen?: boolean
}

/** Whether another rule is about the cause of a verdict. That rule then speaks for it, even if it is switched off. */
function isExplained({ host, state }: HostVerdict, skill: LoadedSkill, { rules, isUnseen }: Circumstances): boolean {
  const broken = new Set([...skill.faults.map(({ rule }) => rule), ...rules])
  const hasAny = (...causes: string[]) => causes.some((rule) => broken.has(rule))
  const { errors, catalog } = HOSTS[host]
  if (isUnseen)
    return hasAny('misplaced', 'host-link', 'file-name') || (hasAny('too-deep') && errors.includes('too-deep'))
  if (skill.fields.description === undefined || skill.faults.some(({ rule }) => breaksLoading(rule, host))) return true
  if (state === 'misread') return hasAny('yaml-comment', 'host-syntax')
  return hasAny('host-limit') && (statOf(skill.path)?.size ?? 0) > (catalog?.maxFileBytes ?? Infinity)
}

/** The same, unless another rule gives the cause. */
export const reportUnexplained = (
  verdict: HostVerdict,
  skill: LoadedSkill,
  circumstances: Circumstances,
  ctx: Context,
) => (isExplained(verdict, skill, circumstances) ? [] : reportVerdict(verdict, skill.path, ctx))
