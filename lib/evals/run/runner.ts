import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { AgentPause, AgentResult } from '../../../hooks/agent.ts'
import type { Grading, RunRecord, TranscriptEntry } from '../../../hooks/eval.ts'
import type { Arm } from '../../../hooks/results-schema.ts'
import { toUsage } from '../../core/agent/usage.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { removeTree } from '../../core/files/write.ts'
import type { Scope } from '../../scopes/scope.ts'
import { shieldWorktree } from '../../scopes/worktree.ts'
import { withoutPlugin } from '../../skills/names.ts'
import { listBundle } from '../../skills/read/bundle.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { copySkillOut } from '../kept-copies.ts'
import { copyMaskedFiles, copyMaskedLog, maskRun, maskTranscript } from '../masking.ts'
import type { Job, Scenario, StoredRun } from '../plan-schema.ts'
import { sharedRefs } from '../shared-repository.ts'
import { jobStore, skillCopyOf } from '../store.ts'
import { inputText, numberEvents, readTextUnder } from '../transcript.ts'
import { findExposure, referencesRead, rubricSecret, skillSecret } from './exposure.ts'
import { isHalt, metered, type Session } from './session.ts'
import { closingQuestions, type SimulatedUsers } from './simulated-user.ts'
import { inputsHash, saveChanges, stampTree } from './workspace.ts'

export interface Assignment {
  job: Job
  scenario: Scenario
  session: Session
  users: SimulatedUsers
}

export const purposeOf = ({ arm }: Job) => (arm === 'baseline' ? 'baseline' : 'runner')

export const skillTextOf = ({ dir }: Session, arm: Arm) =>
  arm === 'baseline' ? '' : readFileSync(join(skillCopyOf(dir, arm), SKILL_FILE), 'utf8')

const bundledFiles = (dir: string) => listBundle(dir, SKILL_FILE).files.map(({ path }) => path)

const filesIn = (dir: string) => [SKILL_FILE, ...bundledFiles(dir)]

/** Gives a run its own copy of the skill, away from the criteria, at a path that is alike in every arm. */
function stageSkill({ job, session }: Assignment, scope: Scope): string | undefined {
  if (job.arm === 'baseline') return undefined
  const dir = join(scope.dir, 'skills', session.plan.skill.name)
  copySkillOut(session.dir, skillCopyOf(session.dir, job.arm), dir)
  const modules = join(dirname(session.plan.skill.path), 'node_modules')
  if (existsSync(modules)) symlinkSync(modules, join(dir, 'node_modules'))
  return dir
}

/** What the run saw that its arm should not have, in words. */
function findContamination(
  { job, scenario, session }: Assignment,
  result: AgentResult,
  transcript: TranscriptEntry[],
  ownDir?: string,
) {
  const { names } = session.plan.skill
  const offered = result.skills.find((skill) => names.includes(withoutPlugin(skill)))
  if (offered) return `The installed skill "${offered}" was on offer`
  const allowed = `${scenario.task.prompt}\n${skillTextOf(session, job.arm)}`
  const sawRubric = findExposure(transcript, rubricSecret(scenario, allowed))
  if (sawRubric) return `It read the criteria, in entry ${sawRubric.number}`
  if (job.arm === 'skill') return undefined
  const markdownOf = (dir: string) =>
    filesIn(dir)
      .flatMap((file) => (file.endsWith('.md') ? (readTextUnder(dir, file) ?? []) : []))
      .join('\n')
  const copy = skillCopyOf(session.dir, 'skill')
  const known = ownDir ? `${allowed}\n${markdownOf(skillCopyOf(session.dir, job.arm))}` : allowed
  const sawSkill = findExposure(transcript, skillSecret(names, filesIn(copy), markdownOf(copy), known), ownDir)
  return sawSkill && `It read the files of the skill under test, in entry ${sawSkill.number}`
}

/** Runs that make a branch or a tag meet each other's, since worktrees share them. */
async function refNotes({ source, refs }: Session, transcript: TranscriptEntry[]): Promise<string[]> {
  if (!transcript.some((entry) => /\bgit\b/.test(inputText(entry)))) return []
  const made = (await sharedRefs(source)).filter((ref) => !refs.includes(ref))
  return made.map(
    (ref) =>
      `used git while "${ref}" was made in the repository that all runs share, so they may have hindered or seen each other`,
  )
}

/** The simulated user's side of one run. */
function createDialogue({ scenario, session, users }: Assignment, ctx: Context) {
  const state = { replies: 0, capped: false, costUsd: 0, failure: undefined as unknown, atTurnEnd: false }
  const asked: string[] = []
  const personaCtx = metered(session, ctx, ({ usage }) => {
    state.costUsd += usage.costUsd
  })
  async function reply(pause: AgentPause): Promise<string | undefined> {
    if (state.failure || (pause.kind === 'turn' && closingQuestions(pause.text).length === 0)) return undefined
    state.capped ||= state.replies++ >= ctx.config.evals.maxReplies
    if (state.capped) return undefined
    return users(scenario, pause, asked, personaCtx).catch((error: unknown) => {
      state.failure = error
      state.atTurnEnd = pause.kind === 'turn'
      return undefined
    })
  }
  return { state, reply }
}

