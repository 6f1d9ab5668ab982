// Whether a host offers the model a skill that it has read, before the other skills have had their share of the room.

import type { Context } from '../../core/context.ts'
import type { Line } from '../hosts/host.ts'
import { isShelved } from '../read/fields.ts'
import { limitText } from './budget.ts'
import type { SkillAsRead } from './read-as.ts'
import { type Unmet, unmetRequirements } from './requirements.ts'
import type { View } from './view.ts'

export interface Offer extends Pick<Line, 'text' | 'listed'> {
  unmet: Unmet[]
  isOptedOut: boolean
  /** Why it cannot be used here. */
  obstacles: string[]
  /** What else keeps it, or its description, from the model. */
  remarks: string[]
}

function findUnmet({ fields, name }: SkillAsRead, host: View, { config }: Context): Unmet[] {
  if (!fields.always || !host.alwaysChecksOs) return unmetRequirements(fields, name, config)
  return unmetRequirements({ ...fields, always: false }, name, config).filter(({ kind }) => kind === 'os')
}

export function offerOf(read: SkillAsRead, host: View, ctx: Context): Offer {
  const { skill, name, fields, defects } = read
  const unmet = defects.length > 0 ? [] : findUnmet(read, host, ctx)
  const isOptedOut = host.isOptedOut?.(skill) ?? fields.disableModelInvocation === true
  const applies: Record<View['hides'][number], boolean> = {
    requirements: unmet.length > 0,
    os: unmet.some(({ kind }) => kind === 'os'),
    status: isShelved(fields),
    paths: (fields.paths?.length ?? 0) > 0,
    'opted-out': isOptedOut,
  }
  const causes = host.hides.filter((cause) => applies[cause])
  const override = host.overrideOf?.({ name, path: skill.path }, ctx)
  const obstacles = [
    ...unmet.map(({ reason, install }) => (install ? `${reason} (${install})` : reason)),
    ...(applies.status ? [`its status is ${fields.status}`] : []),
  ]
  const remarks = [
    causes.includes('paths') && 'listed only once a file that matches its paths is touched',
    override === 'off' && `${host.title}'s settings hide it from the model`,
    override === 'name-only' && `${host.title}'s settings leave out its description`,
  ].filter((remark) => typeof remark === 'string')
  const offer = { unmet, isOptedOut, obstacles, remarks, text: '' }
  if (defects.length > 0 || causes.length > 0 || override === 'off') return { ...offer, listed: 'hidden' }
  return { ...offer, ...(override ? { listed: override } : limitText(read.text, host.room(ctx))) }
}
