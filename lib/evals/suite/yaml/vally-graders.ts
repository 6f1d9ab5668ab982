// Vally's graders, as criteria.

import { isMapping, own } from '../../../core/mapping.ts'
import { shellLine, shellWord } from '../../../core/process/quote.ts'
import type { DraftCriterion } from '../scenario.ts'
import { type Case, refuseUnknownKeys } from './case.ts'
import {
  budget,
  commandSucceeds,
  fileExists,
  hasAnswer,
  inAnswer,
  inDiff,
  inFile,
  shareWeight,
  workspacePath,
} from './criteria.ts'
import { type Field, Unusable } from './field.ts'
import { escapePattern, joinPatterns, readPattern, withoutFlags } from './patterns.ts'
import { type Calls, callsOf, matchArgument, mustCall, mustNotCall } from './tools.ts'

const SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 }
const COMMAND_SECONDS = 30
const JUDGES = ['prompt', 'panel']

/** A duration such as 90s or 2m30s. Early versions took a bare number for seconds. */
export function secondsOf(field: Field): number | undefined {
  const text = field.text()?.trim()
  if (text === undefined) return undefined
  if (/^\d{1,9}$/.test(text)) return Number(text)
  const parts = [...text.matchAll(/(\d{1,9}(?:\.\d{1,9})?) ?(ms|[smhd])/gy)]
  if (text !== '' && parts.map(([part]) => part).join('') === text)
    return parts.reduce((sum, [, amount, unit = 's']) => sum + Number(amount) * (SECONDS[unit] ?? 1), 0)
  throw new Unusable(field, `"${field.key}" should be a duration`, 'Write it as 90s or 5m.')
}

const patternOf = (field: Field) => readPattern(field, 'javascript')

