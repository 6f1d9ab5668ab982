// waza's eval.yaml: settings and graders for all tasks, and a list of task files or a table of prompts.

import { dirname, join } from 'node:path'
import { realPath, statOf } from '../../../core/files/paths.ts'
import { mappingOf } from '../../../core/mapping.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft } from '../scenario.ts'
import { type Case, idOf, readCases, warnOfThreshold } from './case.ts'
import { anyInAnswer, inAnswer, shareWeight } from './criteria.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { addFile, copyInput, findPath, readCaseFiles, readOwnFile, startingFolders } from './files.ts'
import { addWazaMock } from './mocks.ts'
import { nameUnknownSuite } from './unknown.ts'
import { readBehavior, readWazaGrader } from './waza-graders.ts'
import { readPromptTable } from './waza-table.ts'

const TRIGGER_TESTS = 'trigger_tests.yaml'

function readSettings(one: Case): void {
  const { suite } = one
  suite.ignore('tasks', 'tasks_from', 'range', 'inputs', 'metrics', 'baseline')
  suite.ignore('name', 'description', 'skill', 'scenario', 'version', 'schemaVersion', 'tags', 'metadata')
  const config = suite.get('config')
  config.ignore('parallel', 'workers', 'max_workers', 'fail_fast', 'max_attempts', 'group_by')
  config.ignore('judge_model', 'judge_reasoning_effort', 'first_event_timeout_seconds', 'skill_directories')
  config.ignore('inject_skill_body', 'trigger_skill_routing')
  one.runs = config.get('trials_per_task').count() || undefined
  one.task.timeout_seconds = config.get('timeout_seconds').number() || null
  // The mock executor calls no model, so the name is only a leftover of a template.
  if (config.get('executor').text() === 'mock') config.ignore('model')
  else one.useModel(config.get('model'))
  one.needsSkills(config.get('required_skills').items())
  for (const hook of suite.get('hooks').entries())
    if (hook.isSet) one.leaveOut(hook, "waza runs hooks in the user's own folder, and eval runs nothing there")
  for (const server of config.get('mcp_servers').entries()) one.needsRealServer(server, server.key)
}

function readMocks(task: Field, one: Case): void {
  const parents = [one.suite, task]
  const commands = parents.map((parent) => parent.get('command_mocks')).find(({ isSet }) => isSet)
  if (commands) throw new Unusable(commands, 'it fakes commands, which would really run here')
  const servers = parents.flatMap((parent) => parent.get('mcp_mocks').items())
  for (const server of new Map(servers.map((server) => [server.get('name').text(), server])).values())
    addWazaMock(one, server)
}

function readInputs(task: Field, one: Case): void {
  const [inputs, folder] = [task.get('inputs'), task.get('context_dir')]
  for (const other of [inputs.get('repos'), inputs.get('workdir')])
    if (other.isSet) throw new Unusable(other, `eval cannot set up "${other.key}"`, 'Give the files under "files".')
  // The rest of `context` is a label that waza does not show to the agent.
  const context = inputs.get('context')
  context.settle()
  if (mappingOf(context.value).fixture) copyInput(one, context, findPath(context.get('fixture'), [one.dir]), '.')
  const fixtures = folder.isSet ? findPath(folder, startingFolders(one)) : join(one.dir, 'fixtures')
  for (const file of inputs.get('files').items()) addFile(one, file, file.get('path'), [fixtures])
  const promptFile = inputs.get('prompt_file')
  const prompt = promptFile.isSet
    ? readOwnFile(promptFile, one, [dirname(task.file), one.dir])
    : inputs.get('prompt').requiredText()
  one.say([prompt, ...inputs.get('follow_up_prompts').texts()])
  one.useVariables(inputs.get('environment'))
  const responder = inputs.get('responder')
  responder.ignore('model', 'max_followups')
  if (responder.isSet) one.task.persona = responder.get('instructions').requiredText().trim()
}

function readExpected(expected: Field, one: Case): void {
  for (const key of ['should_trigger', 'skill_activated']) one.useActivation(expected.get(key))
  const each = (list: Field, wanted: boolean) =>
    shareWeight(
      list.texts().map((text) => inAnswer({ text, ignore_case: true }, wanted)),
      1,
    )
  const [all, none, any] = ['contains', 'not_contains', 'contains_any'].map((key) => expected.get(`output_${key}`))
  if (all?.isSet) one.add(all, () => each(all, true))
  if (none?.isSet) one.add(none, () => each(none, false))
  if (any?.isSet) one.add(any, () => anyInAnswer(any.texts(), true))
  one.criteria.push(...shareWeight(readBehavior(expected.get('behavior'), one), 1))
  for (const outcome of expected.get('outcomes').items()) {
    // Only a run that was completed is graded at all.
    if (mappingOf(outcome.value).type !== 'task_completed') one.leaveOut(outcome, 'eval has no such check')
  }
}

function addGraders(parent: Field, one: Case): void {
  for (const grader of parent.get('graders').items()) one.add(grader, () => readWazaGrader(grader, one))
}

function readTask(task: Field, one: Case): void {
  one.name = task.get('name').text()
  one.id = idOf(task)
  task.ignore('description', 'tags', 'golden', 'schemaVersion', 'first_event_timeout_seconds', 'skill_directories')
  if (task.get('enabled').flag() === false) throw new Unusable(task.get('enabled'), 'it is not enabled')
  readSettings(one)
  one.task.timeout_seconds = task.get('timeout_seconds').number() || one.task.timeout_seconds
  readMocks(task, one)
  readInputs(task, one)
  readExpected(task.get('expected'), one)
  for (const parent of [one.suite, task]) addGraders(parent, one)
}

export async function readWaza(file: string, options: SuiteOptions): Promise<Draft[]> {
  const suite = readYamlFile(file)
  warnOfThreshold(suite.get('metrics'), options)
  options.warn(`${file}: waza searches all of the agent's messages for text, and eval searches the last one.`)
  const triggers = join(dirname(file), TRIGGER_TESTS)
  if (statOf(triggers) && !options.withheld.has(realPath(triggers))) {
    nameUnknownSuite(triggers, options)
    options.hide(triggers)
  }
  // As in waza, a table takes the place of the task files.
  const tasks = suite.get('tasks_from').isSet
    ? await readPromptTable(suite, options)
    : readCaseFiles(suite.get('tasks'), [dirname(file)], options)
  return readCases(suite, tasks, options, readTask)
}
