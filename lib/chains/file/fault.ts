import type { Chain } from '../../../hooks/chain.ts'
import { UserError } from '../../core/errors.ts'

/** The keys that lead to a value in a chain's file. */
export type Keys = (string | number)[]

/** A fault in a chain. A session that meets it stops with this error, and `validate` reports it as a finding. */
export class ChainFault extends UserError {
  readonly chain: Chain
  /** The message without the file. */
  readonly detail: string
  readonly keys: Keys

  constructor(kind: string, chain: Chain, keys: Keys, detail: string, hint: string) {
    super(`chain.${kind}`, `${chain.path}: ${detail}`, { hint })
    this.chain = chain
    this.detail = detail
    this.keys = keys
  }
}

/** What `work` gives, or `undefined` if it meets a fault in a chain. */
export function unlessFaulty<T>(work: () => T, onFault?: (fault: ChainFault) => void): T | undefined {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof ChainFault)) throw error
    onFault?.(error)
    return undefined
  }
}
