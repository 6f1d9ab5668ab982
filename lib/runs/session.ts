// One command's work on a run: it hands jobs to the executor, shows progress, and keeps the budget.

import { describeCost } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import type { Need } from '../core/next.ts'
import { warnOnce } from '../core/surroundings.ts'
import { plural } from '../core/text/text.ts'
import { type Cost, totalCost } from './cost.ts'
import type { Executor, Job, JobSettings, JobType, Message } from './executor.ts'
import type { BasePlan } from './plan-schema.ts'

type Spending = Extract<Message<never>, { type: 'spent' }>

/** The runs still to come may cost more than those so far. */
const COST_MARGIN = 1.5

const uncounted = (flag: string) =>
  `A call was cut short before it said what it used. ${flag} cannot count such calls, so more may be spent.`

/** A budget that an agent gives nothing to count against cannot be kept, so the work stops. */
function findBlindBudget({ cost, tokens, isWhole }: Spending, { maxCost, maxTokens }: Session): Need | undefined {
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

export interface Session<Plan extends BasePlan = BasePlan> {
  plan: Plan
  /** The run's folder. */
  dir: string
  repo: string
  settings: JobSettings
  executor: Executor
  maxCost: number | undefined
  maxTokens: number | undefined
  /** What this command has spent. */
  spent: Required<Cost>
  tokens: number
  /** How many tasks this command has handed over, and how many of them have finished. */
  tasks: { total: number; done: number }
  /** What the developer must supply before a model can be called again. */
  need?: Need
}

/** Unwinds the work when a limit or an interrupt has left some of it undone. */
export class Unfinished extends Error {}

/** Has the executor do each batch of jobs in turn, and passes their results to `save`. Throws `Unfinished`. */
export async function runJobs<OwnJob extends Job, Result>(
  { type, batches, save }: { type: JobType<OwnJob, Result>; batches: OwnJob[][]; save(result: Result): unknown },
  session: Session,
  ctx: Context,
): Promise<void> {
  const { tasks, maxCost = Infinity, maxTokens = Infinity } = session
  let active = 0
  for (const job of batches.flat()) tasks.total += job.tasks.length

  const isWithinBudget = () => session.spent.cost_usd < maxCost && session.tokens < maxTokens
  const mayStart = () => !ctx.signal.aborted && !session.need && isWithinBudget()

  async function receive(message: Message<Result>): Promise<void> {
    if (message.type === 'result') await save(message.result)
    else if (message.type === 'halted') session.need ??= message.need
    else if (message.type === 'spent') {
      session.spent = totalCost([session.spent, message.cost])
      session.tokens += message.tokens
      session.need ??= findBlindBudget(message, session)
    } else {
      active += message.type === 'started' ? 1 : -1
      if (message.type === 'finished') tasks.done++
      const used = session.spent.cost_known ? describeCost(session.spent) : plural(session.tokens, 'token')
      const state = `${tasks.done}/${tasks.total} runs done, ${active} at work, ${used}`
      ctx.log.progress(`${state}: ${message.label}`)
    }
  }

  for (const jobs of batches) await session.executor.run(type, jobs, { mayStart, receive })
  if (tasks.done < tasks.total || ctx.signal.aborted) throw new Unfinished()
}

/** What to ask of the developer when the work has stopped short. `mostLeft` counts runs not yet handed over too. */
export function needToGoOn(
  { need, spent, tokens, maxTokens = Infinity, tasks }: Session,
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
