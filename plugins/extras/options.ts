import { homedir, tmpdir } from 'node:os'
import { resolve } from 'node:path'
import type { HookContext } from '../../hooks/index.ts'

type Check = (value: unknown) => boolean

export const isText: Check = (value) => typeof value === 'string' && value.trim() !== ''
export const isTexts: Check = (value) => Array.isArray(value) && value.every(isText)
export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
export const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value)

/** Options may come from JSON or YAML, where no compiler checks them. */
export function checkOptions(options: unknown, checks: Record<string, Check>, usage: string): void {
  if (!isObject(options)) throw new TypeError(`its options are not an object. Write ${usage}`)
  const given: Record<string, unknown> = { ...options }
  const wrong = [...Object.keys(given), ...Object.keys(checks)].find((key) => !checks[key]?.(given[key]))
  if (wrong === undefined) return
  throw new TypeError(
    `option "${wrong}" is ${wrong in checks ? 'missing or of the wrong type' : 'unknown'}. Write ${usage}`,
  )
}

export const homeOf = ({ env }: HookContext) => env.HOME || homedir()
export const tempOf = ({ env }: HookContext) => resolve(env.TMPDIR || tmpdir())

/** A path from the options, which may start with `~/` or from the project's root. */
export const resolveOption = (path: string, ctx: HookContext) =>
  resolve(ctx.root, path.startsWith('~/') ? homeOf(ctx) + path.slice(1) : path)
