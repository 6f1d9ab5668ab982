// `suite --check-suite`: tries every skill's checks with no agent.

import type { Context, Outcome } from '../core/context.ts'
import { describeError } from '../core/errors.ts'
import { printable } from '../core/text/text.ts'
import { checkSuite, refuseRunFlags } from '../evals/check-suite/check-suite.ts'
import { findingsText } from '../skills/check/findings-text.ts'
import { type Column, evalInputOf, listColumns, type SuiteInput } from './input.ts'
import { NOTHING_RUN } from './output-schema.ts'
import { surveySkills } from './survey.ts'

export async function checkSuites(input: SuiteInput, ctx: Context): Promise<Outcome> {
  refuseRunFlags(input)
  const column = listColumns(input, ctx)[0] as Column
  const { skills } = await surveySkills(input, ctx)
  const findings = skills.flatMap((skill) => skill.findings)
  const sections = [findingsText(findings, 'Validation', ctx.cwd)]
  const checks = []
  let failed = findings.some(({ severity }) => input.strict || severity === 'error')
  for (const skill of skills.filter(({ state }) => state !== 'unchanged')) {
    const fault = { code: 'scenario.invalid', message: skill.detail, hint: '' }
    let outcome: Outcome = { fields: {}, text: skill.detail, ...(skill.state === 'blocked' && { error: fault }) }
    if (skill.state === 'planned') {
      const flags = { ...evalInputOf(input, skill, column, ctx), only: skill.only }
      outcome = await checkSuite(flags, ctx).catch((thrown: unknown) => {
        ctx.signal.throwIfAborted()
        const error = describeError(thrown)
        return { fields: {}, error, text: `${error.message}. ${error.hint}` }
      })
    }
    const { fields, error = null, next, text } = outcome
    if (next) return { fields: NOTHING_RUN, next }
    failed ||= outcome.failed === true || error !== null
    checks.push({ skill: skill.place, suite_check: 'suite_check' in fields ? fields.suite_check : null, error })
    sections.push(`${skill.place}\n${text}`)
  }
  return { fields: { ...NOTHING_RUN, suite_checks: checks }, text: printable(sections.join('\n\n')), failed }
}