function judgeRun(
  result: AgentResult,
  personaFailure: unknown,
  contamination: string | undefined,
): Pick<StoredRun, 'status' | 'detail'> {
  const [fallback] = result.fallbacks
  if (contamination) return { status: 'contaminated', detail: contamination }
  if (personaFailure) return { status: 'error', detail: `The simulated user failed: ${messageOf(personaFailure)}` }
  if (result.outcome !== 'success')
    return { status: 'error', detail: result.error ?? `The agent ended in ${result.outcome}` }
  if (fallback) return { status: 'error', detail: `The model fell back from ${fallback.from} to ${fallback.to}` }
  return { status: 'finished', detail: '' }
}

/** What a grader is shown of a run. */
export type Evidence = RunRecord & Pick<Grading, 'text' | 'logFile'>

/**
 * Runs one job's agent in a furnished scope, and stores what it did, masked. Gives the unmasked evidence of a run that
 * finished, which lasts as long as the scope: a check that no key was printed must see the key.
 */
export async function runJob(assignment: Assignment, scope: Scope, ctx: Context): Promise<Evidence | undefined> {
  const { job, scenario, session } = assignment
  const { plan } = session
  const { task } = scenario
  const store = jobStore(session.dir, job)
  removeTree(store.dir)
  mkdirSync(store.dir, { recursive: true })
  writeFileSync(scope.history, '')
  const secrets = await ctx.secrets()
  // Before the run as well as after it, since the agent may move or delete a credential file.
  secrets.learn({ dir: session.source.repo, env: task.env })
  secrets.learn({ dir: scope.worktree })
  shieldWorktree(scope.worktree, ctx.agent)
  const skillDir = stageSkill(assignment, scope)
  const before = stampTree(scope.worktree)
  const { state, reply } = createDialogue(assignment, ctx)

  const running = metered(session, ctx).runAgent({
    purpose: purposeOf(job),
    prompt: task.prompt,
    cwd: scope.worktree,
    model: task.model ?? undefined,
    access: 'full',
    permissionMode: plan.permission_mode ?? undefined,
    allowedTools: plan.allowed_tools,
    skills: {
      load: skillDir ? [{ name: plan.skill.name, file: join(skillDir, SKILL_FILE) }] : [],
      hide: [...plan.skill.names],
    },
    env: { ...task.env, [scope.record.process_tag]: '1' },
    extraArgs: [
      ...(task.system_prompt ? ['--append-system-prompt', task.system_prompt] : []),
      ...(task.max_turns ? ['--max-turns', String(task.max_turns)] : []),
    ],
    timeoutSeconds: task.timeout_seconds ?? undefined,
    variant: `run ${job.number}, inputs ${inputsHash(scenario, session)}`,
    logFile: scope.history,
    reply,
    onEvent: () => (state.failure ? 'stop' : undefined),
  })
  const result = await running.finally(() => {
    secrets.learn({ dir: scope.worktree })
    return copyMaskedLog(scope.history, store.logFile, secrets)
  })
  // If the user turns out to have nothing to add, this run is whole, and need not be paid for again.
  const waiting = isHalt(state.failure) && state.atTurnEnd && result.outcome === 'success'
  if (isHalt(state.failure) && !waiting) throw state.failure

  const transcript = numberEvents(result.transcript)
  const filesDir = join(scope.dir, 'changes')
  const { files, complete, credentials } = saveChanges(scope.worktree, before, filesDir)
  const evidence = { transcript, files, filesDir, text: result.text, logFile: scope.history }
  const withSecrets = [...credentials, ...copyMaskedFiles(evidence, store.filesDir, secrets)]
  const run: StoredRun = {
    format_version: 1,
    ...judgeRun(
      result,
      waiting ? undefined : state.failure,
      findContamination(assignment, result, transcript, skillDir),
    ),
    text: result.text,
    files,
    files_complete: complete && withSecrets.length === 0,
    references_read: skillDir
      ? referencesRead(transcript, skillDir, bundledFiles(skillCopyOf(session.dir, job.arm)))
      : [],
    tool_calls: transcript.filter(({ kind }) => kind === 'tool').length,
    notes: [
      ...(result.replayed
        ? ['came from a recording, replayed with no model, so the times and costs are from then']
        : []),
      ...(result.denials.length > 0 ? ['had a tool call denied, which may have cost it criteria'] : []),
      ...(state.capped ? ['still had questions when the simulated user reached its cap'] : []),
      ...(complete ? [] : ['left links, or more files than could be kept, whose contents no grader saw']),
      ...withSecrets.slice(0, 10).map((path) => `changed ${path}, which holds secrets, so it is masked or not kept`),
      ...(await refNotes(session, transcript)),
    ],
    model: result.model ?? null,
    usage: toUsage(result.usage),
    persona_cost_usd: state.costUsd,
  }
  const status = waiting && run.status === 'finished' ? 'waiting' : run.status
  store.writeRun(maskRun({ ...run, status }, secrets), maskTranscript(transcript, secrets))
  if (waiting) throw state.failure
  return status === 'finished' ? evidence : undefined
}
