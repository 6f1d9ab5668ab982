import type { FromSchema } from 'json-schema-to-ts'
import type { AgentUsage } from '../../../hooks/agent.ts'
import { usageShape } from '../../../hooks/shapes.ts'

/** Usage as it is printed and stored. */
export type Usage = FromSchema<typeof usageShape>

export const toUsage = (usage: AgentUsage): Usage => ({
  input_tokens: usage.inputTokens,
  output_tokens: usage.outputTokens,
  cache_read_tokens: usage.cacheReadTokens,
  cache_write_tokens: usage.cacheWriteTokens,
  cost_usd: usage.costUsd,
  cost_known: usage.costKnown !== false,
  turns: usage.turns,
  duration_ms: usage.durationMs,
})

export function totalUsage(usages: Usage[]): Usage {
  const sums = usageShape.required.map((key) => [key, usages.reduce((sum, usage) => sum + usage[key], 0)])
  return { ...Object.fromEntries(sums), cost_known: usages.every((usage) => usage.cost_known !== false) }
}

export const formatCost = (usd: number) => `$${usd.toFixed(usd < 1 ? 4 : 2)}`

/** A cost in words that do not pass off an unknown one as nothing. */
export function describeCost({ cost_usd, cost_known }: Pick<Usage, 'cost_usd' | 'cost_known'>): string {
  if (cost_known !== false) return formatCost(cost_usd)
  return cost_usd === 0 ? 'unknown' : `at least ${formatCost(cost_usd)}`
}

export const tokensOf = (usage: Usage) =>
  usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens + usage.output_tokens
