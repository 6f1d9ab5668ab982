import type { Grading } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { messageOf } from '../../../lib/core/errors.ts'
import type { Check, Result } from '../../../lib/evals/checks/define.ts'
import { CHECKS, type CheckName } from '../../../lib/evals/checks/table.ts'
import { commandsLast } from '../../../lib/evals/run/grading.ts'
import { isBuiltInCheck, verifyCheck } from '../../../lib/evals/suite/checks.ts'

async function runCheck(check: Check, run: Grading, ctx: HookContext): Promise<Result> {
  try {
    // A check may come from a stored plan or from a plugin, so it is verified before use.
    verifyCheck(check, (fault) => new Error(fault))
    return await CHECKS[check.type as CheckName].run(check, run, ctx, (part) => runCheck(part, run, ctx))
  } catch (error) {
    ctx.signal.throwIfAborted()
    return { error: `its ${check.type} check could not run: ${messageOf(error)}` }
  }
}

/** Grades the criteria that carry a built-in check. */
export async function runChecks(run: Grading, ctx: HookContext): Promise<void> {
  for (const { id, check } of commandsLast(run.pending()))
    if (check && isBuiltInCheck(check.type)) run.grade(id, await runCheck(check, run, ctx))
}
