import type { SkillFields } from '../../../hooks/skill.ts'
import { UserError } from '../../core/errors.ts'
import { didYouMean } from '../../core/text/suggest.ts'

/** `$1` where it is plainly something else: a price, a cell such as $A$1, or awk's field. */
export function isLiteralDollar(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 80), at)
  const line = before.slice(before.lastIndexOf('\n') + 1)
  return /^\$\d+([.,]\d|\w)/.test(text.slice(at, at + 12)) || /\$[A-Z]+$|\bawk\b[^']{0,500}'[^']{0,2000}$/.test(line)
}

const PLACEHOLDER =
  /\\(?=\$(?:\d|ARGUMENTS))\$|\$ARGUMENTS(?:\[(\d+)\])?(?!\w)|\$(\d+)|\$([a-zA-Z_]\w*)|\$\{(\w+)\}|\{baseDir\}/g

/**
 * Fills in a body or a template in one pass, so that an argument which looks like a placeholder stays as it is.
 * Arguments that no placeholder took are appended.
 */
export function expand(
  template: string,
  args: string[],
  names: string[],
  folders: { skill: string; project: string },
): string {
  const variables = new Map([
    ['CLAUDE_SKILL_DIR', folders.skill],
    ['CLAUDE_PROJECT_DIR', folders.project],
  ])
  let used = false
  const take = (value: string | undefined) => {
    used ||= value !== undefined
    return value
  }
  const fill = (whole: string, index?: string, position?: string, name?: string, variable?: string, at = 0) => {
    if (whole === '\\$') return '$'
    if (whole === '{baseDir}') return folders.skill
    if (variable) return variables.get(variable)
    if (name) return names.includes(name) ? take(args[names.indexOf(name)] ?? '') : undefined
    if (position) return isLiteralDollar(template, at) ? undefined : take(args[Number(position)])
    return take(index ? args[Number(index)] : args.join(' '))
  }
  const text = template.replace(PLACEHOLDER, (...match: Parameters<typeof fill>) => fill(...match) ?? match[0]).trim()
  return used || args.length === 0 ? text : `${text}\n\nARGUMENTS: ${args.join(' ')}`
}

/** With fixed choices, the first argument must be one of them. */
export function checkChoice(name: string, { commandArgOptions: options = [] }: SkillFields, args: string[]): void {
  const [first] = args
  if (options.length === 0 || first === undefined || options.includes(first) || options.includes(args.join(' '))) return
  throw new UserError('skill.bad-argument', `Skill "${name}" takes ${options.join(', ')}, and not "${first}"`, {
    hint: didYouMean(first, options),
  })
}
