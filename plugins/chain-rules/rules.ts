import type { HookPayload } from '../../hooks/inventory.ts'
import type { ChainSubject } from '../../lib/chains/check/check.ts'
import { checkAdvice } from './advice.ts'
import { checkFiles } from './files.ts'
import { checkFormat } from './format.ts'
import { checkGraph } from './graph.ts'
import type { Inspection } from './rule.ts'

export function runRules(payload: HookPayload<'chainValidate'>): void {
  const { report: emit, ...subject } = payload as ChainSubject
  const { chain, positions } = subject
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
      ...positions.at(keys),
    })
  const reportFault: Inspection['reportFault'] = (fault, severity = 'error') => {
    if (fault.chain === chain) report(severity, fault.code.replace('chain.', ''), fault.keys, fault.detail, fault.hint)
  }
  for (const check of [checkFormat, checkGraph, checkFiles, checkAdvice])
    check({ ...subject, report, reportFault, reportInFile: emit })
}
