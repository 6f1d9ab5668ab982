// waza's graders, as criteria. A grader scores the share of its rules that hold, so each rule is a criterion.

import { join } from 'node:path'
import { isMapping, own } from '../../../core/mapping.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import type { DraftCriterion } from '../scenario.ts'
import { type Case, ONLY_INVOCATION, refuseUnknownKeys } from './case.ts'
import {
  budget,
  budgetAt,
  type Exact,
  inAnswer,
  inExistingFile,
  pathExists,
  shareWeight,
  wholeText,
  workspacePath,
} from './criteria.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { findOwnFile, startingFolders } from './files.ts'
import { readPattern } from './patterns.ts'
import { type Calls, callsOf, matchArgument, mustCall, mustNotCall } from './tools.ts'
import { readAssertion } from './waza-assertions.ts'

type Read = (config: Field, one: Case, grader: Field) => DraftCriterion[]

const patternOf = (field: Field) => readPattern(field, 'foreign')

/** A criterion for each item of a list, so that one which cannot be read costs no other. */
const each = (list: Field, one: Case, read: (item: Field) => DraftCriterion | DraftCriterion[]) =>
  list.items().flatMap((item) => one.attempt(item, () => read(item)))

const TEXT_RULES: Record<string, (item: Field) => Exact> = {
  contains: (item) => inAnswer({ text: item.requiredText(), ignore_case: true }),
  not_contains: (item) => inAnswer({ text: item.requiredText(), ignore_case: true }, false),
  contains_cs: (item) => inAnswer({ text: item.requiredText() }),
  not_contains_cs: (item) => inAnswer({ text: item.requiredText() }, false),
  regex_match: (item) => inAnswer(patternOf(item)),
  regex_not_match: (item) => inAnswer(patternOf(item), false),
}

const readText: Read = (config, one) =>
  Object.entries(TEXT_RULES).flatMap(([key, read]) => each(config.get(key), one, read))

/** What `text` was called at first. */
const readRegex: Read = (config, one) => [
  ...each(config.get('must_match'), one, (item) => inAnswer(patternOf(item))),
  ...each(config.get('must_not_match'), one, (item) => inAnswer(patternOf(item), false)),
]

const readFile: Read = (config, one) => [
  ...each(config.get('must_exist'), one, (item) => pathExists(workspacePath(item))),
  ...each(config.get('must_not_exist'), one, (item) => pathExists(workspacePath(item), false)),
  ...each(config.get('content_patterns'), one, (file) => {
    const path = workspacePath(file.get('path'))
    const rules = [
      ...each(file.get('must_match'), one, (item) => inExistingFile(path, patternOf(item))),
      ...each(file.get('must_not_match'), one, (item) => inExistingFile(path, patternOf(item), false)),
    ]
    return rules.length > 0 ? rules : pathExists(path)
  }),
]

/** Despite its name, it looks at files as they end up. A fragment that starts with - must be absent. */
const readDiff: Read = (config, one) => {
  config.ignore('update_snapshots')
  const folder = config.get('context_dir').text()
  const bases = [join(one.dir, 'fixtures'), ...startingFolders(one).map((dir) => join(dir, folder ?? ''))]
  if (folder) bases.shift()
  return each(config.get('expected_files'), one, (file) => {
    const [path, snapshot] = [workspacePath(file.get('path')), file.get('snapshot')]
    const criteria = each(file.get('contains'), one, (item) => {
      const fragment = item.requiredText()
      const text = fragment.replace(/^[+-]/, '').trim()
      return text ? inExistingFile(path, { text }, !fragment.startsWith('-')) : []
    })
    if (!snapshot.isSet) return criteria
    // To say that a file must not change, people name the fixture itself as its snapshot.
    const expected = readTestFile(findOwnFile(snapshot, one, bases, true))
    const { check } = inExistingFile(path, wholeText(snapshot, expected))
    return [{ text: `${path} is the same as its snapshot.`, check }, ...criteria]
  })
}

export function readBehavior(rules: Field, one: Case): DraftCriterion[] {
  const milliseconds = rules.get('max_duration_ms', 'max_response_time_ms').count()
  return [
    ...budgetAt(rules.get('max_tool_calls'), 'tool_calls'),
    ...budgetAt(rules.get('max_tokens'), 'tokens'),
    ...budgetAt(rules.get('max_iterations', 'max_turns'), 'turns'),
    ...(milliseconds ? [budget('seconds', milliseconds / 1000)] : []),
    ...each(rules.get('required_tools'), one, (name) => mustCall(callsOf(name, one))),
    ...each(rules.get('forbidden_tools'), one, (name) => mustNotCall(callsOf(name, one))),
  ]
}

