import type { ChainSubject } from '../../lib/chains/check/check.ts'
import type { ChainFault, Keys } from '../../lib/chains/file/fault.ts'

type Severity = 'error' | 'warning'

export interface Inspection extends Omit<ChainSubject, 'report'> {
  /** The rule's id is `chain-` and its kind. */
  report(severity: Severity, kind: string, keys: Keys, message: string, hint: string): void
  /** Reports a finding in another file than the chain's, such as a step's. */
  reportInFile: ChainSubject['report']
  /** Reports what would stop a session, if it lies in this chain. */
  reportFault(fault: ChainFault, severity?: Severity): void
}

export type Check = (inspection: Inspection) => void
