import type { SkillValidation } from '../../hooks/skill.ts'
import type { Report } from '../../lib/skills/check/rules.ts'
import { withSeverity } from '../../lib/skills/hosts/index.ts'
import { BODY_CHECKS } from './body.ts'
import { checkBundle } from './bundle.ts'
import { FIELD_CHECKS } from './fields.ts'
import { IDENTITY_CHECKS } from './identity.ts'

/** What could not be read would be reported again as missing, so each state has its own checks. */
const CHECKS = {
  unreadable: [],
  unparsed: [...BODY_CHECKS, checkBundle],
  parsed: [...IDENTITY_CHECKS, ...FIELD_CHECKS, ...BODY_CHECKS, checkBundle],
}

export async function runRules({ skill, target, report: emit }: SkillValidation): Promise<void> {
  const report: Report = (rule, message, hint, details) =>
    emit({ ...withSeverity({ rule, message, hint }, target), ...details })
  for (const finding of skill.readFindings) emit(withSeverity(finding, target))
  for (const check of CHECKS[skill.readState]) await check(skill, report, target)
}