function readCalls(entry: Field, one: Case): Calls {
  const anyCase = (field: Field) => readPattern(field, 'foreign', 'i')
  const tool = isMapping(entry.value) ? entry.get('tool') : entry
  const calls = callsOf(tool, one, anyCase(tool))
  for (const name of tool === entry ? [] : ['command', 'path']) {
    const pattern = entry.get(`${name}_pattern`)
    if (pattern.isSet) matchArgument(calls, name, pattern, anyCase(pattern))
  }
  refuseUnknownKeys(entry)
  return calls
}

const readToolConstraint: Read = (config, one) => [
  ...each(config.get('expect_tools'), one, (entry) => mustCall(readCalls(entry, one))),
  ...each(config.get('reject_tools'), one, (entry) => mustNotCall(readCalls(entry, one))),
  ...readBehavior(config, one),
]

const readToolCalls: Read = (config, one) => [
  ...readBehavior(config, one),
  ...budgetAt(config.get('max_calls'), 'tool_calls'),
]

const readActions: Read = (config, one) => {
  const actions = config.get('expected_actions')
  const mode = config.get('matching_mode').requiredText()
  if (mode !== 'any_order_match' && (mode !== 'in_order_match' || actions.items().length > 1))
    throw new Unusable(config, 'eval has no check for how calls follow each other')
  const names = actions.texts()
  const firsts = actions.items().filter((action, at) => names.indexOf(action.requiredText()) === at)
  return firsts.flatMap((action) => {
    const times = names.filter((name) => name === action.text()).length
    return one.attempt(action, () => mustCall(callsOf(action, one), times))
  })
}

const readSchema: Read = (config, one) => {
  const file = config.get('schema_file')
  const schema =
    config.get('schema').mapping() ?? readYamlFile(findOwnFile(file, one, startingFolders(one), true)).mapping()
  return [{ text: 'The answer is JSON that fits the schema.', check: { type: 'json_schema', schema } }]
}

const readPrompt: Read = (config, _one, grader) => {
  config.ignore('model', 'continue_session', 'reasoning_effort')
  if (config.get('mode').text() === 'pairwise')
    throw new Unusable(config, 'eval compares the arms by their criteria instead')
  const written = [config.get('prompt'), config.get('rubric'), grader.get('rubric')].find(({ isSet }) => isSet)
  const text = (written ?? config.get('prompt')).requiredText().trim()
  if (written?.key === 'rubric' && !/\s/.test(text))
    throw new Unusable(written, `eval does not have the rubric "${text}"`, 'Write it out under "prompt".')
  // waza's judge answers by calling one of two tools, and prompts tell it so.
  return [
    {
      text: text.replace(/set_waza_grade_(pass|fail)/g, (_, verdict: string) => `the verdict ${verdict.toUpperCase()}`),
    },
  ]
}

const readSkills: Read = (config, one) => {
  config.ignore('mode', 'allow_extra')
  return one.skillRules(config.get('required_skills'), config.get('forbidden_skills'))
}

const readTrigger: Read = (config, one) => {
  config.ignore('skill_path', 'threshold')
  if (config.get('mode').text() === 'negative') return one.mustNotLoad()
  throw new Unusable(config, ONLY_INVOCATION)
}

const readCode: Read = (config, one, grader) => {
  config.ignore('language')
  const listed = grader.get('assertions')
  return each(listed.isSet ? listed : config.get('assertions'), one, readAssertion)
}

const GRADERS: Record<string, Read> = {
  text: readText,
  regex: readRegex,
  file: readFile,
  diff: readDiff,
  behavior: readBehavior,
  tool_constraint: readToolConstraint,
  tool_calls: readToolCalls,
  action_sequence: readActions,
  json_schema: readSchema,
  prompt: readPrompt,
  llm: readPrompt,
  skill_invocation: readSkills,
  trigger: readTrigger,
  code: readCode,
}

export function readWazaGrader(grader: Field, one: Case): DraftCriterion[] {
  const read = own(GRADERS, grader.get('type').requiredText())
  if (!read) throw new Unusable(grader, 'eval has no such check')
  grader.ignore('name', 'description', 'model')
  return shareWeight(read(grader.get('config'), one, grader), grader.get('weight').number() || 1)
}
