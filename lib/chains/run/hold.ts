// What may keep a session at a node that the agent says is done: a plugin's refusal, or the step's check.

import type { ChainDone } from '../../../hooks/chain.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { type Problem, UserError } from '../../core/errors.ts'
import { printable } from '../../core/text/text.ts'
import { DEFAULT_CHECK_SECONDS } from '../file/gates.ts'
import { nodeOf } from '../file/shape.ts'
import type { CheckResult } from '../output-schema.ts'
import { positionFields } from './answer.ts'
import { projectOf, type Session, saveSession } from './store.ts'
import type { Move, Position } from './transition.ts'

/** The answer of a `done` that did not move the session. */
function heldAnswer(session: Session, error: Problem, more: object, text?: string): Outcome {
  const { status, current } = session.record
  return { fields: { ...positionFields(session), status, variables: current.variables, ...more }, text, error }
}

/** The same command line, since the variables that it set were not kept. */
const retryHint = (advice: string, ctx: Context) =>
  `${advice} If you cannot, stop and tell the user. To try again, run:\n${ctx.repeat()}`

/** A flag must not take a plugin's say away. To take the plugin out of the config is the user's decision. */
function assertSameJudges({ id, record }: Session, ctx: Context): void {
  const missing = record.judged_by?.find((plugin) => !ctx.bus.listeners('chainDone').includes(plugin))
  if (missing === undefined || ctx.configFlag === undefined) return
  const flag = ctx.configFlag === false ? '--no-config' : '--config'
  const message = `${id} began with the plugin "${missing}", which may refuse a step, and ${flag} leaves it out`
  throw new UserError('chain.config', message, { hint: 'Run done with the config that the session began with.' })
}

/** Fires `chainDone`. Gives the answer for the agent if a plugin refuses. */
export async function askPlugins(session: Session, from: Position, move: Move, ctx: Context) {
  assertSameJudges(session, ctx)
  if (ctx.bus.listeners('chainDone').length === 0) return undefined
  const { chain, node } = from
  const payload: ChainDone = {
    session: session.id,
    chain: chain.id,
    node,
    type: nodeOf(chain, node).type,
    visit: session.record.visit,
    variables: { ...from.variables },
    ...(move.passage.choice !== undefined && { choice: move.passage.choice }),
    to: move.ended ? null : { chain: move.position.chain.id, node: move.position.node },
    skillDir: chain.skillDir,
    projectDir: projectOf(session),
  }
  let plugin = ''
  const ask = (name: string) => {
    plugin = name
    return true
  }
  const answer = await ctx.bus.call('chainDone', payload, ctx, { ask })
  if (!answer) return undefined
  const message = printable(`${chain.id}:${node} is not done, says the plugin "${plugin}": ${answer.refuse}`)
  const error = { code: 'chain.refused', message, hint: retryHint('Do what it asks.', ctx) }
  return heldAnswer(session, error, { refusal: { plugin, reason: answer.refuse } })
}

function describeFailure({ exit_code, timed_out }: CheckResult, timeoutSeconds: number): string {
  if (timed_out) return `did not finish in ${timeoutSeconds} s`
  return exit_code === null ? 'was ended by a signal' : `exited with code ${exit_code}`
}

/** `held` is the answer for the agent if the check fails. Else `session` has the pass on record. */
export async function passCheck(
  session: Session,
  from: Position,
  ctx: Context,
): Promise<{ session: Session; held?: Outcome; result?: CheckResult }> {
  const node = nodeOf(from.chain, from.node)
  if (node.type !== 'step' || node.check === undefined) return { session }
  const { check: command, check_timeout_seconds: timeoutSeconds = DEFAULT_CHECK_SECONDS } = node
  const { visit, passed_check: earlier } = session.record
  const { passKeyOf, runGate } = await import('./gate.ts')
  const key = passKeyOf(command, from.variables)
  if (earlier?.visit === visit && earlier.key === key) return { session }
  const result = await runGate({ command, timeoutSeconds }, from, projectOf(session), ctx)
  // Stored at once, since the next node may yet fail to load.
  if (result.passed) return { session: saveSession(session, { passed_check: { visit, key } }), result }
  const error = {
    code: 'chain.check-failed',
    message: printable(
      `${from.chain.id}:${from.node} is not done: its check ${describeFailure(result, timeoutSeconds)}`,
    ),
    hint: retryHint('Fix the cause, and leave the check as it is.', ctx),
  }
  const text = `${printable(`The check: ${command}`)}\n${result.output || '(It printed nothing.)'}`
  return { session, held: heldAnswer(session, error, { check_result: result }, text) }
}
