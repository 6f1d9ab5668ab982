import type { Finding, Target } from '../../hooks/skill.ts'
import type { RuleId } from '../../lib/skills/check/rules.ts'
import type { LoadedSkill } from '../../lib/skills/read/load.ts'

/** Reports a finding at its rule's severity for the target, unless `details` sets one. */
export type Report = (rule: RuleId, message: string, hint: string, details?: Partial<Finding>) => void

export type Check = (skill: LoadedSkill, report: Report, target: Target | undefined) => void
