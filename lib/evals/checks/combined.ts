// `all`, `any` and `not`. A part that could not run is neither a pass nor a fail, so it decides only if no other does.

import { text } from '../../../hooks/shapes.ts'
import { type Check, type CheckType, fields, type Result } from './define.ts'

const part = { type: 'object', required: ['type'], properties: { type: text } } as const

/** A check that the first part to give `decisive` settles. */
const combining = (decisive: boolean): CheckType<{ checks: Check[] }> => ({
  schema: fields(['checks'], { checks: { type: 'array', minItems: 1, items: part } }),
  parts: ({ checks }) => checks,
  async run({ checks }, _run, _ctx, runPart) {
    const others: Exclude<Result, { error: string }>[] = []
    let failure: Result | undefined
    for (const check of checks) {
      const result = await runPart(check)
      if ('error' in result) failure ??= result
      else if (result.passed === decisive) return result
      else others.push(result)
    }
    const cited = others.find(({ quote }) => quote) ?? others[0]
    return failure ?? { ...cited, passed: !decisive, reason: others.map(({ reason }) => reason).join(' ') }
  },
})

export const all = combining(false)

export const any = combining(true)

export const not: CheckType<{ check: Check }> = {
  schema: fields(['check'], { check: part }),
  parts: ({ check }) => [check],
  async run({ check }, _run, _ctx, runPart) {
    const result = await runPart(check)
    if ('error' in result) return result
    if (result.wasMissing && !result.passed) return { error: result.reason ?? '' }
    return { ...result, passed: !result.passed }
  },
}
