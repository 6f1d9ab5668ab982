// Reads and verifies checks, whatever their type.

import { messageOf } from '../../core/errors.ts'
import { isMapping, mappingOf } from '../../core/mapping.ts'
import { violations } from '../../core/schema/violations.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { parseYaml } from '../../core/text/yaml.ts'
import type { Check, Refuse } from '../checks/define.ts'
import { CHECKS, type CheckName } from '../checks/table.ts'
import type { Scenario } from '../plan-schema.ts'
import { checkSchema } from './check-schema.ts'
import { badScenario } from './scenario.ts'

export type { CheckName, Refuse }

export const CHECK_TYPES = Object.keys(CHECKS) as CheckName[]

/** The types of the first release. A plugin that was written for it may grade any other name with fields of its own. */
const RESERVED_TYPES = ['regex', 'tool_used', 'tool_order', 'file_exists', 'command']

const MAX_DEPTH = 10

export const isBuiltInCheck = (type: unknown): type is CheckName =>
  typeof type === 'string' && Object.hasOwn(CHECKS, type)

/** The field without which a built-in type is only somebody's label. Empty for a type that needs no one field. */
export const mainFieldOf = (type: CheckName) => CHECKS[type].schema.required[0] ?? ''

/** Whether `TYPE: VALUE` takes a plain value. Every type takes its fields in braces. */
export const hasShortForm = (type: CheckName) => CHECKS[type].short !== undefined

/** Whether a value is meant as fields. A pattern, a glob or a command may start with a brace too. */
function looksLikeFields(type: CheckName, value: string): boolean {
  const [, quote, key] = /^\{\s*(["']?)(\w+)\1\s*:/.exec(value) ?? []
  if (key === undefined) return false
  return type !== 'regex' || Object.hasOwn(CHECKS.regex.schema.properties, key) || (!quote && value.endsWith('}'))
}

function readFields(type: CheckName, value: string, refuse: Refuse): Check {
  const asPattern = type === 'regex' ? ' If it is a pattern, write it between slashes.' : ''
  const refuseValue = (fault: string, hint: string) => refuse(`${type}: ${value}: ${fault}`, hint + asPattern)
  let given: Record<string, unknown>
  try {
    given = mappingOf(parseYaml(value))
  } catch (error) {
    throw refuseValue(messageOf(error), 'Put quotes around a value that holds a comma, a colon or a brace.')
  }
  if ((given.type ?? type) !== type) throw refuseValue('it names a second type', 'Remove "type".')
  const violation = findViolation(type, { ...given, type })
  if (violation) throw refuseValue(violation.message, violation.hint)
  return { ...given, type }
}

export function shortCheck(type: CheckName, value: string, refuse: Refuse): Check {
  if (looksLikeFields(type, value)) return readFields(type, value, refuse)
  const { short, schema } = CHECKS[type]
  if (short) return { type, ...short(value, refuse) }
  const names = Object.keys(schema.properties).filter((name) => name !== 'type')
  const hint = `Write ${type}: { ${names[0]}: … }. Its fields are ${names.join(', ')}.`
  throw refuse(`${type} takes its fields in braces, and not "${value}"`, hint)
}

export const findViolation = (type: CheckName, check: Check) => violations(checkSchema, { ...check, type })[0]

/** Throws unless the check is a built-in one that can run, with all its parts. */
export function verifyCheck(check: Check, refuse: Refuse, depth = 0): void {
  const { type } = check
  if (depth > MAX_DEPTH) throw refuse(`its parts go more than ${MAX_DEPTH} deep`, 'Split it into several criteria.')
  if (!isBuiltInCheck(type)) {
    const fault = depth > 0 ? `its part "${type}" is no built-in check` : `no plugin grades the type "${type}"`
    throw refuse(fault, didYouMean(type, CHECK_TYPES))
  }
  const violation = findViolation(type, check)
  if (violation) throw refuse(violation.message, violation.hint)
  CHECKS[type].verify?.(check, refuse)
  for (const part of CHECKS[type].parts?.(check) ?? []) verifyCheck(part, refuse, depth + 1)
}

/** Whether a check has the name and the fields of a built-in one. */
export const fitsBuiltIn = (check: Check): check is Check & { type: CheckName } =>
  isBuiltInCheck(check.type) && !findViolation(check.type, check)

/** The built-in checks that a check comes down to: itself, or its innermost parts. */
export function leavesOf(check: Check | undefined, depth = 0): (Check & { type: CheckName })[] {
  if (!isMapping(check) || depth > MAX_DEPTH || !fitsBuiltIn(check)) return []
  return CHECKS[check.type].parts?.(check).flatMap((part) => leavesOf(part, depth + 1)) ?? [check]
}

export const checksIn = ({ criteria }: Pick<Scenario, 'criteria'>) => criteria.flatMap(({ check }) => leavesOf(check))

/** Words the faults of one criterion's check. */
export function refuserFor({ source, id }: Scenario, criterion: string): Refuse {
  return (fault, hint) => badScenario(source, `the check of criterion ${criterion} in "${id}": ${fault}`, hint)
}

/** Refuses a check that could not run, before anything is paid for. */
export function verifyChecks(scenario: Scenario, pluginsGrade: boolean): void {
  for (const { id, check } of scenario.criteria) {
    if (!check) continue
    const mayBeOfPlugin = pluginsGrade && !RESERVED_TYPES.includes(check.type)
    try {
      verifyCheck(check, refuserFor(scenario, id))
    } catch (error) {
      if (!mayBeOfPlugin) throw error
    }
  }
}
