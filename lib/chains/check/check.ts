import type { ChainFinding } from '../../../hooks/chain.ts'
import type { Context } from '../../core/context.ts'
import { assertFinding, settle } from '../../skills/check/check.ts'
import type { ReportedFinding } from '../../skills/output-schema.ts'
import type { Library } from '../file/library.ts'
import type { LoadedChain } from '../file/read.ts'
import { indexPositions, type Positions } from './positions.ts'

/** What the built-in rules get beside the public payload. */
export interface ChainSubject {
  chain: LoadedChain
  library: Library
  positions: Positions
  report(finding: ChainFinding): void
}

/** Runs every rule on a chain, through `chainValidate`. */
export async function checkChain(chain: LoadedChain, library: Library, ctx: Context): Promise<ReportedFinding[]> {
  const findings: ReportedFinding[] = []
  const positions = indexPositions(chain.broken ? '' : chain.text)
  const report = (finding: ChainFinding) => {
    assertFinding(finding)
    const { node, message } = finding
    const named =
      node === undefined
        ? finding
        : { ...positions.at(['nodes', node]), ...finding, message: `Node ${node}: ${message}` }
    findings.push(...settle(named, chain.path, chain.skillDir, ctx))
  }
  const subject: ChainSubject = { chain, library, positions, report }
  await ctx.bus.call('chainValidate', subject, ctx)
  return findings.sort((a, b) => a.line - b.line)
}
