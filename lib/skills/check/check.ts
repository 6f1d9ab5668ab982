import { resolve } from 'node:path'
import type { ChainValidation } from '../../../hooks/chain.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { Finding, Target } from '../../../hooks/skill.ts'
import type { Context } from '../../core/context.ts'
import { compareText } from '../../core/lists.ts'
import { violations } from '../../core/schema/violations.ts'
import { nearest } from '../../core/text/suggest.ts'
import type { ReportedFinding } from '../output-schema.ts'
import { type Fault, isFixable } from '../read/fault.ts'
import type { LoadedSkill } from '../read/load.ts'
import { findingSchema } from './finding-schema.ts'
import { RULES } from './rules.ts'

/** A finding as it is reported: complete, and at the severity that the config gives its rule. */
export function toReported(finding: Finding & Fault, path: string, dir: string, ctx: HookContext): ReportedFinding[] {
  const { rule, message, line = 1, column = null, hint = '' } = finding
  const severity = ctx.config.skills.rules[rule] ?? finding.severity ?? 'warning'
  const file = finding.file === undefined ? path : resolve(dir, finding.file)
  return severity === 'off' ? [] : [{ rule, severity, message, file, line, column, hint, fixable: isFixable(finding) }]
}

/** A plugin's finding may come from code that no compiler checked. */
export function assertFinding(finding: Finding): void {
  const [violation] = violations(findingSchema, finding)
  if (violation) throw new TypeError(`it reported a bad finding: ${violation.message}`)
}

export function fireChainValidate(validation: ChainValidation, ctx: Context): Promise<unknown> {
  const hasContentPlugin = ctx.bus.listeners('chainContent').length > 0
  return ctx.bus.call('chainValidate', { ...validation, hasContentPlugin }, ctx)
}

/** Runs every rule on a skill, through `skillValidate`. */
export async function checkSkill(
  skill: LoadedSkill,
  target: Target | undefined,
  ctx: Context,
): Promise<ReportedFinding[]> {
  const findings: ReportedFinding[] = []
  const report = (finding: Finding) => {
    assertFinding(finding)
    findings.push(...toReported(finding, skill.path, skill.dir, ctx))
  }
  const validateChain = (validation: ChainValidation) => fireChainValidate(validation, ctx)
  await ctx.bus.call('skillValidate', { skill, target, report, validateChain }, ctx)
  // The SKILL.md comes first.
  const fileOf = ({ file }: ReportedFinding) => (file === skill.path ? '' : file)
  return findings.sort((a, b) => compareText(fileOf(a), fileOf(b)) || a.line - b.line)
}

/** A plugin may have rules of any name, so only a near miss of one of ours is taken for a slip. */
export function warnOfMistypedRules(ctx: Context): void {
  for (const id of Object.keys(ctx.config.skills.rules)) {
    const meant = Object.hasOwn(RULES, id) ? undefined : nearest(id, Object.keys(RULES))
    if (meant) ctx.log.warn(`skills.rules names "${id}", which is no built-in rule. Did you mean "${meant}"?`)
  }
}