function globOf(config: Field): string {
  const path = config.get('path')
  if (!/^!|[!@+*?]\(|[|\\]/.test(path.requiredText())) return workspacePath(path)
  throw new Unusable(path, 'its glob has more than *, **, ?, [a-z] and {a,b}', 'Write it with those.')
}

function maxOf(config: Field, read = (max: Field) => max.count()): number {
  const most = read(config.get('max'))
  if (most === undefined) throw new Unusable(config, '"max" is missing', 'Add it.')
  return most
}

function readCommand(config: Field, { one, stimulus }: Grader): DraftCriterion {
  if ([one.suite, stimulus].some((parent) => parent.get('grading_environment').isSet))
    throw new Unusable(config, 'it may need the files of grading_environment, which eval does not add')
  const [command, args, folder] = [config.get('command').requiredText(), config.get('args'), config.get('sub_path')]
  const variables = config.get('env').entries()
  const before = [
    ...(folder.isSet ? [`cd ${shellWord(workspacePath(folder))}`] : []),
    ...variables.map((variable) => `export ${shellWord(`${variable.key}=${variable.text() ?? ''}`)}`),
  ]
  const line = args.value === undefined ? command : shellLine([command, ...args.items().map((arg) => arg.text() ?? '')])
  const patterns = (key: string) =>
    config
      .get(key)
      .items()
      .map((item) => withoutFlags(item, patternOf(item)))
  const wanted = [...config.get('stdout_contains').texts().map(escapePattern), ...patterns('stdout_matches')]
  return commandSucceeds({
    run: before.length > 0 ? [...before, `sh -c ${shellWord(line)}`].join(' && ') : line,
    exit_code: config.get('expected_exit_code').count(),
    output_matches: joinPatterns(wanted, patterns('stdout_not_matches')),
    timeout_seconds: Math.ceil(secondsOf(config.get('timeout')) ?? COMMAND_SECONDS),
  })
}

function readCalls(entry: Field, one: Case): Calls {
  if (!isMapping(entry.value)) return callsOf(entry, one, patternOf(entry))
  const calls = callsOf(entry.get('name'), one, patternOf(entry.get('name')))
  for (const argument of [entry.get('command'), entry.get('path'), ...entry.get('args').entries()])
    if (argument.isSet) matchArgument(calls, argument.key, argument, patternOf(argument))
  const whole = entry.get('pattern')
  if (whole.isSet) {
    calls.inputs.push(withoutFlags(whole, patternOf(whole)))
    calls.detail.push(`input matching /${whole.text()}/`)
  }
  return calls
}

function readToolCalls(config: Field, { one }: Grader): DraftCriterion[] {
  function readRule(entry: Field, isDuty: boolean): DraftCriterion[] {
    return one.attempt(entry, () => {
      const calls = readCalls(entry, one)
      const times = isDuty && isMapping(entry.value) ? entry.get('min_count').count() : undefined
      refuseUnknownKeys(entry)
      return isDuty ? mustCall(calls, times) : mustNotCall(calls)
    })
  }
  for (const rule of [config.get('sequence'), config.get('parallel')])
    if (rule.isSet) one.leaveOut(rule, 'eval has no check for how calls follow each other')
  const [required, forbidden] = [config.get('required').items(), config.get('disallowed').items()]
  return [
    ...required.flatMap((entry) => readRule(entry, true)),
    ...forbidden.flatMap((entry) => readRule(entry, false)),
  ]
}

const rubricOf = (stimulus: Field, one: Case) =>
  stimulus
    .get('rubric')
    .items()
    .flatMap((line) => one.attempt(line, () => ({ text: line.sentence() })))

/** Our own grader judges each line as passed or failed, whichever models and scale the suite asks for. */
function readJudge(config: Field, { one, stimulus }: Grader): DraftCriterion[] {
  config.ignore('model', 'models', 'reasoning_effort', 'scoring', 'threshold', 'overall_threshold', 'aggregation')
  config.ignore('evidence', 'output_delivery')
  const instructions = config.get('prompt').text()?.trim()
  const listed = config.get('criteria').items()
  const criteria = listed.map((criterion) => {
    criterion.ignore('pass_threshold', 'required', 'scoring')
    const text = [criterion.get('name').requiredText(), criterion.get('description').text()].filter(Boolean).join(': ')
    return { text, weight: criterion.get('weight').number() || 1 }
  })
  const lines = criteria.length > 0 ? criteria : rubricOf(stimulus, one)
  if (lines.length === 0 && !instructions) throw new Unusable(config, 'it has no rubric and no prompt to judge by')
  if (lines.length === 0) return [{ text: String(instructions) }]
  if (instructions) one.notes.push(instructions)
  return lines
}

interface Grader {
  one: Case
  stimulus: Field
  /** False for the `-not-` form of a type, or with `negate`. */
  wanted(): boolean
}

const GRADERS: Record<string, (config: Field, grader: Grader) => DraftCriterion | DraftCriterion[]> = {
  completed: hasAnswer,
  'exit-success': hasAnswer,
  'output-contains': (config, { wanted }) => {
    const text = config.get('substring', 'value').requiredText()
    return inAnswer({ text, ignore_case: !config.get('case_sensitive').flag() }, wanted())
  },
  'output-matches': (config, { wanted }) => inAnswer(patternOf(config.get('pattern')), wanted()),
  'file-exists': (config, { wanted }) => fileExists(globOf(config), wanted()),
  'file-contains': (config, { wanted }) =>
    inFile(globOf(config), { text: config.get('value').requiredText() }, wanted()),
  'file-matches': (config, { wanted }) => inFile(globOf(config), patternOf(config.get('pattern')), wanted()),
  'diff-contains': (config, { wanted }) => {
    const sought = config.get('pattern', 'value')
    return inDiff(sought.key === 'value' ? { text: sought.requiredText() } : patternOf(sought), wanted())
  },
  'diff-empty': () => ({ text: 'The run changes no file.', check: { type: 'diff', empty: true } }),
  'run-command': readCommand,
  'tool-calls': readToolCalls,
  'skill-invocation': (config, { one }) => one.skillRules(config.get('required'), config.get('disallowed')),
  'token-budget': (config) => budget('tokens', maxOf(config)),
  'turn-count': (config) => budget('turns', maxOf(config)),
  'tool-call-count': (config) => budget('tool_calls', maxOf(config)),
  'wall-time': (config) => budget('seconds', maxOf(config, secondsOf)),
  prompt: readJudge,
  panel: readJudge,
}

const NEGATED = /^(output|file|diff)-not-/

function readGrader(grader: Field, stimulus: Field, one: Case): DraftCriterion[] {
  const type = grader.get('type').requiredText()
  const read = own(GRADERS, type.replace(NEGATED, '$1-'))
  if (type === 'pairwise') throw new Unusable(grader, 'eval compares the arms by their criteria instead')
  if (!read) throw new Unusable(grader, 'eval has no such check')
  const [config, turn] = [grader.get('config'), grader.get('turn').count()]
  const lastTurn = one.task.turns?.length ?? 0
  const isWholeRun = turn === lastTurn && (lastTurn === 0 || type.startsWith('output-'))
  if (turn !== undefined && !isWholeRun) throw new Unusable(grader, 'it is about one turn, and eval grades whole runs')
  const wanted = () => !(config.get('negate').flag() ?? NEGATED.test(type))
  const criteria = [read(config, { one, stimulus, wanted })].flat()
  grader.ignore('name', 'description')
  config.ignore('description')
  refuseUnknownKeys(grader)
  return criteria
}

/** Vally averages the graders or, given weights, the graders of each type and then the types. */
export function addVallyGraders(stimulus: Field, one: Case): void {
  const graders = stimulus
    .get('graders')
    .items()
    .map((field) => {
      const criteria = one.attempt(field, () => readGrader(field, stimulus, one))
      return { field, criteria, type: isMapping(field.value) ? String(field.value.type) : '' }
    })
  const rubric = stimulus.get('rubric')
  if (rubric.isSet && !graders.some(({ type }) => JUDGES.includes(type)))
    graders.push({ field: rubric, criteria: rubricOf(stimulus, one), type: 'prompt' })
  rubric.settle()
  const weights = one.suite.get('scoring').get('weights')
  weights.settle()
  const kept = graders.filter(({ criteria }) => criteria.length > 0)
  for (const { field, criteria, type } of kept) {
    const sharers = kept.filter((other) => other.type === type).length
    const weight = weights.isSet ? (weights.get(type).number() ?? 0) / sharers : 1
    if (weight > 0) one.criteria.push(...shareWeight(criteria, weight))
    else one.leaveOut(field, `scoring.weights gives the type "${type}" no weight`)
  }
}
