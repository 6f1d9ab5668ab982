import { unlessFaulty } from '../../lib/chains/file/fault.ts'
import { isAllowedCommand } from '../../lib/chains/file/gates.ts'
import { nodeOf } from '../../lib/chains/file/shape.ts'
import { excerpt } from '../../lib/core/text/text.ts'
import type { Check } from './rule.ts'
import { checkCommandVariables } from './variables.ts'

/** A pipe's exit code is its last command's, and these succeed whatever they are given. */
const PIPE_TO_VIEWER = /[^|]\|&?[ \t]{0,20}(tail|head|tee|cat)\b[^|\n]{0,200}$/

/** Reads each step's check, and runs none. */
export const checkGates: Check = (inspection) => {
  const { chain, library, warn } = inspection
  for (const id of Object.keys(chain.nodes)) {
    const node = unlessFaulty(() => nodeOf(chain, id))
    if (node?.type !== 'step' || node.check === undefined) continue
    checkCommandVariables(inspection, id, node.check)
    const viewer = node.check.includes('pipefail') ? undefined : PIPE_TO_VIEWER.exec(node.check.trimEnd())?.[1]
    if (viewer) {
      const message = `the check of node ${id} ends in a pipe to ${viewer}, which hides a failure before it`
      warn('check-pipe', ['nodes', id, 'check'], message, 'Leave the pipe out: done shows only the end of the output.')
    }
    if (isAllowedCommand(node.check, library.config)) continue
    // Consent is the user's to give, so its lack is no fault of the chain's.
    const message = `node ${id} has a check that the config does not allow: ${excerpt(node.check, 200)}`
    const hint = 'If chain-loader may run it, add it to chains.allowCommands in the config.'
    warn('command-consent', ['nodes', id, 'check'], message, hint)
  }
}
