// The `scenarios:` form, which dotnet/skills wrote for its own validator before it moved to Vally.

import { own } from '../../../core/mapping.ts'
import { shellLine, shellWord } from '../../../core/process/quote.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft } from '../scenario.ts'
import { type Case, readCases, refuseUnknownKeys, slugOf } from './case.ts'
import {
  budgetAt,
  commandSucceeds,
  type Exact,
  fileExists,
  hasAnswer,
  inAnswer,
  inExistingFile,
  workspacePath,
} from './criteria.ts'
import { type Field, Unusable } from './field.ts'
import { addFile, copyInput } from './files.ts'
import { escapePattern, joinPatterns, readPattern, withoutFlags } from './patterns.ts'
import { addToolRules } from './tools.ts'

const globOf = (assertion: Field) => workspacePath(assertion.get('path'))
const textOf = (assertion: Field, ignore_case: boolean) => ({
  text: assertion.get('value').requiredText(),
  ignore_case,
})
const patternOf = (field: Field) => readPattern(field, 'foreign', 'i')

/** The validator starts the program itself, so only double quotes mean anything in its arguments. */
function readCommand(assertion: Field): Exact {
  const args = assertion.get('command_arguments')
  if (args.text()?.includes('\\"')) throw new Unusable(args, 'its arguments have an escaped quote')
  const words = (args.text()?.match(/(?:"[^"]{0,2000}"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ''))
  const line = shellLine([assertion.get('command_to_run').requiredText(), ...words])
  const [literal, pattern] = [
    assertion.get('expected_std_output_contains'),
    assertion.get('expected_std_output_matches'),
  ]
  const wanted = [
    ...literal.texts().map((text) => withoutFlags(literal, { pattern: escapePattern(text), flags: 'i' })),
    ...pattern.items().map((item) => withoutFlags(item, patternOf(item))),
  ]
  const exit_code = assertion.get('expected_exit_code').count()
  return commandSucceeds({
    run: exit_code === undefined ? withAnyExitCode(line) : line,
    exit_code,
    output_matches: joinPatterns(wanted),
    timeout_seconds: assertion.get('command_timeout').count(),
  })
}

const ASSERTIONS: Record<string, (assertion: Field) => Exact> = {
  exit_success: hasAnswer,
  output_contains: (assertion) => inAnswer(textOf(assertion, true)),
  output_not_contains: (assertion) => inAnswer(textOf(assertion, true), false),
  output_matches: (assertion) => inAnswer(patternOf(assertion.get('pattern'))),
  output_not_matches: (assertion) => inAnswer(patternOf(assertion.get('pattern')), false),
  file_exists: (assertion) => fileExists(globOf(assertion)),
  file_not_exists: (assertion) => fileExists(globOf(assertion), false),
  file_contains: (assertion) => inExistingFile(globOf(assertion), textOf(assertion, false)),
  file_not_contains: (assertion) => inExistingFile(globOf(assertion), textOf(assertion, false), false),
  run_command_and_assert: readCommand,
}

function readAssertion(assertion: Field): Exact {
  const read = own(ASSERTIONS, assertion.get('type').requiredText())
  if (!read) throw new Unusable(assertion, 'eval has no such check')
  const criterion = read(assertion)
  assertion.ignore('name', 'description')
  refuseUnknownKeys(assertion)
  return criterion
}

/** A line that fails only if its program is missing, which a shell reports with 127. */
const withAnyExitCode = (line: string) => `${line} || test $? -ne 127`

function readSetup(setup: Field, one: Case): void {
  const copyAll = setup.get('copy_test_files')
  if (copyAll.flag()) copyInput(one, copyAll, one.dir, '.')
  // A source once started at the skill's folder, and later at the suite's.
  const bases = [one.dir, one.options.skillDir]
  for (const file of setup.get('files').items()) addFile(one, file, file.get('source'), bases)
  // These may fail on purpose, as when a broken project is built for its log.
  for (const line of setup.get('commands').texts()) one.runBefore(withAnyExitCode(`sh -c ${shellWord(line)}`))
  one.needsSkills(setup.get('additional_required_skills').items())
}

function readScenario(scenario: Field, one: Case): void {
  one.name = scenario.get('name').requiredText()
  one.id = slugOf(one.name)
  one.suite.ignore('scenarios', 'name', 'description', 'version')
  one.suite.get('config').ignore('max_parallel_runs', 'max_parallel_scenarios')
  scenario.ignore('description', 'tags')
  readSetup(scenario.get('setup'), one)
  one.say([scenario.get('prompt').requiredText()])
  one.task.timeout_seconds = scenario.get('timeout').number() || null
  one.useActivation(scenario.get('expect_activation'))
  for (const assertion of scenario.get('assertions').items()) one.add(assertion, () => readAssertion(assertion))
  addToolRules(one, scenario.get('expect_tools'), scenario.get('reject_tools'))
  one.criteria.push(...budgetAt(scenario.get('max_turns'), 'turns'), ...budgetAt(scenario.get('max_tokens'), 'tokens'))
  for (const line of scenario.get('rubric').items()) one.add(line, () => ({ text: line.sentence() }))
}

export function readDotnetScenarios(suite: Field, options: SuiteOptions): Draft[] {
  return readCases(suite, suite.get('scenarios').items(), options, readScenario)
}
