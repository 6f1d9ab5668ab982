import type { AgentResult } from '../../hooks/agent.ts'
import type { Usage } from '../core/agent/usage.ts'

/** Where `cost_known` is `false`, `cost_usd` is only the part that is known. Older records lack it. */
export type Cost = Pick<Usage, 'cost_usd' | 'cost_known'>

export const totalCost = (costs: Cost[]): Required<Cost> => ({
  cost_usd: costs.reduce((sum, { cost_usd }) => sum + cost_usd, 0),
  cost_known: costs.every(({ cost_known }) => cost_known !== false),
})

export const costOf = ({ usage }: AgentResult) => ({ cost_usd: usage.costUsd, cost_known: usage.costKnown !== false })
