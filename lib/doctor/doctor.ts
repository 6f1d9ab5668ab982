import { accessSync, constants } from 'node:fs'
import type { DoctorCheck } from '../../hooks/inventory.ts'
import { needOf } from '../core/agent/outcome.ts'
import type { Context, Outcome } from '../core/context.ts'
import { ancestors, statOf } from '../core/files/paths.ts'
import { buildNext, type Need } from '../core/next.ts'
import { columns, plural, printable } from '../core/text/text.ts'
import type { DoctorFields } from './output-schema.ts'

/** The failed checks that are a need, and not just a fault. */
const OUTCOMES: Record<string, 'not-installed' | 'not-signed-in'> = {
  claude: 'not-installed',
  'sign-in': 'not-signed-in',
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
 * what the plugins check, so there their errors are only warnings.
 */
export async function runDoctor(ctx: Context, own?: OwnChecks): Promise<Outcome<DoctorFields>> {
  const found = [checkConfig(ctx), ...(own?.checks ?? [checkScopesFolder(ctx.config.scopes.dir)])]
  function report(check: DoctorCheck): void {
    const isOptional = own !== undefined && check.status === 'error'
    found.push(isOptional ? { ...check, status: 'warning' } : check)
  }
  await ctx.bus.call('doctorCheck', { report }, ctx)
  const checks = found.map(({ name, status, message, hint = '' }) => ({ name, status, message, hint }))
  const rows = checks.flatMap(({ name, status, message, hint }) => [
    [status, name, message],
    ...(hint ? [['', '', hint]] : []),
  ])
  const failures = checks.filter((check) => check.status === 'error')
  const outcome = failures.map((check) => OUTCOMES[check.name]).find(Boolean)
  const need = own?.need ?? (outcome && needOf({ outcome }, ctx.agent))
  const next = need && (await buildNext(ctx, need))
  return { fields: { checks }, text: printable(columns(rows)), failed: failures.length > 0, next }
}
