// Turns the graders of a `claude plugin eval` case into criteria that score as they do there.

import { join } from 'node:path'
import { messageOf } from '../../../core/errors.ts'
import { mappingOf } from '../../../core/mapping.ts'
import { didYouMean } from '../../../core/text/suggest.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import type { MockServer } from '../../mocks/schema.ts'
import { findViolation, isBuiltInCheck } from '../checks.ts'
import type { DraftCriterion } from '../scenario.ts'
import { type Fields, ownPath, type Part, readMarkdownPart, readPositive, textOf, visibleNamesIn } from './files.ts'
import type { CasePlugin } from './plugin.ts'

const ARMS = ['with-only', 'both']
const MODEL_GRADED = ['llm', 'baseline']

/** What the graders of a case need to know of it. */
export interface GradedCase {
  dir: string
  plugin: CasePlugin
  mocks: MockServer[]
  warn(message: string): void
}

export interface Graders {
  criteria: DraftCriterion[]
  /** The reference runs that `baseline` graders name, for the grader's notes. */
  references: string[]
  skipped: string[]
  /** The skill must be left alone. */
  forbidsSkill: boolean
}

const nameOf = ({ data }: Part) => String(data.name ?? data.type)
const isAboutSkills = ({ data }: Part) => data.type === 'tool_used' && data.tool === 'Skill'
const readsMockCalls = ({ data }: Part) => (data.target ?? data.focus) === 'mock_calls'

function checkFields(grader: Part): void {
  const { data, refuse } = grader
  if (typeof data.type !== 'string') throw refuse('type', 'the grader has no type', 'Add "type".')
  if (data.arm !== undefined && !ARMS.includes(String(data.arm)))
    throw refuse('arm', `"arm" cannot be "${data.arm}"`, didYouMean(String(data.arm), ARMS))
  const calls = [data, mappingOf(data.before), mappingOf(data.after)]
  const patterns = calls.map(({ input_match = '' }) => ['input_match', input_match, ''])
  if (data.type === 'regex') patterns.push(['pattern', data.pattern ?? grader.body, data.flags ?? ''])
  for (const [key, pattern, flags] of patterns) {
    try {
      new RegExp(String(pattern), String(flags))
    } catch (error) {
      throw refuse(String(key), messageOf(error), 'Write a JavaScript regular expression; i goes in "flags".')
    }
  }
}

/** Whether it wants the skill under test loaded, or left alone; `undefined` if it says neither. */
function wantsSkill(grader: Part, { plugin }: GradedCase): boolean | undefined {
  const { input_match = '', min, max } = grader.data
  const isOurs = plugin.skillNames.some((skill) => new RegExp(String(input_match)).test(JSON.stringify({ skill })))
  if (!isAboutSkills(grader) || !isOurs) return undefined
  if (max === 0) return false
  return min === 0 ? undefined : true
}

/** Whether that tool leaves it out of the score when it compares two arms, since its baseline could never pass. */
function isIndicator(grader: Part, { mocks, plugin }: GradedCase): boolean {
  if (grader.data.arm !== undefined) return grader.data.arm === 'with-only'
  const areThePlugins = mocks.length > 0 && mocks.every(({ name }) => plugin.servers.includes(name))
  return isAboutSkills(grader) || (readsMockCalls(grader) && areThePlugins)
}

/** Why a grader cannot be used here, if it cannot. */
function findObstacle(grader: Part, graded: GradedCase): string | undefined {
  const { type } = grader.data
  if (!isBuiltInCheck(type) && !MODEL_GRADED.includes(String(type))) return `its type "${type}" is not known`
  if (readsMockCalls(grader) && graded.mocks.length === 0) return 'it reads mock_calls, and the case has no mocks'
  return undefined
}

function toJudged({ data, body, refuse }: Part): DraftCriterion {
  const { type, criteria, focus, baseline_file } = data
  const text = textOf(criteria) ?? textOf(body)
  if (text === null) throw refuse('type', 'the grader has no criteria', 'Write what must be true of a good run.')
  if (type === 'baseline')
    return { text: `${text}\n(At least as good as the reference run ${baseline_file} in the notes.)` }
  return { text: focus ? `${text}\n(Judge by: ${JSON.stringify(focus)})` : text }
}

