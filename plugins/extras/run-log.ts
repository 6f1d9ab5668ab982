import { appendFileSync, existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type CommandResult, definePlugin, type EvalResults } from '../../hooks/index.ts'
import { checkOptions, isText, optional, resolveOption } from './options.ts'

const DEFAULT_FILE = '.skillwright/runs.jsonl'

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false })

/** The default file is in the repository, which may have come with a link at that path. */
function prepareDefaultFile(file: string): void {
  const link = [dirname(file), file].find((path) => entryAt(path)?.isSymbolicLink())
  if (link) throw new Error(`${link} is a link, and was not followed. Remove it, or name the log with runLog({ file })`)
  mkdirSync(dirname(file), { recursive: true })
  const ignore = join(dirname(file), '.gitignore')
  if (!entryAt(ignore)) writeFileSync(ignore, '/*\n')
}

function toLogEntry(result: CommandResult, script: string) {
  const { command, ok, exit_code, scope, model, usage, run_id, summary, next, error } = result
  return {
    format_version: 1,
    time: new Date().toISOString(),
    script,
    command,
    ok,
    exit_code,
    scope,
    model,
    // Only a command that can run an agent has a `model`; others may report usage that was logged before.
    usage: model === undefined ? undefined : usage,
    run_id,
    // The total so far of that eval, over every command that worked on it.
    eval_cost_usd: (summary as EvalResults['summary'] | null | undefined)?.cost_usd,
    eval_cost_known: (summary as EvalResults['summary'] | null | undefined)?.cost_known,
    need: next?.need,
    error: error?.code,
  }
}

/** Appends one JSON line for each command: when it ran, how it ended and what it used. No prompt is logged. */
export function runLog(options: string | { file?: string } = {}) {
  const settings = typeof options === 'string' ? { file: options } : options
  checkOptions(settings, { file: optional(isText) }, `runLog({ file: '${DEFAULT_FILE}' })`)
  return definePlugin({
    name: 'run-log',
    apply(hooks) {
      hooks.commandEnd.tap('run-log', (result, ctx) => {
        // `clean`, run from inside a worktree, has just deleted the root.
        if (!existsSync(ctx.root)) return
        const file = resolveOption(settings.file ?? DEFAULT_FILE, ctx)
        if (settings.file === undefined) prepareDefaultFile(file)
        else mkdirSync(dirname(file), { recursive: true })
        appendFileSync(file, `${JSON.stringify(toLogEntry(result, ctx.script))}\n`)
      })
    },
  })
}
