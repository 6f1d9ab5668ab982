import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { AgentEvent } from '../../hooks/agent.ts'
import type { Context } from '../core/context.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { mappingOf } from '../core/mapping.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { excerpt } from '../core/text/text.ts'
import { copySkillOut } from '../evals/kept-copies.ts'
import { type PoolLimits, type Progress, workOff } from '../evals/run/pool.ts'
import { type Meter, metered } from '../evals/run/session.ts'
import { hideRubric } from '../evals/run/workspace.ts'
import { hashOf } from '../evals/skill-copy.ts'
import { skillCopyOf } from '../evals/store.ts'
import { type Source, withinScope } from '../scopes/setup.ts'
import { withTemporaryScope } from '../scopes/temporary.ts'
import { shieldWorktree } from '../scopes/worktree.ts'
import { withoutPlugin } from '../skills/names.ts'
import { loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { withDescription } from './description.ts'
import { scoreOf } from './score.ts'
import { type Query, type Score, type Trial, type TriggerPlan, trialFormat } from './trigger-schema.ts'

/** One command's work on a trigger test. */
export interface Bench extends Meter {
  plan: TriggerPlan
  dir: string
  source: Source
  limits: PoolLimits
  progress: Progress
  /** Runs that ended in an error are tried again once a command, and not each time that they are looked at. */
  tried: Set<string>
  replayed: boolean
}

/** Unwinds the work when a limit or an interrupt has left some of it undone. */
export class Unfinished extends Error {}

/** The skill that a tool call loads: through the Skill tool, or by reading an installed copy. */
function skillLoadedBy({ name, input }: { name: string; input: unknown }): string | undefined {
  const { skill, file_path: file } = mappingOf(input)
  if (name === 'Skill')
    return String(skill)
      .replace(/^\//, '')
      .replace(/^([^:]+):\1$/, '$1')
  const [, own, asPlugin] =
    /\/\.claude\/skills\/([^/]+)\/SKILL\.md$|\/([^/]+)\/skills\/\2\/SKILL\.md$/.exec(String(file)) ?? []
  return name === 'Read' ? (own ?? asPlugin) : undefined
}

/** Follows a conversation, and stops it once the skill is loaded or its turns are up. */
function watchFor(name: string, turns: number) {
  const seen = { callId: '', failure: '', isOver: false, others: [] as string[], turn: 1, hasResult: false }
  function note(event: AgentEvent): void {
    if (event.parent === undefined && event.type === 'tool_result') seen.hasResult = true
    else if (event.parent === undefined && seen.hasResult)
      Object.assign(seen, { turn: seen.turn + 1, hasResult: false })
    if (event.type === 'tool_result' && event.id === seen.callId)
      Object.assign(seen, {
        isOver: true,
        failure: event.failed ? `The agent tried to load it, and could not: ${excerpt(event.text, 200)}` : '',
      })
    seen.isOver ||= seen.turn > turns && seen.callId === ''
    if (event.type !== 'tool_call' || seen.isOver || seen.callId) return
    const used = skillLoadedBy(event)
    if (used === name) seen.callId = event.id
    else if (used !== undefined) seen.others.push(used)
  }
  function onEvent(event: AgentEvent): 'stop' | undefined {
    if (!seen.isOver) note(event)
    return seen.isOver ? 'stop' : undefined
  }
  return { seen, onEvent }
}

/** A worktree has only what is committed, and a rival that is not would win all the same. */
function copyRivals(repo: string, worktree: string, name: string): void {
  const [from, to] = [join(repo, '.claude/skills'), join(worktree, '.claude/skills')]
  if (!statOf(from)?.isDirectory() || !isInside(realPath(worktree), realPath(to))) return
  for (const rival of readdirSync(from).filter((other) => other !== name && statOf(join(from, other, SKILL_FILE)))) {
    rmSync(join(to, rival), { recursive: true, force: true })
    cpSync(realPath(join(from, rival)), join(to, rival), {
      recursive: true,
      filter: (path) => basename(path) !== 'node_modules',
    })
  }
}

function tryQuery(query: string, run: number, description: string, bench: Bench, ctx: Context): Promise<Trial> {
  const { plan, source } = bench
  return withTemporaryScope(
    { source, purpose: 'trigger', timeoutSeconds: plan.timeout_seconds },
    ctx,
    async (scope) => {
      await hideRubric(scope.worktree, bench)
      shieldWorktree(scope.worktree, ctx.agent)
      copyRivals(source.repo, scope.worktree, plan.name)
      const file = join(scope.dir, 'skills', plan.name, SKILL_FILE)
      copySkillOut(bench.dir, skillCopyOf(bench.dir, 'skill'), join(file, '..'))
      if (description !== plan.description) writeFileSync(file, withDescription(loadSkill(file), description))
      const { seen, onEvent } = watchFor(plan.name, plan.turns)
      const result = await metered(bench, withinScope(scope, ctx)).runAgent({
        purpose: 'trigger',
        prompt: query,
        cwd: scope.worktree,
        model: plan.model ?? undefined,
        access: 'full',
        permissionMode: plan.permission_mode ?? undefined,
        allowedTools: plan.allowed_tools,
        skills: { load: [], hide: [], install: [{ name: plan.name, file }] },
        env: { [scope.record.process_tag]: '1' },
        variant: `run ${run + 1}, ${plan.turns} turns`,
        keepTranscript: false,
        onEvent,
      })
      const isAbsent = result.skills.length > 0 && !result.skills.map(withoutPlugin).includes(plan.name)
      const failure = ['success', 'stopped'].includes(result.outcome) ? undefined : (result.error ?? result.outcome)
      const missed = isAbsent ? 'The skill was not among those on offer' : failure
      const fault = result.fallbacks.length > 0 ? 'The model fell back to another' : seen.callId ? seen.failure : missed
      const outcome = fault ? 'error' : seen.callId ? 'loaded' : 'not-loaded'
      return {
        format_version: 1,
        outcome,
        others: seen.others,
        detail: (await ctx.secrets()).mask(fault ?? ''),
        cost_usd: result.usage.costUsd,
        replayed: result.replayed === true,
      }
    },
  )
}

/** Runs each query as often as it still needs. A run is kept by what it tested, so none is paid for twice. */
export async function runTrials(
  queries: string[],
  description: string,
  runs: number,
  bench: Bench,
  ctx: Context,
): Promise<Trial[][]> {
  mkdirSync(join(bench.dir, 'runs'), { recursive: true })
  const fileOf = (query: string, run: number) =>
    join(bench.dir, 'runs', `${hashOf(description, query).slice(0, 16)}-${run + 1}.json`)
  const read = (file: string) => readRecord(file, trialFormat)
  const jobs = Array.from({ length: runs }, (_, run) =>
    queries.map((query) => ({ query, run, file: fileOf(query, run) })),
  ).flat()
  const due = jobs.filter(({ file }) => (read(file)?.outcome ?? 'error') === 'error' && !bench.tried.has(file))
  async function carryOut({ query, run, file }: (typeof jobs)[number]): Promise<void> {
    writeRecord(file, await tryQuery(query, run, description, bench, ctx))
    bench.tried.add(file)
  }
  const { done, left } = await workOff(
    { queues: [due], carryOut, labelOf: ({ query }) => query },
    bench,
    bench.limits,
    ctx,
  )
  bench.progress = { done: bench.progress.done + done, left }
  if (left > 0) throw new Unfinished()
  const trials = queries.map((query) =>
    jobs.filter((job) => job.query === query).flatMap(({ file }) => read(file) ?? []),
  )
  bench.replayed ||= trials.flat().some(({ replayed }) => replayed)
  return trials
}

export async function measure(queries: Query[], description: string, bench: Bench, ctx: Context): Promise<Score> {
  const trials = await runTrials(
    queries.map(({ query }) => query),
    description,
    bench.plan.runs,
    bench,
    ctx,
  )
  return scoreOf(queries.map((query, at) => ({ query, trials: trials[at] ?? [] })))
}