function toChecked(grader: Part, { dir, warn }: GradedCase): DraftCriterion {
  const { name: _name, weight: _weight, arm: _arm, ...written } = grader.data
  const type = String(written.type)
  const defaults: Fields = {}
  if (type === 'regex' && grader.body !== '') defaults.pattern = grader.body
  // That format counts a subagent's calls too.
  if (type.startsWith('tool_')) defaults.by = 'any'
  const check = {
    ...defaults,
    ...written,
    type,
    ...(written.pattern !== undefined && { pattern: `${written.pattern}` }),
  }
  const violation = isBuiltInCheck(type) ? findViolation(type, check) : undefined
  if (violation) throw grader.refuse(violation.path[0] ?? 'type', violation.message, violation.hint)
  if (type !== 'tool_used' || written.max !== 0 || written.min !== undefined) return { text: nameOf(grader), check }
  warn(`${dir}: the grader "${nameOf(grader)}" can never pass, since min is 1 unless it is given. Add "min: 0".`)
  // It must fail here as it does there, and one check with both bounds would be refused.
  const { max: _max, ...atLeastOnce } = { max: 0, ...check }
  return { text: nameOf(grader), check: { type: 'all', checks: [atLeastOnce, check] } }
}

/** A pattern that does not name the skill forbids other skills as well. */
function toForbidden(grader: Part, graded: GradedCase): DraftCriterion {
  const notLoaded = { type: 'skill_loaded', loaded: false }
  const { text, check } = toChecked({ ...grader, data: { min: 0, ...grader.data } }, graded)
  const pattern = String(grader.data.input_match ?? '')
  const namesOnlySkill = graded.plugin.skillNames.some((name) => pattern.includes(name)) && !pattern.includes('|')
  return { text, check: namesOnlySkill ? notLoaded : { type: 'all', checks: [notLoaded, check] } }
}

function toCriterion(grader: Part, graded: GradedCase): DraftCriterion {
  if (MODEL_GRADED.includes(String(grader.data.type))) return toJudged(grader)
  const loaded = wantsSkill(grader, graded)
  if (loaded === undefined) return toChecked(grader, graded)
  return loaded ? { text: nameOf(grader), check: { type: 'skill_loaded', loaded } } : toForbidden(grader, graded)
}

function readReference(grader: Part, dir: string): string {
  const file = grader.data.baseline_file
  if (!file) throw grader.refuse('type', 'the grader has no baseline_file', 'Name the reference transcript.')
  return `The reference run ${file}:\n${readTestFile(ownPath(dir, file, grader, 'baseline_file'))}`
}

/** `listed` are the graders of case.yaml, which come before those in `graders/`. */
export function readGraders(listed: Part[], graded: GradedCase): Graders {
  const all = [...listed]
  const skipped: string[] = []
  for (const name of visibleNamesIn(join(graded.dir, 'graders')).filter((name) => /\.md$/i.test(name))) {
    const part = readMarkdownPart(join(graded.dir, 'graders', name))
    if (Object.keys(part.data).length > 0) all.push({ ...part, data: { name: name.slice(0, -3), ...part.data } })
    else skipped.push(`graders/${name} was left out: it has no frontmatter, so it is no grader.`)
  }
  for (const grader of all) checkFields(grader)
  const usable = all.filter((grader) => {
    const obstacle = findObstacle(grader, graded)
    if (obstacle) skipped.push(`The grader "${nameOf(grader)}" was left out: ${obstacle}.`)
    return obstacle === undefined
  })
  // If nothing else is left to score, they count after all.
  const hasScored = usable.some((grader) => !isIndicator(grader, graded))
  const criteria = usable.flatMap((grader) => {
    const weight = readPositive(grader.data.weight, grader, 'weight') ?? 1
    if (!hasScored || !isIndicator(grader, graded)) return { ...toCriterion(grader, graded), weight }
    // Its check would take the choice of --load from the user, for the sake of a grader that does not count.
    const isLeftOut = wantsSkill(grader, graded) === true
    const fate = isLeftOut ? 'was left out, since it only shows whether the skill triggers' : 'is shown but not scored'
    skipped.push(`The grader "${nameOf(grader)}" ${fate}. Here as in claude plugin eval, "arm: both" would score it.`)
    return isLeftOut ? [] : { ...toCriterion(grader, graded), weight: 0 }
  })
  return {
    criteria,
    references: usable.filter(({ data }) => data.type === 'baseline').map((part) => readReference(part, graded.dir)),
    skipped,
    forbidsSkill: usable.some((grader) => wantsSkill(grader, graded) === false),
  }
}
