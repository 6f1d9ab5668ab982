// What one command may spend and has spent, over all the experiments that it works on.

import { describeCost } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import type { Need } from '../core/next.ts'
import { warnOnce } from '../core/surroundings.ts'
import { plural } from '../core/text/text.ts'
import { type Cost, totalCost } from './cost.ts'
import type { Message } from './executor.ts'

type Spending = Extract<Message<never>, { type: 'spent' }>

/** The runs still to come may cost more than those so far. */
const COST_MARGIN = 1.5

interface Limits {
  maxCost?: number
  maxTokens?: number
}

export interface Budget extends Limits {
  spent: Required<Cost>
  tokens: number
  /** How many tasks have been handed over, how many of them have finished, and how many are at work. */
  tasks: { total: number; done: number; active: number }
  /** What the developer must supply before a model can be called again. */
  need?: Need
}

export const createBudget = ({ maxCost, maxTokens }: Limits): Budget => ({
  maxCost,
  maxTokens,
  spent: totalCost([]),
  tokens: 0,
  tasks: { total: 0, done: 0, active: 0 },
})

export const allowsMore = ({ need, spent, tokens, maxCost = Infinity, maxTokens = Infinity }: Budget) =>
  !need && spent.cost_usd < maxCost && tokens < maxTokens

const uncounted = (flag: string) =>
  `A call was cut short before it said what it used. ${flag} cannot count such calls, so more may be spent.`

/** A budget that an agent gives nothing to count against cannot be kept, so the work stops. */
function findBlindBudget({ cost, tokens, isWhole }: Spending, { maxCost, maxTokens }: Budget): Need | undefined {
  const isCostBlind = maxCost !== undefined && cost.cost_known === false
  if (!isCostBlind && (maxTokens === undefined || tokens > 0)) return undefined
  const flag = isCostBlind ? 'max-cost' : 'max-tokens'
  if (!isWhole) return void warnOnce(uncounted(`--${flag}`))
  const unsaid = isCostBlind ? 'what a call cost' : 'how many tokens a call used'
  const instead = isCostBlind && tokens > 0 ? ' --max-tokens N can take its place.' : ''
  const reason = `The agent did not say ${unsaid}, so --${flag} cannot be kept.${instead}`
  // The runs that have started may be all that there are, and then nothing would be asked.
  warnOnce(`${reason} No more runs are started.`)
  return { need: 'limit', reason, ask: `May I go on without --${flag}?`, flags: { [flag]: false } }
}

export function countSpending(budget: Budget, spending: Spending): void {
  budget.spent = totalCost([budget.spent, spending.cost])
  budget.tokens += spending.tokens
  budget.need ??= findBlindBudget(spending, budget)
}

export function describeProgress({ spent, tokens, tasks }: Budget): string {
  const used = spent.cost_known ? describeCost(spent) : plural(tokens, 'token')
  return `${tasks.done}/${tasks.total} runs done, ${tasks.active} at work, ${used}`
}

/** What to ask of the developer when the work has stopped short. `mostLeft` counts runs not yet handed over too. */
export function needToGoOn(
  { need, spent, tokens, maxTokens = Infinity, tasks }: Budget,
  mostLeft: number,
  ctx: Context,
): Need {
  const waiting = tasks.total - tasks.done
  const left = Math.max(waiting, mostLeft)
  const rest = `${left > waiting ? 'up to ' : ''}${plural(left, 'run')} to go`
  if (ctx.signal.aborted)
    return { need: 'confirm', reason: `The work was interrupted with ${rest}.`, ask: 'Shall I resume it?' }
  if (need) return need
  const forTheRest = (used: number) => (used / Math.max(1, tasks.done)) * left * COST_MARGIN
  if (tokens >= maxTokens) {
    const more = Math.ceil(forTheRest(tokens))
    return {
      need: 'limit',
      reason: `--max-tokens was reached: ${tokens} are used, with ${rest}.`,
      ask: `May I use up to ${more} more tokens to finish?`,
      flags: { 'max-tokens': String(more) },
    }
  }
  const allowance = Math.ceil(forTheRest(spent.cost_usd) * 100) / 100
  return {
    need: 'limit',
    reason: `--max-cost was reached: ${describeCost(spent)} is spent, with ${rest}.`,
    ask: `May I spend up to $${allowance.toFixed(2)} more to finish?`,
    flags: { 'max-cost': String(allowance) },
  }
}
