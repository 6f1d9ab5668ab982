import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { definePlugin, type EvalResults } from '../hooks/index.ts'
import { checkOptions, isText, optional } from './options.ts'

const DEFAULT_FILE = '.skillwright/runs.jsonl'

/** Appends one JSON line for each command: when it ran, how it ended and what it used. No prompt is logged. */
export function runLog(options: string | { file?: string } = {}) {
  const settings = typeof options === 'string' ? { file: options } : options
  checkOptions(settings, { file: optional(isText) }, `runLog({ file: '${DEFAULT_FILE}' })`)
  return definePlugin({
    name: 'run-log',
    apply(hooks) {
      hooks.commandEnd.tap(
        'run-log',
        ({ command, ok, exit_code, scope, model, usage, run_id, summary, next, error }, ctx) => {
          // `clean`, run from inside a worktree, has just deleted the root.
          if (!existsSync(ctx.root)) return
          const file = resolve(ctx.root, settings.file?.replace(/^~(?=\/)/, () => homedir()) ?? DEFAULT_FILE)
          mkdirSync(dirname(file), { recursive: true })
          const ignore = join(dirname(file), '.gitignore')
          if (settings.file === undefined && !existsSync(ignore)) writeFileSync(ignore, '/*\n')
          const line = { format_version: 1, time: new Date().toISOString(), script: ctx.script, command, ok, exit_code }
          // Only a command that can run an agent has a `model`; others may report usage that was logged before.
          const details = {
            scope,
            model,
            usage: model === undefined ? undefined : usage,
            run_id,
            // The total so far of that eval, over every command that worked on it.
            eval_cost_usd: (summary as EvalResults['summary'] | null | undefined)?.cost_usd,
            need: next?.need,
            error: error?.code,
          }
          appendFileSync(file, `${JSON.stringify({ ...line, ...details })}\n`)
        },
      )
    },
  })
}
