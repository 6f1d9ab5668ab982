import { accessSync, constants } from 'node:fs'
import type { DoctorCheck } from '../../hooks/inventory.ts'
import type { Agent } from '../core/agent/agent.ts'
import { requireAgent, servesAgent, withAgent } from '../core/agent/choice.ts'
import { needOf } from '../core/agent/outcome.ts'
import type { Context, Outcome } from '../core/context.ts'
import { ancestors, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { buildNext, type Need } from '../core/next.ts'
import { columns, plural, printable } from '../core/text/text.ts'
import type { DoctorFields } from './output-schema.ts'

/** A failed check of an agent's program or sign-in is a need, and not just a fault. */
function needAfter({ name, status }: DoctorCheck, agent: Agent): Need | undefined {
  if (status !== 'error') return undefined
  if (name === agent.id) return needOf({ outcome: 'not-installed' }, agent)
  return name === 'sign-in' ? needOf({ outcome: 'not-signed-in' }, agent) : undefined
}

function checkConfig({ configProblem, configFile, configFlag, config }: Context): DoctorCheck {
  if (configFlag === false) return { name: 'config', status: 'ok', message: 'not looked for; the defaults apply' }
  if (configProblem)
    return { name: 'config', status: 'error', message: configProblem.message, hint: configProblem.hint }
  const message = configFile
    ? `${configFile}, with ${plural(config.plugins.length, 'plugin')}`
    : 'none found; the defaults apply'
  return { name: 'config', status: 'ok', message }
}

function checkScopesFolder(dir: string): DoctorCheck {
  const existing = ancestors(dir).find(statOf) ?? dir
  try {
    accessSync(`${existing}/.`, constants.W_OK)
    if (statOf(existing)?.isDirectory()) return { name: 'scopes', status: 'ok', message: dir }
  } catch {
    // Reported below.
  }
  const hint = 'Make it a folder that you can write to, or set scopes.dir in the config.'
  return { name: 'scopes', status: 'error', message: `cannot write under ${existing}`, hint }
}

/** What a script checks for itself, and what it needs if one of those fails. */
export interface OwnChecks {
  checks: DoctorCheck[]
  need?: Need
}

/**
 * Checks the config, and has each plugin check what it depends on. A script with checks of its own can work without
 * what the plugins check, so there their errors are only warnings. `helpers` are more agents to check than the context's.
 */
export async function runDoctor(ctx: Context, own?: OwnChecks, helpers: Agent[] = []): Promise<Outcome<DoctorFields>> {
  const found = [checkConfig(ctx), ...(own?.checks ?? [checkScopesFolder(ctx.config.scopes.dir)])]
  let need = own?.need
  for (const agent of [ctx.agent, ...helpers]) {
    function report(given: DoctorCheck): void {
      const isOptional = own !== undefined && given.status === 'error'
      const check: DoctorCheck = isOptional ? { ...given, status: 'warning' } : given
      found.push(check)
      need ??= needAfter(check, agent)
    }
    const ask = (plugin: string) =>
      agent === ctx.agent ? servesAgent(plugin, agent.id, ctx) : ctx.bus.plugin(plugin)?.agent?.id === agent.id
    await ctx.bus.call('doctorCheck', { report }, ctx, { ask })
  }
  const checks = found.map(({ name, status, message, hint = '' }) => ({ name, status, message, hint }))
  const rows = checks.flatMap(({ name, status, message, hint }) => [
    [status, name, message],
    ...(hint ? [['', '', hint]] : []),
  ])
  const failures = checks.filter((check) => check.status === 'error')
  const next = need && (await buildNext(ctx, need))
  return { fields: { checks }, text: printable(columns(rows)), failed: failures.length > 0, next }
}

/** Checks the agent that a flag or the config names, and those that the config has grade it and play its user. */
export function checkAgents(id: string | undefined, given: Context): Promise<Outcome<DoctorFields>> {
  const ctx = withAgent(given, id)
  const { graderAgent, personaAgent } = ctx.config.evals
  const others = unique([graderAgent, personaAgent]).filter((other) => other !== ctx.agent.id)
  const helpers = others.flatMap((other) => (other === undefined ? [] : requireAgent(other, ctx)))
  return runDoctor(ctx, undefined, helpers)
}
