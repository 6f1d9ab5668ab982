import type { Chain, ChainValidation } from '../../hooks/chain.ts'
import type { ChainFault, Keys } from '../../lib/chains/file/fault.ts'
import type { Library } from '../../lib/chains/file/library.ts'

export type Severity = 'error' | 'warning'

/** The rule's id is `chain-` and its kind. */
type Report = (kind: string, keys: Keys, message: string, hint: string) => void

export interface Inspection {
  chain: Chain
  library: Library
  hasContentPlugin: boolean
  error: Report
  warn: Report
  /** Reports a finding in another file than the chain's, such as a step's. */
  reportInFile: ChainValidation['report']
  /** Reports what would stop a session, if it lies in this chain. */
  reportFault(fault: ChainFault, severity?: Severity): void
}

export type Check = (inspection: Inspection) => void | Promise<void>

export const spotsOf = (chain: Chain) => Object.keys(chain.nodes).map((node) => ({ chain, node }))
