import type { Criterion } from '../../../hooks/eval.ts'
import { messageOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { violations } from '../../core/schema/violations.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import type { Scenario } from '../plan-schema.ts'
import {
  type Checks,
  commandCheck,
  fileExistsCheck,
  regexCheck,
  toolOrderCheck,
  toolUsedCheck,
} from './check-schema.ts'
import { badScenario } from './scenario.ts'

type Check = NonNullable<Criterion['check']>

/** Each built-in check's schema, and what its one-line form stands for. */
const CHECKS: Record<keyof Checks, { schema: { $id: string }; short(value: string): object }> = {
  regex: {
    schema: regexCheck,
    short(value) {
      const [, pattern = value, flags = 'm'] = /^\/(.+)\/([imsu]*)$/s.exec(value) ?? []
      return { pattern, flags }
    },
  },
  tool_used: { schema: toolUsedCheck, short: (tool) => ({ tool }) },
  tool_order: {
    schema: toolOrderCheck,
    short(value) {
      const [before, after] = value.split(/,|->|→|<|\bbefore\b|\bthen\b/).map((tool) => tool.trim())
      return { before, after }
    },
  },
  file_exists: { schema: fileExistsCheck, short: (path) => ({ path }) },
  command: { schema: commandCheck, short: (run) => ({ run }) },
}

export const isBuiltInCheck = (type: unknown): type is keyof Checks =>
  typeof type === 'string' && Object.hasOwn(CHECKS, type)

export const shortCheck = (type: keyof Checks, value: string): Check => ({ type, ...CHECKS[type].short(value) })

function patternFault(check: Check): string | undefined {
  const inputs = [check, mappingOf(check.before), mappingOf(check.after)].map((part) => part.input_match)
  try {
    if (check.type === 'regex') new RegExp(String(check.pattern), String(check.flags ?? ''))
    for (const pattern of inputs) if (typeof pattern === 'string') new RegExp(pattern)
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

/** Refuses a check that could not run, before anything is paid for. */
export function verifyChecks({ source, id, criteria }: Scenario, pluginsGrade: boolean): void {
  for (const { id: number, check } of criteria) {
    const refuse = (fault: string, hint: string) =>
      badScenario(source, `the check of criterion ${number} in "${id}": ${fault}`, hint)
    if (!check || (pluginsGrade && !isBuiltInCheck(check.type))) continue
    if (!isBuiltInCheck(check.type))
      throw refuse(`no plugin grades the type "${check.type}"`, didYouMean(check.type, Object.keys(CHECKS)))
    const [violation] = violations(CHECKS[check.type].schema, check)
    if (violation) throw refuse(violation.message, violation.hint)
    const fault = patternFault(check)
    if (fault) throw refuse(fault, 'Write a JavaScript regular expression; flags such as i go in "flags".')
  }
}
