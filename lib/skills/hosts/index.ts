import type { Finding, Target } from '../../../hooks/skill.ts'
import { RULES, type Rule } from '../check/rules.ts'
import { claudeCode } from './claude-code.ts'
import { claudeUpload } from './claude-upload.ts'
import { codex } from './codex.ts'
import { copilot } from './copilot.ts'
import { gemini } from './gemini.ts'
import { hope } from './hope.ts'
import type { Host } from './host.ts'
import { openClaw } from './openclaw.ts'
import { openCode } from './opencode.ts'
import { spec } from './spec.ts'

/** A host is one file in this folder and one row here, under a name that the public type `Target` lists. */
export const HOSTS: Record<Target, Host> = {
  spec,
  'claude-code': claudeCode,
  'claude-upload': claudeUpload,
  hope,
  codex,
  openclaw: openClaw,
  gemini,
  opencode: openCode,
  copilot,
}

export const isReadBy = (target: Target, spelling: string) => HOSTS[target].keys.includes(spelling)

const ruleOf = (id: string): Rule => (RULES as Record<string, Rule>)[id] ?? {}

function isError(id: string, target: Target | undefined): boolean {
  return ruleOf(id).error === true || (target !== undefined && HOSTS[target].errors.some((rule) => rule === id))
}

export const withSeverity = <Found extends Finding>(finding: Found, target: Target | undefined) => ({
  ...finding,
  severity: isError(finding.rule, target) ? ('error' as const) : ('warning' as const),
})

export const breaksLoading = (id: string, target: Target | undefined) =>
  ruleOf(id).breaks === true && isError(id, target)
