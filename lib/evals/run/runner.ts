// Runs the agent on a scenario, and sends what it did.

import { join } from 'node:path'
import type { AgentEvent, AgentOptions, AgentResult } from '../../../hooks/agent.ts'
import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import { toUsage } from '../../core/agent/usage.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { NOT_UNICODE } from '../../core/text/decode.ts'
import { listTree, putTree } from '../../runs/content.ts'
import { totalCost } from '../../runs/cost.ts'
import { isHalt } from '../../runs/executor.ts'
import { findMachineKey } from '../../runs/machine-key.ts'
import { describeLimits } from '../../runs/settings-text.ts'
import { listSharedRefs } from '../../runs/source.ts'
import { runInWorkspace } from '../../runs/workspace.ts'
import type { Scope } from '../../scopes/scope.ts'
import { isSealed, workspaceOf } from '../../scopes/worktree.ts'
import { copyMaskedFiles, copyMaskedLog, maskRun, maskTranscript } from '../masking.ts'
import { findAbort, noteMockCalls } from '../mocks/calls.ts'
import { createMocks } from '../mocks/servers.ts'
import type { StoredRun } from '../plan-schema.ts'
import { runStore } from '../store.ts'
import { CUT_OFF, PLUGIN_CASE } from '../suite/plugin-case/type.ts'
import { inputText, numberEvents } from '../transcript.ts'
import { saveChanges, stampTree, watchChainFiles } from './changes.ts'
import { findContamination, referencesRead } from './exposure.ts'
import { type ActiveRun, purposeOf } from './job.ts'
import { findLoading, loadModeOf, skillsFor } from './loading.ts'
import { closingQuestions, createDialogue, findMissedTurn } from './simulated-user.ts'

/** How many files a run's notes name for one reason. */
const MAX_NAMED = 10

/**
 * How `claude plugin eval` runs a case: with no user, and with no real MCP server. These are not in the case's task,
 * which stored plans are compared by and recordings are named after.
 */
const PLUGIN_CASE_OPTIONS: Partial<AgentOptions> = { defaultMaxTurns: 10, searchTools: true, mocks: [] }

const ATTACHED_BY_PLUGIN = 'got SKILL.md as text from a plugin or a recording, and not as the host loads it'

const lastMessageOf = (transcript: TranscriptEntry[]) =>
  transcript.findLast(({ kind, subagent }) => kind === 'agent' && !subagent)?.text ?? ''

/** What a grader is shown of a run. */
export type Evidence = Pick<
  Grading,
  'transcript' | 'files' | 'filesDir' | 'text' | 'logFile' | 'worktree' | 'usage' | 'editedInSkill'
>

/** Runs that make a branch or a tag meet each other's, since worktrees share them. */
async function findNewRefs(
  { round, worker }: ActiveRun,
  scope: Scope,
  transcript: TranscriptEntry[],
): Promise<string[]> {
  if (isSealed(scope)) return []
  if (!transcript.some((entry) => /\bgit\b/.test(inputText(entry)))) return []
  const refs = await listSharedRefs({ repo: worker.repo, ref: round.commit })
  return refs.filter((ref) => !round.refs.includes(ref))
}

/** Why a run does not count, if it failed. One that `endedByRule`, a rule of its scenario, is graded as it stands. */
function findFailure(
  result: AgentResult,
  failures: { user: unknown; mock: unknown },
  endedByRule: boolean,
): string | undefined {
  const [fallback] = result.fallbacks
  if (failures.user) return `The simulated user failed: ${messageOf(failures.user)}`
  if (failures.mock) return `A mock could not answer: ${messageOf(failures.mock)}`
  if (result.outcome !== 'success' && !endedByRule) return result.error ?? `The agent ended in ${result.outcome}`
  return fallback && `The model fell back from ${fallback.from} to ${fallback.to}`
}

/**
 * Runs the agent in a workspace that is ready, and sends what it did, masked. Gives the unmasked evidence of a run that
 * finished, which lasts as long as the workspace: a check that no key was printed must see the key.
 */
