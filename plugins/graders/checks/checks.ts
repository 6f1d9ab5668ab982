import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createContext, Script } from 'node:vm'
import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { messageOf } from '../../../lib/core/errors.ts'
import { filterByGlob } from '../../../lib/core/files/glob.ts'
import { statOf } from '../../../lib/core/files/paths.ts'
import { COMMAND_NOT_FOUND } from '../../../lib/core/process/environment.ts'
import { isMasked, MASK } from '../../../lib/core/secrets/mask.ts'
import { excerpt, plural } from '../../../lib/core/text/text.ts'
import type { Checks } from '../../../lib/evals/suite/check-schema.ts'
import { isBuiltInCheck } from '../../../lib/evals/suite/checks.ts'
import { readTextUnder } from '../../../lib/evals/transcript.ts'

type Result = Parameters<Grading['grade']>[1]
type Call = Checks['tool_order']['before']

const REGEX_MS = 2000
const COMMAND_SECONDS = 600
const MAX_SEARCHED_BYTES = 50 * 2 ** 20

const SANDBOX = createContext()
const MATCH = new Script('text.match(regex)')

/** The number of matches and the first. A pattern that backtracks for ever would otherwise hang every run. */
function search(text: string, pattern: string, flags = ''): { count: number; first: string } {
  const regex = new RegExp(pattern, `${flags.replace('g', '')}g`)
  const matches: string[] = MATCH.runInContext(Object.assign(SANDBOX, { text, regex }), { timeout: REGEX_MS }) ?? []
  return { count: matches.length, first: matches[0] ?? '' }
}

const maskedIn = (name: string) =>
  `a secret in ${name} was masked when the run was stored or recorded, and may be what the check looks for`

function holdsMask(file: string): boolean {
  const stats = statOf(file)
  return stats?.isFile() === true && stats.size < MAX_SEARCHED_BYTES && readFileSync(file).includes(MASK)
}

function callsOf({ transcript }: Grading, call: Call): TranscriptEntry[] {
  const { tool, input_match } = typeof call === 'string' ? { tool: call, input_match: undefined } : call
  // The CLI has called its subagent tool by both names.
  const names = tool === 'Task' || tool === 'Agent' ? ['Task', 'Agent'] : [tool]
  return transcript.filter(({ number, tool: called = '', input }) => {
    if (!names.includes(called)) return false
    if (!input_match || search(JSON.stringify(input), input_match).count > 0) return true
    if (isMasked(JSON.stringify(input))) throw new Error(maskedIn(`entry ${number}`))
    return false
  })
}

const nameOf = (call: Call) =>
  typeof call === 'string' ? call : `${call.tool}${call.input_match ? ` matching /${call.input_match}/` : ''}`

async function targetOf(run: Grading, target: Checks['regex']['target'] = 'last_message') {
  if (typeof target === 'object') {
    const deleted = run.files.some(({ path, change }) => path === target.path && change === 'deleted')
    const text = deleted
      ? undefined
      : (readTextUnder(run.filesDir, target.path) ?? readTextUnder(await run.worktree(), target.path))
    return { text, name: target.path, file: target.path }
  }
  if (target === 'files')
    return {
      text: run.files
        .filter(({ change }) => change === 'added')
        .map(({ path }) => path)
        .join('\n'),
      name: 'the list of new files',
    }
  if (target === 'trace') {
    const own = () =>
      run.transcript
        .filter(({ kind }) => kind !== 'user')
        .map((entry) => JSON.stringify(entry))
        .join('\n')
    return { text: readFileSync(run.logFile, 'utf8') || own(), name: 'the trace' }
  }
  return {
    text: run.text,
    name: 'the last message',
    entry: run.transcript.findLast(({ kind }) => kind === 'agent')?.number,
  }
}

const CHECKS: {
  [Type in keyof Checks]: (check: Checks[Type], run: Grading, ctx: HookContext) => Result | Promise<Result>
} = {
  async regex({ pattern, flags, match = 'contains', target }, run) {
    const { text, name, ...place } = await targetOf(run, target)
    if (text === undefined) return { passed: false, reason: `There is no text file ${name}.` }
    const { count, first } = search(text, pattern, flags)
    const passed = match === 'contains' ? count > 0 : count === Number(match.split(':')[1] ?? 0)
    // Only a match that is found cannot be undone by what the mask hides.
    const isSettled = match === 'contains' ? passed : count > Number(match.split(':')[1] ?? 0)
    if (!isSettled && isMasked(text)) throw new Error(maskedIn(name))
    return {
      passed,
      reason: `/${pattern}/ matches ${plural(count, 'time')} in ${name}.`,
      quote: first.slice(0, 300),
      ...place,
    }
  },
  tool_used({ tool, input_match, max = Infinity, min = Math.min(1, max) }, run) {
    const calls = callsOf(run, { tool, input_match })
    const reason = `${nameOf({ tool, input_match })} was called ${plural(calls.length, 'time')}.`
    return { passed: calls.length >= min && calls.length <= max, reason, entry: calls[0]?.number }
  },
  tool_order({ before, after }, run) {
    const [[first], [second]] = [callsOf(run, before), callsOf(run, after)]
    if (!first || !second) return { passed: false, reason: `${nameOf(first ? after : before)} was never called.` }
    const reason = `${nameOf(before)} is first called in entry ${first.number}, and ${nameOf(after)} in entry ${second.number}.`
    return { passed: first.number < second.number, reason, entry: first.number }
  },
  file_exists({ path, exists = true }, { files }) {
    const added = files.filter(({ change }) => change === 'added').map((file) => file.path)
    const [file] = filterByGlob(added, path.replace(/^\.\//, ''))
    return {
      passed: (file !== undefined) === exists,
      reason: file ? 'The run created it.' : `The run created no ${path}.`,
      file,
    }
  },
  async command({ run: line }, run, ctx) {
    const cwd = await run.worktree()
    // A replay leaves such files, and nobody can tell what the command would have made of the real ones.
    const masked = run.files.find(({ path }) => holdsMask(join(cwd, path)))
    if (masked) throw new Error(maskedIn(masked.path))
    const { exitCode, stdout, stderr } = await ctx.exec(line, { cwd, timeoutSeconds: COMMAND_SECONDS })
    if (exitCode === COMMAND_NOT_FOUND && /command not found/.test(stderr)) return { error: excerpt(stderr, 200) }
    return {
      passed: exitCode === 0,
      reason: `\`${line}\` exited with code ${exitCode}. ${excerpt((stdout + stderr).slice(-300), 300)}`.trim(),
    }
  },
}

/** Grades the criteria that carry a built-in check. Each was checked against its schema when it was read. */
export async function runChecks(run: Grading, ctx: HookContext): Promise<void> {
  for (const { id, check } of run.pending()) {
    if (!check || !isBuiltInCheck(check.type)) continue
    try {
      run.grade(id, await CHECKS[check.type](check as never, run, ctx))
    } catch (error) {
      ctx.signal.throwIfAborted()
      run.grade(id, { error: `its ${check.type} check could not run: ${messageOf(error)}` })
    }
  }
}
