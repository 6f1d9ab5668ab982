import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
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
import { findViolation, isBuiltInCheck } from '../../../lib/evals/suite/checks.ts'
import { decodeLog, readRunFile } from '../../../lib/evals/transcript.ts'

type Result = Parameters<Grading['grade']>[1]
type Check<Type extends keyof Checks> = (
  check: Checks[Type],
  run: Grading,
  ctx: HookContext,
) => Result | Promise<Result>
type Call = Checks['tool_order']['before']

const REGEX_MS = 2000
const COMMAND_SECONDS = 600
const MAX_QUOTED = 300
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

async function holdsMask(file: string): Promise<boolean> {
  const stats = statOf(file)
  return stats?.isFile() === true && stats.size < MAX_SEARCHED_BYTES && (await readFile(file)).includes(MASK)
}

function findCalls({ transcript }: Grading, call: Call, { agent }: HookContext): TranscriptEntry[] {
  const { tool, input_match } = typeof call === 'string' ? { tool: call, input_match: undefined } : call
  return transcript.filter(({ number, tool: called = '', input }) => {
    if (agent.currentToolName(called) !== agent.currentToolName(tool)) return false
    if (!input_match || search(JSON.stringify(input), input_match).count > 0) return true
    if (isMasked(JSON.stringify(input))) throw new Error(maskedIn(`entry ${number}`))
    return false
  })
}

const madeBy = (calls: TranscriptEntry[], by: Checks['tool_used']['by']) =>
  calls.filter(({ subagent = false }) => by === 'any' || subagent === (by === 'subagent'))

function nameOf(call: Call): string {
  if (typeof call === 'string') return call
  return call.input_match ? `${call.tool} matching /${call.input_match}/` : call.tool
}

/** The agent's raw log or, where it wrote none, its side of the transcript without the fields that we derive. */
function readTrace({ logFile, transcript }: Grading): string {
  const own = transcript.filter(({ kind }) => kind !== 'user')
  const lineOf = ({ action: _action, path: _path, ...entry }: TranscriptEntry) => JSON.stringify(entry)
  return decodeLog(readFileSync(logFile)) || own.map(lineOf).join('\n')
}

/** The text that a regex check searches, what to call it, and where a verdict should point. */
async function readTarget(run: Grading, target: Checks['regex']['target'] = 'last_message') {
  if (typeof target === 'object') {
    const { path } = target
    const isDeleted = run.files.some((file) => file.path === path && file.change === 'deleted')
    const text = isDeleted ? undefined : (readRunFile(run.filesDir, path) ?? readRunFile(await run.worktree(), path))
    return { text, name: path, file: path }
  }
  if (target === 'files') return { text: addedPaths(run).join('\n'), name: 'the list of new files' }
  if (target === 'trace') return { text: readTrace(run), name: 'the trace' }
  const entry = run.transcript.findLast(({ kind, subagent }) => kind === 'agent' && !subagent)?.number
  return { text: run.text, name: 'the last message', entry }
}

const addedPaths = ({ files }: Grading) => files.filter(({ change }) => change === 'added').map(({ path }) => path)

const regex: Check<'regex'> = async ({ pattern, flags, match = 'contains', target }, run) => {
  const { text, name, ...place } = await readTarget(run, target)
  if (text === undefined) return { passed: false, reason: `There is no text file ${name}.` }
  const { count, first } = search(text, pattern, flags)
  // `not_contains` wants 0, and `count:N` wants N.
  const wanted = Number(match.split(':')[1] ?? 0)
  // A mask may hide a match, but cannot undo those that were found.
  if (count <= wanted && isMasked(text)) throw new Error(maskedIn(name))
  return {
    passed: match === 'contains' ? count > 0 : count === wanted,
    reason: `/${pattern}/ matches ${plural(count, 'time')} in ${name}.`,
    quote: first.slice(0, MAX_QUOTED),
    ...place,
  }
}

const toolUsed: Check<'tool_used'> = (options, run, ctx) => {
  const { max = Infinity, min = Math.min(1, max), by } = options
  const calls = findCalls(run, options, ctx)
  const [forMin, forMax] = [madeBy(calls, by ?? 'main'), madeBy(calls, by ?? 'any')]
  const delegated = madeBy(calls, 'subagent').length
  const share = delegated > 0 ? `, ${delegated} of them by a subagent` : ''
  const reason = `${nameOf(options)} was called ${plural(calls.length, 'time')}${share}.`
  return { passed: forMin.length >= min && forMax.length <= max, reason, entry: forMax[0]?.number }
}

const toolOrder: Check<'tool_order'> = ({ before, after, by = 'main' }, run, ctx) => {
  const [first] = madeBy(findCalls(run, before, ctx), by)
  const [second] = madeBy(findCalls(run, after, ctx), by)
  const hasSubagents = run.transcript.some(({ subagent }) => subagent)
  const caller = { main: hasSubagents ? ' by the main agent' : '', subagent: ' by a subagent', any: '' }[by]
  if (!first || !second)
    return { passed: false, reason: `${nameOf(first ? after : before)} was never called${caller}.` }
  const reason = `${nameOf(before)} is first called in entry ${first.number}, and ${nameOf(after)} in entry ${second.number}.`
  return { passed: first.number < second.number, reason, entry: first.number }
}

const fileExists: Check<'file_exists'> = ({ path, exists = true }, run) => {
  const [file] = filterByGlob(addedPaths(run), path.replace(/^\.\//, ''))
  const reason = file ? 'The run created it.' : `The run created no ${path}.`
  return { passed: (file !== undefined) === exists, reason, file }
}

const command: Check<'command'> = async ({ run: line }, run, ctx) => {
  const cwd = await run.worktree()
  // A replay leaves such files, and nobody can tell what the command would have made of the real ones.
  for (const { path } of run.files) if (await holdsMask(join(cwd, path))) throw new Error(maskedIn(path))
  const { exitCode, stdout, stderr } = await ctx.exec(line, { purpose: 'check', cwd, timeoutSeconds: COMMAND_SECONDS })
  if (exitCode === COMMAND_NOT_FOUND && /command not found/.test(stderr)) return { error: excerpt(stderr, 200) }
  const output = excerpt((stdout + stderr).slice(-MAX_QUOTED), MAX_QUOTED)
  return { passed: exitCode === 0, reason: `\`${line}\` exited with code ${exitCode}. ${output}`.trim() }
}

const CHECKS = { regex, tool_used: toolUsed, tool_order: toolOrder, file_exists: fileExists, command }

/** Grades the criteria that carry a built-in check. */
export async function runChecks(run: Grading, ctx: HookContext): Promise<void> {
  for (const { id, check } of run.pending()) {
    if (!check || !isBuiltInCheck(check.type)) continue
    try {
      // A check may come from a stored plan or from a plugin, so it is held to its schema before use.
      const violation = findViolation(check.type, check)
      if (violation) throw new Error(violation.message)
      run.grade(id, await CHECKS[check.type](check as never, run, ctx))
    } catch (error) {
      ctx.signal.throwIfAborted()
      run.grade(id, { error: `its ${check.type} check could not run: ${messageOf(error)}` })
    }
  }
}
