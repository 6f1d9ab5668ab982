import type { HookPayload } from '../../hooks/inventory.ts'
import { withSeverity } from '../../lib/skills/check/check.ts'
import type { LoadedSkill } from '../../lib/skills/read/load.ts'
import { checkBody } from './body.ts'
import { checkBundle } from './bundle.ts'
import { checkFields } from './fields.ts'
import { checkHost } from './hosts.ts'
import { checkIdentity } from './identity.ts'
import type { Report } from './rule.ts'

export function runRules({ skill: given, target, report: emit }: HookPayload<'skillValidate'>): void {
  const skill = given as LoadedSkill
  const report: Report = (rule, message, hint, details) =>
    emit({ ...withSeverity({ rule, message, hint }, target), ...details })
  for (const fault of skill.faults) emit(withSeverity(fault, target))
  if (!skill.source) return
  for (const fault of skill.bundle.faults) emit(withSeverity(fault, target))
  // What could not be read would be reported again as missing.
  const checks = skill.document.understood ? [checkIdentity, checkFields, checkHost] : []
  for (const check of [...checks, checkBody, checkBundle]) check(skill, report, target)
}
