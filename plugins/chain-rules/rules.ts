import type { ChainValidation } from '../../hooks/chain.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { positionsOf } from '../../lib/chains/check/positions.ts'
import type { Keys } from '../../lib/chains/file/fault.ts'
import { openLibrary } from '../../lib/chains/file/library.ts'
import { checkAdvice } from './advice.ts'
import { checkFiles } from './files.ts'
import { checkFormat } from './format.ts'
import { checkGates } from './gates.ts'
import { GRAPH_CHECKS } from './graph.ts'
import type { Inspection, Severity } from './rule.ts'

export async function runRules(validation: ChainValidation, ctx: HookContext): Promise<void> {
  const { chain, chainAt, report: emit, draftTexts, hasContentPlugin = false } = validation
  if (chain.broken) {
    const hint = 'Fix the file. JSON has no comments or trailing commas.'
    return emit({ rule: 'chain-json', severity: 'error', ...chain.broken, hint })
  }
  function report(severity: Severity, kind: string, keys: Keys, detail: string, hint: string): void {
    const message = detail.charAt(0).toUpperCase() + detail.slice(1)
    emit({ rule: `chain-${kind}`, severity, message, hint, ...positionsOf(chain).at(keys) })
  }
  const inspection: Inspection = {
    chain,
    library: { ...openLibrary(ctx, chainAt), draftTexts },
    hasContentPlugin,
    error: (...finding) => report('error', ...finding),
    warn: (...finding) => report('warning', ...finding),
    reportInFile: emit,
    reportFault({ chain: where, code, keys, detail, hint }, severity = 'error') {
      if (where === chain) report(severity, code.replace('chain.', ''), keys, detail, hint)
    },
  }
  for (const check of [checkFormat, ...GRAPH_CHECKS, checkFiles, checkGates, checkAdvice]) await check(inspection)
}
