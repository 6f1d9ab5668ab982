import type { Chain, ChainFinding, ChainValidation } from '../../../hooks/chain.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { Context } from '../../core/context.ts'
import { assertFinding, fireChainValidate, toReported } from '../../skills/check/check.ts'
import type { ReportedFinding } from '../../skills/output-schema.ts'
import type { Library } from '../file/library.ts'
import { positionsOf } from './positions.ts'

/** The findings that the rules report of a chain, once `validate` has fired `chainValidate`. */
export async function collectFindings(
  chain: Chain,
  { chainAt, draftTexts }: Library,
  validate: (validation: ChainValidation) => Promise<unknown>,
  ctx: HookContext,
): Promise<ReportedFinding[]> {
  const findings: ReportedFinding[] = []
  const report = (finding: ChainFinding) => {
    assertFinding(finding)
    const { node, message } = finding
    const named =
      node === undefined
        ? finding
        : { ...positionsOf(chain).at(['nodes', node]), ...finding, message: `Node ${node}: ${message}` }
    findings.push(...toReported(named, chain.path, chain.skillDir, ctx))
  }
  await validate({ chain, chainAt, report, ...(draftTexts && { draftTexts }) })
  return findings.sort((a, b) => a.line - b.line)
}

/** Runs every rule on a chain. */
export const checkChain = (chain: Chain, library: Library, ctx: Context) =>
  collectFindings(chain, library, (validation) => fireChainValidate(validation, ctx), ctx)
