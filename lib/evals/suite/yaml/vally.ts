// Vally's eval.yaml: a list of stimuli, each with an environment and graders.

import { dirname, join } from 'node:path'
import { ancestors, statOf } from '../../../core/files/paths.ts'
import { unique } from '../../../core/lists.ts'
import { isMapping, mappingOf } from '../../../core/mapping.ts'
import { readTextFile } from '../../../core/text/decode.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft } from '../scenario.ts'
import { type Case, readCases, slugOf, warnOfThreshold } from './case.ts'
import { budgetAt, workspacePath } from './criteria.ts'
import { readDotnetScenarios } from './dotnet.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { copyInput, findOwnFile, findPath, hideFile } from './files.ts'
import { addVallyMocks } from './mocks.ts'
import { addToolRules } from './tools.ts'
import { addVallyGraders, secondsOf } from './vally-graders.ts'

const PLAIN_EXECUTORS = ['copilot-sdk', 'mock', 'claude-cli']
const GOLDEN_FILES = ['golden_patch', 'golden_trajectory', 'golden_custom_metrics']

/** An environment may be the name of one in the project's .vally.yaml. */
function environmentOf(parent: Field, one: Case): Field {
  const field = parent.get('agent_environment', 'environment')
  if (typeof field.value !== 'string') return field
  const project = ancestors(one.dir)
    .map((dir) => join(dir, '.vally.yaml'))
    .find(statOf)
  const named = project && readYamlFile(project).get('environments').get(field.value)
  if (named && named.value !== undefined) return named
  throw new Unusable(field, `no .vally.yaml has the environment "${field.value}"`, 'Define it, or write it out here.')
}

function readEnvironment(environment: Field, one: Case): void {
  const git = environment.get('git')
  if (git.isSet) throw new Unusable(git, 'it starts from another git repository', 'Give the files under "files".')
  for (const file of environment.get('files').items()) {
    const [source, root] = [file.get('src'), file.get('dest_root')]
    if (root.text() === 'assets') throw new Unusable(root, 'it needs files outside the workspace')
    copyInput(one, source, findPath(source, [one.dir, dirname(file.file)]), workspacePath(file.get('dest')))
  }
  one.runBefore(...environment.get('commands').texts())
  one.useVariables(environment.get('env'))
  one.needsSkills(environment.get('skills').items())
  for (const server of environment.get('mcpServers').entries())
    if (!one.realServers.includes(server.key)) one.needsRealServer(server, server.key)
  environment.ignore('commandTimeout')
}

function readDefaults(defaults: Field, one: Case): void {
  one.runs = defaults.get('runs').count() || one.runs
  one.task.timeout_seconds = secondsOf(defaults.get('timeout')) || one.task.timeout_seconds
  one.useModel(defaults.get('model'))
  const executor = defaults.get('executor')
  const name = isMapping(executor.value) ? String(executor.value.name) : executor.text()
  if (name && !PLAIN_EXECUTORS.includes(name))
    one.leaveOut(
      executor,
      'the runs are made with the agent under test, without whatever that executor adds or reads from tags',
    )
  defaults.ignore('judge_model', 'judge_reasoning_effort', 'judge_provider')
}

function readConstraints(constraints: Field, one: Case): void {
  one.task.timeout_seconds = secondsOf(constraints.get('max_duration')) || one.task.timeout_seconds
  addToolRules(one, constraints.get('expect_tools'), constraints.get('reject_tools'))
  one.criteria.push(
    ...one.skillRules(constraints.get('expect_skills'), constraints.get('reject_skills')),
    ...budgetAt(constraints.get('max_turns'), 'turns'),
    ...budgetAt(constraints.get('max_tokens'), 'tokens'),
  )
}

/** The last thing that the agent says in a trajectory of the ATIF format. */
function lastMessageOf(trajectory: unknown): string | undefined {
  const steps = [mappingOf(trajectory).steps].flat().map(mappingOf)
  const message = steps.findLast(({ source, message }) => source === 'agent' && message)?.message
  return typeof message === 'string' ? message : undefined
}

function readSolution(stimulus: Field, one: Case): void {
  const [patch, trajectory] = [stimulus.get('golden_patch'), stimulus.get('golden_trajectory')]
  const solution: NonNullable<Draft['solution']> = {}
  one.attempt(patch, () => {
    // With its line ends as they are, or it would not apply to a file that has CRLF.
    if (patch.isSet) solution.patch = patch.get('inline').text() ?? readTextFile(findOwnFile(patch.get('path'), one))
    return []
  })
  one.attempt(trajectory, () => {
    if (!trajectory.isSet) return []
    const inline = trajectory.get('inline').value
    const answer = lastMessageOf(inline ?? readYamlFile(findOwnFile(trajectory.get('path'), one)).value)
    if (answer) solution.answer = answer
    return []
  })
  const command = stimulus.get('golden_command').text()
  if (command) solution.command = command
  if (Object.keys(solution).length > 0) one.solution = solution
}

function readStimulus(stimulus: Field, one: Case): void {
  const { suite } = one
  one.name = stimulus.get('name').requiredText()
  one.id = slugOf(one.name)
  suite.ignore('stimuli', 'name', 'description', 'version', 'type', 'tags', 'executionShard', 'grading_environment')
  suite.get('scoring').ignore('threshold', 'timeout')
  stimulus.ignore('description', 'tags', 'artifacts', 'supported_executors', 'golden_custom_metrics')
  for (const defaults of [suite.get('defaults', 'config'), stimulus.get('config')]) readDefaults(defaults, one)
  one.runs = stimulus.get('runs').count() || one.runs
  for (const parent of [suite, stimulus]) {
    const environment = environmentOf(parent, one)
    readEnvironment(environment, one)
    if (environment.file !== suite.file) one.leaveOutUnread(environment)
  }
  one.task.setup_commands &&= unique(one.task.setup_commands)
  addVallyMocks(one, stimulus.get('simulation').get('tool_overrides'))
  const attachments = stimulus.get('attachments')
  if (attachments.isSet)
    throw new Unusable(attachments, 'eval cannot attach files to a prompt', 'Put them in the workspace instead.')
  const [prompt, turns] = [stimulus.get('prompt'), stimulus.get('turns')]
  one.say(turns.isSet ? turns.texts() : [prompt.requiredText()])
  one.useActivation(stimulus.get('expect_activation'))
  addVallyGraders(stimulus, one)
  readConstraints(stimulus.get('constraints'), one)
  readSolution(stimulus, one)
}

/** Before any case is read, since one case may copy the folder that holds another's solution. */
function hideSolutions(parent: Field, options: SuiteOptions): void {
  if (!isMapping(parent.value)) return
  const hide = (field: Field) => hideFile(field, [dirname(parent.file)], options)
  for (const key of GOLDEN_FILES) if (isMapping(parent.get(key).value)) hide(parent.get(key).get('path'))
  const grading = parent.get('grading_environment')
  for (const file of grading.get('files').items()) hide(file.get('src'))
  grading.settle()
}

export function readVally(file: string, options: SuiteOptions): Draft[] {
  const suite = readYamlFile(file)
  if (!Object.hasOwn(mappingOf(suite.value), 'stimuli')) return readDotnetScenarios(suite, options)
  warnOfThreshold(suite.get('scoring').get('threshold'), options)
  const stimuli = suite.get('stimuli').items()
  for (const parent of [suite, ...stimuli]) hideSolutions(parent, options)
  return readCases(suite, stimuli, options, readStimulus)
}
