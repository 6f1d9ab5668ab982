// One case of a YAML suite while it is read: its task, its criteria, and the parts that are left out.

import { basename, dirname, extname, join, relative } from 'node:path'
import { isMapping } from '../../../core/mapping.ts'
import { excerpt } from '../../../core/text/text.ts'
import { namesOf, withoutPlugin } from '../../../skills/names.ts'
import { SKILL_FILE } from '../../../skills/skill-file.ts'
import type { Task } from '../../plan-schema.ts'
import { verifyCheck } from '../checks.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft, DraftCriterion } from '../scenario.ts'
import { type Field, Unusable } from './field.ts'
import { withoutCriteria } from './files.ts'

export const ONLY_INVOCATION = 'it only shows that a skill was invoked, which no baseline could pass'

/** A fault that costs the whole case, even where it is found in a criterion. */
export class CannotRun extends Unusable {}

const MODEL_ALIASES = ['opus', 'sonnet', 'haiku']

/** Claude Code's name for a model. Copilot writes a dot in the version, and leaves out the 0 of 4.0. */
function claudeModel(written: string): string | undefined {
  const name = written.replace(/^anthropic\//, '')
  if (MODEL_ALIASES.includes(name)) return name
  if (!/^claude-(?:opus|sonnet|haiku)-\d{1,2}(?:[.-]\d{1,2})?(?:-\d{8})?$/.test(name)) return undefined
  return name.replace('.', '-').replace(/^(claude-[a-z]+-4)$/, '$1-0')
}

const labelOf = ({ key, value }: Field) => {
  if (!isMapping(value)) return typeof value === 'object' ? `"${key}"` : `"${key}: ${excerpt(String(value), 60)}"`
  if (typeof value.type === 'string') return `The ${value.type} ${key === 'graders' ? 'grader' : 'check'}`
  return `"${key}"`
}

export class Case {
  /** The suite's own file. Each case asks it afresh, since a key that one case uses may be lost on another. */
  readonly suite: Field
  readonly options: SuiteOptions
  readonly task: Partial<Task> = {}
  readonly criteria: DraftCriterion[] = []
  /** For the grader. */
  readonly notes: string[] = []
  readonly skipped: string[] = []
  /** The MCP servers that the suite would start, and eval does not. */
  readonly realServers: string[] = []
  id = ''
  name?: string
  runs?: number
  solution?: Draft['solution']

  constructor(suite: Field, options: SuiteOptions) {
    this.suite = suite.unasked()
    this.options = options
  }

  get dir(): string {
    return dirname(this.suite.file)
  }

  /** Names a part that is not run or graded. */
  leaveOut(field: Field, why: string, label = labelOf(field)): void {
    field.settle()
    this.skipped.push(`${label} (${relative(this.dir, field.file)}, line ${field.line}) was left out: ${why}.`)
  }

  leaveOutUnread(field: Field): void {
    for (const unknown of field.unread()) this.leaveOut(unknown, 'eval does not know that key', `"${unknown.key}"`)
  }

  /** The criteria that `read` makes of a field. If it cannot, the field is named as left out and there are none. */
  attempt(field: Field, read: () => DraftCriterion | DraftCriterion[]): DraftCriterion[] {
    try {
      const criteria = [read()].flat()
      for (const { check } of criteria) if (check) verifyCheck(check, (fault, hint) => new Unusable(field, fault, hint))
      return criteria
    } catch (error) {
      if (!(error instanceof Unusable) || error instanceof CannotRun) throw error
      this.leaveOut(field, error.why)
      return []
    }
  }

  add(field: Field, read: () => DraftCriterion | DraftCriterion[]): void {
    this.criteria.push(...this.attempt(field, read))
  }

  /** Takes the user's messages: the prompt, and then the scripted turns. */
  say([prompt, ...turns]: string[]): void {
    Object.assign(
      this.task,
      { prompt: prompt?.trim() },
      turns.length > 0 && { turns: turns.map((turn) => turn.trim()) },
    )
  }

  useModel(field: Field): void {
    const written = field.text()
    if (!written || written === 'auto') return
    this.task.model = claudeModel(written)
    if (!this.task.model) this.leaveOut(field, 'it is no Claude model, so the runs use the default one')
  }

  /** As for a `claude plugin eval` case, since many a variable would reconfigure the agent. */
  useVariables(field: Field): void {
    for (const variable of field.entries()) {
      const { key } = variable
      if (/^EVAL_\w+$/.test(key)) this.task.env = { ...this.task.env, [key]: variable.text() ?? '' }
      else this.leaveOut(variable, 'only names that start with EVAL_ are passed on', `The variable ${key}`)
    }
  }

  runBefore(...commands: string[]): void {
    if (commands.length > 0) this.task.setup_commands = [...(this.task.setup_commands ?? []), ...commands]
  }

  needsRealServer(field: Field, name: string): void {
    this.realServers.push(name)
    this.leaveOut(field, 'eval starts no real MCP server for a suite', `The MCP server "${name}"`)
  }

  isSkillUnderTest(name: string): boolean {
    const { skillDir } = this.options
    return name === basename(skillDir) || namesOf(join(skillDir, SKILL_FILE)).includes(withoutPlugin(name))
  }

  /** Other skills, by name or by path, that the suite would install. */
  needsSkills(skills: Field[]): void {
    for (const skill of skills) {
      const path = skill.requiredText().replace(/\/SKILL\.md$/, '')
      const names = [path, join(this.dir, path), join(this.options.skillDir, path)].map((place) => basename(place))
      if (!names.some((name) => this.isSkillUnderTest(name)))
        this.leaveOut(skill, 'eval installs only the skill under test, with its plugin')
    }
  }

  /** Makes this a case in which the agent should leave the skill alone. */
  mustNotLoad(): DraftCriterion[] {
    if (this.task.should_load === false) return []
    this.task.should_load = false
    return [{ text: 'The agent does not load the skill.', check: { type: 'skill_loaded', loaded: false } }]
  }

  /** For a key that says whether the skill should activate. It is loaded for the agent unless that is false. */
  useActivation(field: Field): void {
    if (field.flag() === false) this.criteria.push(...this.mustNotLoad())
  }

  /** The criteria for lists of skills that must and must not be invoked. */
  skillRules(required: Field, forbidden: Field): DraftCriterion[] {
    for (const skill of required.items()) this.leaveOut(skill, ONLY_INVOCATION)
    return forbidden.items().flatMap((skill) => {
      if (this.isSkillUnderTest(skill.requiredText())) return this.mustNotLoad()
      this.leaveOut(skill, 'it is about another skill than the one under test')
      return []
    })
  }
}

/** For a check whose meaning a key that we do not know could change. */
export function refuseUnknownKeys(field: Field): void {
  const [unknown] = field.unread()
  if (unknown) throw new Unusable(unknown, `eval does not know its "${unknown.key}"`)
}

export function warnOfThreshold(field: Field, { warn }: SuiteOptions): void {
  if (field.isSet) warn(`${field.place}: "${field.key}" does not decide the verdict here. --threshold does.`)
}

export function slugOf(name: string): string {
  const words = name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
  return words?.join('-') ?? 'case'
}

/** The id of a case that has a file of its own. */
export const idOf = (field: Field) => slugOf(field.get('id').text() || basename(field.file, extname(field.file)))

function toDraft(one: Case, field: Field): Draft {
  for (const part of [one.suite, field]) one.leaveOutUnread(part)
  if (!one.task.prompt) throw new Unusable(field, 'it has no prompt', 'Write what the user would type.')
  if (one.criteria.length === 0) {
    const reasons = one.skipped.join(' ').replace(/\.$/, '')
    throw new Unusable(field, `it has no criterion that eval can grade${reasons && `. ${reasons}`}`)
  }
  const { id, name, runs, solution, task, criteria, skipped } = one
  const notes = one.notes.join('\n\n')
  const settings = Object.fromEntries(Object.entries(task).filter(([, value]) => value !== undefined))
  // All of these tools start the agent in a new, empty folder.
  return {
    id,
    name,
    source: one.suite.file,
    runs,
    notes,
    empty_start: true,
    skipped,
    solution,
    task: settings,
    criteria,
  }
}

/** Reads each case with `read`, and names those that cannot be run. */
export function readCases(
  suite: Field,
  fields: Field[],
  options: SuiteOptions,
  read: (field: Field, one: Case) => void,
): Draft[] {
  if (fields.length === 0) options.skip(suite.file, 'it has no cases')
  const drafts = fields.flatMap((field) => {
    const one = new Case(suite, options)
    try {
      read(field, one)
      return toDraft(one, field)
    } catch (error) {
      if (!(error instanceof Unusable)) throw error
      const name = one.name ?? one.id
      options.skip(`The case ${name && `"${name}" `}(${error.field.place})`, error.why)
      return []
    }
  })
  // Only now is every file known that holds criteria or a solution.
  for (const { task } of drafts)
    if (task.inputs) task.inputs = task.inputs.flatMap((input) => withoutCriteria(input, options))
  return drafts
}
