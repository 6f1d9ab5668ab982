import type { Criterion } from '../../../hooks/eval.ts'
import { messageOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { violations } from '../../core/schema/violations.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import type { Scenario } from '../plan-schema.ts'
import type { Checks } from './check-schema.ts'
import * as schemas from './check-schema.ts'
import { badScenario } from './scenario.ts'

type Check = NonNullable<Criterion['check']>

/** Gives the error for a check that cannot be used. */
export type Refuse = (fault: string, hint: string) => Error

interface CheckType {
  schema: { $id: string; required: readonly string[] }
  /** The fields that its one-line form stands for. */
  short(value: string, refuse: Refuse): object
}

const CHECKS: Record<keyof Checks, CheckType> = {
  regex: {
    schema: schemas.regexCheck,
    short(value) {
      const [, pattern = value, flags = 'm'] = /^\/(.+)\/([gimsu]*)$/s.exec(value) ?? []
      return { pattern, flags }
    },
  },
  tool_used: {
    schema: schemas.toolUsedCheck,
    short(tool, refuse) {
      if (!/[,(]|\s(?:and|or)\s/.test(tool)) return { tool }
      const hint = 'Give each tool a criterion of its own. To match its input, use the full form with input_match.'
      throw refuse(`tool_used takes the name of one tool, and not "${tool}"`, hint)
    },
  },
  tool_order: {
    schema: schemas.toolOrderCheck,
    short(value, refuse) {
      const tools = value.split(/,|->|→|<|\bbefore\b|\bthen\b/).flatMap((tool) => tool.match(/[^\s`"']+/g) ?? [])
      if (tools.length === 2) return { before: tools[0], after: tools[1] }
      throw refuse(`tool_order takes two tools, and not "${value}"`, 'Give each pair a criterion of its own.')
    },
  },
  file_exists: { schema: schemas.fileExistsCheck, short: (path) => ({ path }) },
  command: { schema: schemas.commandCheck, short: (run) => ({ run }) },
}

export const isBuiltInCheck = (type: unknown): type is keyof Checks =>
  typeof type === 'string' && Object.hasOwn(CHECKS, type)

/** The field without which a built-in type is only somebody's label. */
export const mainFieldOf = (type: keyof Checks) => CHECKS[type].schema.required[0] ?? ''

export function shortCheck(type: keyof Checks, value: string, refuse: Refuse): Check {
  return { type, ...CHECKS[type].short(value, refuse) }
}

export const findViolation = (type: keyof Checks, check: Check) => violations(CHECKS[type].schema, check)[0]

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
    const violation = findViolation(check.type, check)
    if (violation) throw refuse(violation.message, violation.hint)
    const fault = patternFault(check)
    if (fault) throw refuse(fault, 'Write a JavaScript regular expression; flags such as i go in "flags".')
  }
}