export async function runScenario(active: ActiveRun, scope: Scope, ctx: Context): Promise<Evidence | undefined> {
  const { id, arm, number, round, worker } = active
  const { task, inputsHash } = round.scenario
  const secrets = await ctx.secrets()
  const skills = skillsFor(active, scope)
  const machine = round.recordsMachine ? await findMachineKey(round, ctx) : undefined
  const before = await stampTree(scope.worktree, ctx.signal)
  const findSkillEdits = await watchChainFiles(scope.record.pinned?.dir)
  const dialogue = createDialogue(active, ctx)
  const mocks = createMocks(active, ctx)
  const isPluginCase = round.scenario.type === PLUGIN_CASE
  const { agent } = ctx
  const isForeignModel = agent.foreignModels?.test(task.model ?? '')
  const user = agent.supports.includes('reply') ? { reply: dialogue.reply } : undefined

  const outbox = runStore(scope.dir, id)
  async function sendFiles(): Promise<void> {
    await copyMaskedLog(scope.history, outbox.logFile, secrets)
    await worker.send({ type: 'files', id, tree: await putTree(await listTree(outbox.dir), worker.content) })
  }

  const options = {
    purpose: purposeOf(arm),
    prompt: task.prompt,
    model: isForeignModel ? undefined : (task.model ?? undefined),
    skills,
    env: task.env,
    systemPrompt: task.system_prompt || undefined,
    maxTurns: task.max_turns || undefined,
    timeoutSeconds: task.timeout_seconds ?? undefined,
    variant: `run ${number}, inputs ${inputsHash}`,
    logFile: scope.history,
    ...(isPluginCase ? PLUGIN_CASE_OPTIONS : user),
    ...(mocks.servers.length > 0 && { mocks: mocks.servers }),
    onEvent: (event: AgentEvent) => (dialogue.failure || mocks.endsRun(event) ? ('stop' as const) : undefined),
  }
  let result: AgentResult
  try {
    result = await runInWorkspace(options, round, scope, worker.metered(ctx))
    // If the user turns out to have nothing to add, a run that ended its turn is whole, and need not be paid for again.
    const mayBeWhole = dialogue.failedOn === 'turn' && result.outcome === 'success'
    if (isHalt(dialogue.failure) && !mayBeWhole) throw dialogue.failure
    if (isHalt(mocks.failure)) throw mocks.failure
  } catch (error) {
    // The log of a run that was cut off may say why.
    await sendFiles()
    throw error
  }
  const isWaiting = isHalt(dialogue.failure)

  // The run is paid for, so an interrupt does not stop it from being saved.
  const after = await stampTree(scope.worktree, new AbortController().signal)
  // A skill that is installed for the agent to choose is no change of the agent's.
  for (const stamps of skills.install ? [before, after] : [])
    for (const path of stamps.keys())
      if (path.startsWith(`${agent.skillsDir}/${round.skill.name}/`)) stamps.delete(path)
  const editedInSkill = await findSkillEdits()
  const filesDir = join(scope.dir, 'changes')
  const { files, complete, credentials } = await saveChanges(scope.worktree, before, after, filesDir)
  const transcript = numberEvents(result.transcript)
  const { masked, notUnicode } = await copyMaskedFiles({ transcript, files, filesDir }, outbox.filesDir, secrets)
  const withSecrets = [...credentials, ...masked]

  const { fault, ...loading } = await findLoading(active, result)
  const isAborted = findAbort(transcript) !== undefined
  const isCutOff = isPluginCase && result.reachedMaxTurns === true
  const text = isCutOff || isAborted ? lastMessageOf(transcript) : result.text
  const notes = [...(result.notes ?? []), ...noteMockCalls(transcript, task.mocks)]
  if (isCutOff) notes.push(CUT_OFF)
  if (loading.loading === 'attached' && loadModeOf(round) === 'native' && result.outcome === 'success')
    notes.push(
      agent.invokesSkills ? ATTACHED_BY_PLUGIN : `got SKILL.md as text, which is how ${agent.name} is given one`,
    )
  if (isForeignModel) notes.push(`had the default model, since ${agent.name} has no "${task.model}"`)
  if (!user && closingQuestions(text).length > 0) notes.push(`ended on a question, and ${agent.name} takes no reply`)
  if (result.replayed) notes.push('came from a recording, replayed with no model, so the times and costs are from then')
  if (result.denials.length > 0) notes.push('had a tool call denied, which may have cost it criteria')
  if (dialogue.capped) notes.push('still had questions when the simulated user reached its cap')
  if (!complete) notes.push('left links, or more files than could be kept, whose contents no grader saw')
  for (const path of withSecrets.slice(0, MAX_NAMED))
    notes.push(`changed ${path}, which holds secrets, so it is masked or not kept`)
  for (const path of notUnicode.slice(0, MAX_NAMED)) notes.push(`left ${path}, which ${NOT_UNICODE}`)
  for (const ref of await findNewRefs(active, scope, transcript)) {
    const harm = 'so they may have hindered or seen each other'
    notes.push(`used git while "${ref}" was made in the repository that all runs share, ${harm}`)
  }

  const contamination = await findContamination(active, scope, result.skills, transcript, ctx)
  const failures = { user: isWaiting ? undefined : dialogue.failure, mock: mocks.failure }
  const missedTurn = isAborted ? undefined : findMissedTurn(transcript, task.turns)
  const failure = findFailure(result, failures, isAborted || isCutOff) ?? fault ?? missedTurn
  let status: StoredRun['status'] = isWaiting ? 'waiting' : 'finished'
  if (failure !== undefined) status = 'error'
  if (contamination) status = 'contaminated'
  const ranOut = status === 'error' && (result.outcome === 'timeout' || result.reachedLimit || result.reachedMaxTurns)
  const playersCost = totalCost([dialogue.cost, mocks.cost])
  const run: StoredRun = {
    format_version: 1,
    status,
    detail: contamination ?? failure ?? '',
    text,
    files,
    files_complete: complete && withSecrets.length === 0,
    references_read: referencesRead(transcript, active, scope),
    tool_calls: transcript.filter(({ kind }) => kind === 'tool').length,
    notes,
    model: result.model ?? null,
    usage: toUsage(result.usage),
    persona_cost_usd: playersCost.cost_usd,
    persona_cost_known: playersCost.cost_known,
    workspace: workspaceOf(scope.record),
    user_setup: result.userSetup,
    skills_known: result.skillsKnown,
    ...(machine && { machine }),
    ...(editedInSkill.length > 0 && { edited_in_skill: editedInSkill }),
    ...(ranOut && { ran_out_at: describeLimits(round) }),
    ...loading,
  }
  outbox.writeTranscript(maskTranscript(transcript, secrets))
  await sendFiles()
  await worker.send({ type: 'run', id, run: maskRun(run, secrets) })
  if (isWaiting) throw dialogue.failure
  if (status !== 'finished') return undefined
  const worktree = async () => scope.worktree
  return { transcript, files, filesDir, text, logFile: scope.history, worktree, usage: run.usage, editedInSkill }
}
