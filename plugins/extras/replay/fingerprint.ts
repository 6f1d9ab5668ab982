// Names a recording after what its call asks. Users have committed recordings under these names, so they cannot change.

import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { AgentRequest, HookContext } from '../../../hooks/index.ts'
import { homeOf, tempOf } from '../options.ts'

/** The paths that differ from one run or machine to the next, each with what stands for it in a recording. */
export function pathMarks(
  { cwd, skills, readDirs = [] }: AgentRequest,
  ctx: HookContext,
): [path: string, mark: string][] {
  const folders = [...skills.load, ...(skills.install ?? [])].map(({ file }) => dirname(file))
  const places: [string, string][] = [
    [cwd, 'cwd'],
    ...folders.map((dir, at): [string, string] => [dir, `skill${at}`]),
    ...readDirs.map((dir, at): [string, string] => [dir, `read${at}`]),
    [ctx.config.scopes.dir, 'scopes'],
    [ctx.root, 'root'],
    [homeOf(ctx), 'home'],
    [tempOf(ctx), 'tmp'],
  ]
  return places
    .filter(([path]) => path.length > 1)
    .map(([path, name]): [string, string] => [path, `\u27e6${name}\u27e7`])
    .sort((a, b) => b[0].length - a[0].length)
}

/** A value with each text of the pairs swapped for its partner. */
export function replaceTexts<T>(value: T, pairs: string[][]): T {
  const swap = (text: string) => pairs.reduce((rest, [from = '', to = '']) => rest.split(from).join(to), text)
  return JSON.parse(JSON.stringify(value), (_, inner) => (typeof inner === 'string' ? swap(inner) : inner))
}

/** A skill's files, without its tests, which the agent is not meant to read. */
function readSkillFiles(file: string): string[][] {
  const dir = dirname(file)
  const names = /\/skill\.md$/i.test(file)
    ? readdirSync(dir, { recursive: true }).map(String).sort()
    : [file.slice(dir.length + 1)]
  const own = names.filter(
    (name) =>
      !/^evals\/|(^|\/)(\.|node_modules\/)/.test(name) &&
      statSync(join(dir, name), { throwIfNoEntry: false })?.isFile(),
  )
  return own.map((name) => [name, readFileSync(join(dir, name), 'latin1').replaceAll('\r\n', '\n')])
}

/** What a call asks, whatever machine or scratch folder it runs in. The repository's files are no part of it. */
export function takeFingerprint(request: AgentRequest, ctx: HookContext): string {
  const { purpose, prompt, model, schema, extraArgs, tools, agent, effort, variant, skills } = request
  const { agentCli = 'claude', resume, conversationId } = request
  const given = [skills.load, skills.install ?? []].map((list) =>
    list.map(({ name, file }) => [name, readSkillFiles(file)]),
  )
  // For Claude Code, `extraArgs` holds the system prompt and the limit of turns.
  const fields = [purpose, prompt, model, schema, extraArgs, tools, agent, effort, variant, skills.hide]
  const otherAgent = agentCli === 'claude' ? [] : [agentCli, request.systemPrompt, request.maxTurns]
  const asked = replaceTexts([...fields, resume && conversationId, ...otherAgent], pathMarks(request, ctx))
  // A grader's prompt quotes the run that it grades, with that run's scratch folder, in which a skill's copy may be a
  // plugin's.
  const text = JSON.stringify([asked, given]).replace(/\bwork-\w{6,8}\b(\/plugin(?=\/skills\/))?/g, 'work')
  return createHash('sha256').update(text).digest('hex').slice(0, 16)
}
