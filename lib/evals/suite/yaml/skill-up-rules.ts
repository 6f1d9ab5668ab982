// skill-up's `expect` and its judges, as criteria. All of its matching is case-sensitive.

import { own } from '../../../core/mapping.ts'
import { type Case, refuseUnknownKeys } from './case.ts'
import {
  allOf,
  anyInAnswer,
  type Exact,
  inAnswer,
  inFile,
  joinChecks,
  not,
  pathExists,
  wholeText,
  workspacePath,
} from './criteria.ts'
import { type Field, Unusable } from './field.ts'
import { hideFile, readOwnFile } from './files.ts'
import { escapePattern, readPattern } from './patterns.ts'
import { argumentNames, callsOf, mustCall } from './tools.ts'

/** The conditions that a rule is made of. It holds if they all do. */
type Read = (rule: Field, one: Case) => Exact[]

const words = (list: Field, wanted = true) => list.texts().map((text) => inAnswer({ text }, wanted))
const anyWord = (list: Field) => (list.isSet ? [anyInAnswer(list.texts())] : [])
const paths = (list: Field, exists: boolean) => list.items().map((item) => pathExists(workspacePath(item), exists))

const readMatches: Read = (rule) => {
  const matches = (key: string, wanted = true) =>
    rule
      .get(key)
      .items()
      .map((item) => inAnswer(readPattern(item, 'foreign'), wanted))
  const choices = matches('any')
  const check = joinChecks(
    'any',
    choices.map((choice) => choice.check),
  )
  const any = { text: choices.map(({ text }) => text).join(' Or: '), check }
  return [...matches('all'), ...(choices.length > 0 ? [any] : []), ...matches('not', false)]
}

/** An argument is compared as text, so 7 and "7" are the same. */
const readToolCall: Read = (rule, one) => {
  const calls = callsOf(rule.get('name'), one)
  for (const argument of rule.get('args').entries()) {
    const names = argumentNames(argument.key).map(escapePattern).join('|')
    if (typeof argument.value === 'object') throw new Unusable(argument, 'eval compares only plain values of arguments')
    const value = escapePattern(JSON.stringify(String(argument.value)).slice(1, -1))
    calls.inputs.push(`"(?:${names})":(?:"${value}"|${value}[,}])`)
    calls.detail.push(`${argument.key} "${argument.value}"`)
  }
  return [mustCall(calls)]
}

function requireLastTurn(rule: Field, { task }: Case): void {
  if (rule.get('turn').count() !== (task.turns?.length ?? 0) + 1 || task.persona)
    throw new Unusable(rule, 'it is about one turn, and eval grades whole runs')
}

const RULES: Record<string, Read> = {
  output_contains: (rule) => [...words(rule.get('all')), ...anyWord(rule.get('any')), ...words(rule.get('not'), false)],
  output_matches: readMatches,
  files_exist: (rule) => paths(rule, true),
  files_not_exist: (rule) => paths(rule, false),
  tool_called: readToolCall,
  turn_response_contains(rule, one) {
    requireLastTurn(rule, one)
    return [...words(rule.get('contains_all')), ...anyWord(rule.get('contains_any'))]
  },
  turn_response_not_contains(rule, one) {
    requireLastTurn(rule, one)
    return words(rule.get('not_contains'), false)
  },
}

/** An agent that exits with another code than 0 has failed, and that run is not graded. */
function readExitCode(code: Field, isWanted: boolean): Exact[] {
  if ((code.count() === 0) === isWanted) return []
  throw new Unusable(code, 'it wants the agent itself to fail, and eval grades no such run')
}

function readRule(rule: Field, one: Case, isWanted: boolean): Exact[] {
  if (rule.key === 'exit_code') return readExitCode(rule, isWanted)
  const read = own(RULES, rule.key)
  if (!read) throw new Unusable(rule, 'eval has no such check')
  const conditions = read(rule, one)
  refuseUnknownKeys(rule)
  if (conditions.length === 0) throw new Unusable(rule, 'it has nothing to look for')
  return [isWanted ? allOf(conditions) : not(allOf(conditions))]
}

export function addExpectations(expect: Field, one: Case, bases: string[]): void {
  const readers: Record<string, (field: Field) => Exact[]> = {
    must_contain: (list) => words(list),
    must_not_contain: (list) => words(list, false),
    files_exist: (list) => paths(list, true),
    files_not_exist: (list) => paths(list, false),
    exit_code: (code) => readExitCode(code, true),
    file_contains: (list) =>
      list.items().map((file) => inFile(workspacePath(file.get('path')), { text: file.get('content').requiredText() })),
    golden_file(file) {
      const answer = readOwnFile(file, one, bases).trim()
      one.solution = { answer }
      return [
        { text: `The answer is the text of ${file.text()}.`, check: inAnswer(wholeText(file, answer, '\\s*')).check },
      ]
    },
  }
  for (const [key, read] of Object.entries(readers)) {
    const field = expect.get(key)
    if (field.isSet) one.add(field, () => read(field))
  }
}

/** A case's judge replaces the suite's, but only if it has a type. */
export function addJudge(ofCase: Field, one: Case, bases: string[]): void {
  const ofSuite = one.suite.get('judge')
  const judge = ofCase.get('type').isSet ? ofCase : ofSuite
  if (judge === ofCase) ofSuite.settle()
  if (judge !== ofCase && ofCase.isSet) one.leaveOut(ofCase, 'it has no type, so skill-up does not use it either')
  judge.ignore('model', 'pass_threshold', 'timeout_seconds')
  const type = judge.get('type').text() ?? 'rule_based'
  if (type === 'rule_based') {
    for (const key of ['success', 'failure'])
      for (const item of judge.get(key).items())
        one.add(item, () =>
          item.entries().flatMap((rule) => one.attempt(rule, () => readRule(rule, one, key === 'success'))),
        )
  } else if (type === 'agent_judge') {
    for (const line of judge.get('criteria').items()) one.add(line, () => ({ text: line.sentence() }))
    judge.get('context').ignore('profile', 'final_message', 'transcript', 'workspace_diff', 'generated_files', 'limits')
  } else {
    hideFile(judge.get('script_path'), bases, one.options)
    one.leaveOut(judge, 'eval has no such check')
  }
}
