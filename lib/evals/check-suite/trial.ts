// Grades a made-up run in a real workspace of the scenario: one that did nothing, or one that is the known solution.

import { writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Criterion, Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import { shellWord } from '../../core/process/quote.ts'
import { excerpt } from '../../core/text/text.ts'
import type { Scope } from '../../scopes/scope.ts'
import type { Result } from '../checks/define.ts'
import type { Scenario } from '../plan-schema.ts'
import { saveChanges, stampTree } from '../run/changes.ts'
import { commandsLast, describeSubject } from '../run/grading.ts'
import type { ActiveRun } from '../run/job.ts'
import { copyWorkspace } from '../run/originals.ts'
import { withScenarioWorkspace } from '../run/workspace.ts'

export type Solution = NonNullable<Scenario['solution']>

/** By criterion. `needs-model`: the plugin that grades it asked for one. */
export type Trial = Map<string, Result | 'needs-model'>

const COMMAND_SECONDS = 600

/** The least that any run uses. */
const LEAST_USAGE = {
  input_tokens: 1,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost_usd: 0,
  turns: 1,
  duration_ms: 1,
}

/** A context in which no plugin can reach a model. */
function withoutModel(ctx: Context, onAsk = () => {}): Context {
  async function runAgent(): Promise<never> {
    onAsk()
    throw new Error('--check-suite calls no model')
  }
  return { ...ctx, runAgent }
}

async function applySolution({ patch, command }: Solution, { round }: ActiveRun, scope: Scope, ctx: Context) {
  const { worktree: cwd, dir } = scope
  async function run(what: string, line: string, more: { env?: Record<string, string>; allowRead?: string[] }) {
    const options = { purpose: 'setup', cwd, timeoutSeconds: COMMAND_SECONDS, ...more }
    const fault = await ctx
      .exec(line, options)
      .then(({ exitCode, stdout, stderr }) => exitCode !== 0 && `exit code ${exitCode}. ${stderr || stdout}`, messageOf)
    ctx.signal.throwIfAborted()
    if (!fault) return
    const hint = 'Fix the solution, or install what it needs.'
    throw new UserError('scenario.solution-failed', `The solution's ${what}: ${excerpt(fault, 500)}`, { hint })
  }
  if (patch) {
    const file = join(dir, 'solution.patch')
    // Readers trim a block of text, and git takes a last line with no end for damage.
    await writeFile(file, patch.endsWith('\n') ? patch : `${patch}\n`)
    // With no ceiling, git could find a repository above an empty start, and apply nothing.
    const more = { env: { GIT_CEILING_DIRECTORIES: dirname(cwd) }, allowRead: [file] }
    await run('patch does not apply', `git apply --whitespace=nowarn ${shellWord(file)}`, more)
  }
  if (command) await run('command failed', command, { env: round.scenario.task.env })
}

/** One criterion at a time, so that a plugin which throws on one costs no other. */
async function gradeOne(criterion: Criterion, run: Omit<Grading, 'pending' | 'grade' | 'observe'>, ctx: Context) {
  let result: Result | undefined
  let hasAsked = false
  const grading: Grading = {
    ...run,
    pending: () => (result ? [] : [criterion]),
    grade(id, given) {
      if (String(id) === criterion.id) result ??= given
    },
    observe() {},
  }
  const onAsk = () => {
    hasAsked = true
  }
  await ctx.bus.call('evalGrade', grading, withoutModel(ctx, onAsk)).catch((error: unknown) => {
    ctx.signal.throwIfAborted()
    result ??= { error: messageOf(error) }
  })
  // A plugin that grades by a model may ask on any call, and one that is refused may fall back on a guess.
  if (hasAsked) return 'needs-model'
  return result ?? { error: `no plugin graded its check "${criterion.check?.type}"` }
}

/** An empty solution stands for a run that does nothing. Throws if set-up or the solution fails. */
export async function runTrial(active: ActiveRun, criteria: Criterion[], solution: Solution, outer: Context) {
  const trial: Trial = new Map()
  const { round, worker } = active
  await withScratchDir((scratch) =>
    withScenarioWorkspace(active, withoutModel(outer), async (scope, ctx) => {
      const { worktree } = scope
      const [originals, filesDir, logFile] = [join(scratch, 'before'), join(scratch, 'files'), join(scratch, 'log')]
      const changesFiles = Boolean(solution.patch || solution.command)
      if (changesFiles) await copyWorkspace(worktree, originals, ctx.signal)
      const before = await stampTree(worktree, ctx.signal)
      await applySolution(solution, active, scope, ctx)
      const after = changesFiles ? await stampTree(worktree, ctx.signal) : before
      const { files } = await saveChanges(worktree, before, after, filesDir)
      await writeFile(logFile, '')

      const text = solution.answer ?? ''
      const transcript: TranscriptEntry[] = [{ number: 1, kind: 'user', text: round.scenario.task.prompt }]
      if (text !== '') transcript.push({ number: 2, kind: 'agent', text })
      const run = {
        ...(await describeSubject(round, worker.content)),
        ...{ transcript, text, files, filesDir, logFile, usage: LEAST_USAGE },
        worktree: async () => worktree,
        originals: async () => originals,
      }
      for (const criterion of commandsLast(criteria)) trial.set(criterion.id, await gradeOne(criterion, run, ctx))
    }),
  )
  return trial
}
