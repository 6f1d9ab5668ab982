import type { ChainValidation } from '../../hooks/chain.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { positionsOf } from '../../lib/chains/check/positions.ts'
import { openLibrary } from '../../lib/chains/file/library.ts'
import { checkAdvice } from './advice.ts'
import { checkFiles } from './files.ts'
import { checkFormat } from './format.ts'
import { checkGraph } from './graph.ts'
import type { Inspection } from './rule.ts'

export async function runRules({ chain, chainAt, report: emit }: ChainValidation, ctx: HookContext): Promise<void> {
  if (chain.broken) {
    emit({
      rule: 'chain-json',
      severity: 'error',
      ...chain.broken,
      hint: 'Fix the file. JSON has no comments or trailing commas.',
    })
    return
  }
  const report: Inspection['report'] = (severity, kind, keys, message, hint) =>
    emit({
      rule: `chain-${kind}`,
      severity,
      message: message.charAt(0).toUpperCase() + message.slice(1),
      hint,
      ...positionsOf(chain).at(keys),
    })
  const reportFault: Inspection['reportFault'] = (fault, severity = 'error') => {
    if (fault.chain === chain) report(severity, fault.code.replace('chain.', ''), fault.keys, fault.detail, fault.hint)
  }
  const library = openLibrary(ctx, chainAt)
  for (const check of [checkFormat, checkGraph, checkFiles, checkAdvice])
    await check({ chain, library, report, reportFault, reportInFile: emit })
}
