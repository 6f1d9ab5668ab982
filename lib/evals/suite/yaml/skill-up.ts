// skill-up's evals/eval.yaml: an environment, an engine, and a list of case files.

import { dirname, join } from 'node:path'
import { ancestors, statOf } from '../../../core/files/paths.ts'
import { shellLine } from '../../../core/process/quote.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { SKILL_FILE } from '../../../skills/skill-file.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft } from '../scenario.ts'
import { type Case, idOf, readCases, warnOfThreshold } from './case.ts'
import { workspacePath } from './criteria.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { copyInput, findPath, readCaseFiles, refuseSettings, writeInput } from './files.ts'
import { addSkillUpMock } from './mocks.ts'
import { addExpectations, addJudge } from './skill-up-rules.ts'

const PATCH = '.set-up.patch'

function readEnvironment(environment: Field, one: Case): void {
  const [type, steps] = [environment.get('type'), environment.get('setup_steps')]
  const isContainer = (type.text() ?? 'none') !== 'none'
  if (isContainer && steps.isSet)
    throw new Unusable(steps, 'its set-up steps are meant for a container, and would run on this machine')
  if (isContainer) one.leaveOut(type, 'the runs are made on this machine, with the programs that it has')
  one.runBefore(...steps.items().map((step) => step.get('run').requiredText()))
  one.useVariables(environment.get('env'))
  environment.ignore('image', 'sandbox_template', 'workspace_mount', 'entrypoint', 'metadata', 'kwargs')
  environment.ignore('use_server_proxy', 'ready_timeout_seconds', 'sandbox_timeout_seconds')
}

function readServers(field: Field, one: Case, bases: string[]): void {
  const servers = [one.suite, field].flatMap((parent) => parent.get('mcp').get('servers').items())
  // A case's server replaces the suite's of the same name.
  const byName = new Map(servers.map((server) => [server.get('name').requiredText(), server]))
  for (const server of servers) server.settle()
  for (const [name, server] of byName) {
    if (server.get('mode').text() === 'mocked') addSkillUpMock(one, server, bases)
    else one.needsRealServer(server, name)
  }
}

function readGit(git: Field, one: Case, bases: string[]): void {
  const [branch, remotes, patch] = [git.get('checkout').text(), git.get('remotes').items(), git.get('apply_diff')]
  const commands: string[] = []
  if (git.get('init').flag() || branch || remotes.length > 0) commands.push('git init -q')
  for (const remote of remotes) {
    const [name, url] = [remote.get('name').requiredText(), remote.get('url').requiredText()]
    commands.push(shellLine(['git', 'remote', 'add', '--', name, url]))
  }
  if (branch) {
    // Only a repository without commits may lack the branch.
    const create = `{ ! git rev-parse -q --verify HEAD && ${shellLine(['git', 'switch', '-q', '-c', branch])}; }`
    commands.push(`${shellLine(['git', 'switch', '-q', '--', branch])} || ${create}`)
  }
  if (patch.isSet) {
    const file = findPath(patch, bases)
    refuseSettings(patch, readTestFile(file).match(/(?<=^\+\+\+ "?b\/|^(?:rename|copy) to "?)[^/\s"]+/gm) ?? [])
    copyInput(one, patch, file, PATCH)
    commands.push(`git apply ${PATCH} && rm ${PATCH}`)
  }
  one.runBefore(...commands)
}

function readContext(context: Field, one: Case, bases: string[]): void {
  const fixture = context.get('repo_fixture')
  if (fixture.isSet) copyInput(one, fixture, findPath(fixture, bases), '.')
  for (const file of context.get('files').entries())
    writeInput(one, file, workspacePath(file, file.key), file.text() ?? '')
  readGit(context.get('git'), one, bases)
}

function readTurn(turn: Field, one: Case): string {
  const [respond, capture, condition] = [turn.get('respond'), turn.get('capture'), turn.get('post_condition')]
  if (respond.isSet) throw new Unusable(respond, 'a model writes one of its turns', 'Write the turn out as "content".')
  if (capture.isSet) throw new Unusable(capture, 'a turn is built from an earlier answer', 'Write the turn out.')
  if ((turn.get('role').text() ?? 'user') !== 'user') throw new Unusable(turn, "a turn is not the user's")
  if (condition.isSet) one.leaveOut(condition, 'it is about one turn, and eval grades whole runs')
  turn.ignore('timeout_seconds')
  return turn.get('content').requiredText()
}

function readCase(field: Field, one: Case, bases: string[]): void {
  const { suite } = one
  one.name = field.get('title').text()
  one.id = idOf(field)
  suite.ignore('schema_version', 'benchmark', 'report', 'user_simulator', 'name', 'description', 'version', 'metadata')
  suite.get('cases').ignore('files', 'parallelism', 'retry_policy')
  field.ignore('description', 'tag', 'tags', 'collect_artifacts')
  readContext(field.get('context'), one, bases)
  readEnvironment(suite.get('environment'), one)
  readServers(field, one, bases)
  const engine = suite.get('engine')
  engine.ignore('name', 'version', 'entry', 'kwargs', 'custom')
  engine.get('model').settle()
  one.useModel(engine.get('model').get('name'))
  const skills = suite.get('skills')
  skills.settle()
  one.needsSkills(skills.items().map((skill) => skill.get('path')))
  const defaults = suite.get('cases').get('defaults')
  defaults.ignore('collect_artifacts')
  for (const limits of [defaults, field.get('constraints')]) {
    one.task.timeout_seconds = limits.get('timeout_seconds').number() || one.task.timeout_seconds
    one.task.max_turns = limits.get('max_turns').count() || one.task.max_turns
  }
  const [prompt, turns] = [field.get('input').get('prompt'), field.get('input').get('turns')]
  one.say(turns.isSet ? turns.items().map((turn) => readTurn(turn, one)) : [prompt.requiredText()])
  one.task.persona = field.get('user_simulator').get('scenario').text()?.trim()
  for (const parent of [defaults, field]) addExpectations(parent.get('expect'), one, bases)
  addJudge(field.get('judge'), one, bases)
}

export function readSkillUp(file: string, options: SuiteOptions): Draft[] {
  const suite = readYamlFile(file)
  const version = suite.get('schema_version')
  if (version.isSet && version.text() !== 'v1alpha1')
    throw new Unusable(
      version,
      `eval reads v1alpha1 of skill-up's format, and not ${version.text()}`,
      'Use that version.',
    )
  warnOfThreshold(suite.get('judge').get('pass_threshold'), options)
  // Paths start at the root of the skill that the suite lies in.
  const dir = dirname(file)
  const root = ancestors(dir).find((folder) => statOf(join(folder, SKILL_FILE))) ?? dirname(dir)
  const bases = [root, dir]
  const cases = readCaseFiles(suite.get('cases').get('files'), bases, options)
  return readCases(suite, cases, options, (field, one) => readCase(field, one, bases))
}
