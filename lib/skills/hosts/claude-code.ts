import { join } from 'node:path'
import { mappingOf, own } from '../../core/mapping.ts'
import { environment } from '../../core/surroundings.ts'
import { YamlError } from '../../core/text/yaml.ts'
import type { Check } from '../check/rules.ts'
import { SPEC_KEYS } from '../read/keys.ts'
import {
  descriptionAndUse,
  type Host,
  type Line,
  type Override,
  projectRoots,
  type Reading,
  type Room,
  repositoryRoots,
  type SavedSkill,
  settingsDir,
  type Where,
  writtenFrontmatter,
} from './host.ts'
import {
  describeYamlError,
  isQuoted,
  isValidYaml,
  parseFrontmatter,
  splitEntry,
  whyNoFrontmatter,
  withoutBom,
} from './reading.ts'
import { positive, readSettings } from './settings.ts'
import { keepTextsThatFit } from './shrink.ts'
import { mainCheckoutRoots } from './worktree.ts'

const TEXT_LIMIT = 1536
/** The context of its default model, at three characters a token. The catalog gets a share of it. */
const CONTEXT_CHARACTERS = 3_000_000
const USUAL_SHARE = 0.01
/** What the skills that come with it take. It never cuts those. */
const OWN_SKILLS_SIZE = 6314

const COMMANDS = { holdsCommands: true, depth: Infinity }

const configDir = () => settingsDir('CLAUDE_CONFIG_DIR', '.claude')

const check: Check = (skill, report) => {
  const { fields, lineOf } = skill
  const length = descriptionAndUse(fields).length
  if (length > TEXT_LIMIT) {
    const message = `Claude Code cuts description and when_to_use at ${TEXT_LIMIT} characters; they have ${length}`
    report('host-limit', message, 'Shorten them.', { line: lineOf('description') })
  }
  if (fields.effort === 'none' || fields.effort === 'minimal') {
    report('host-value', `Claude Code has no effort "${fields.effort}"`, 'Use low.', { line: lineOf('effort') })
  }
  const dashes = writtenFrontmatter(skill).lines.findIndex((line) => line.includes('---') && line.trim() !== '---')
  if (dashes >= 0)
    report('host-syntax', 'Claude Code ends the frontmatter at any ---, even inside a value', 'Use fewer dashes.', {
      line: dashes + 1,
    })
}

/** Its second try quotes each outermost value that holds one of YAML's signs, even the > of a block. */
function repairLine(line: string): string {
  const entry = splitEntry(line, /^[a-z_-]+:(?=\s)/i)
  if (!entry) return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length))
  const { head, value } = entry
  const isList = value.startsWith('[') && value.endsWith(']') && isValidYaml(value)
  return isList || isQuoted(value) || !/[[\]{}*&#!|>%@`]|: /.test(value) ? line : `${head} ${JSON.stringify(value)}`
}

/** What stands in for a description. */
function firstLine(body: string): string | undefined {
  const [line = ''] = body.trimStart().split('\n', 1)
  const text = line.trim().replace(/^#+\s+/, '')
  return text.length > 100 ? `${text.slice(0, 97)}...` : text || undefined
}

/** Terminal escapes and other control characters never reach the model. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROLS = /\x1b(?:\[[0-?]{0,20}[@-~]|[ -/]{0,20}[0-~])|[\0-\x08\x0e-\x1f\x85]/g

const withoutControls = (text: string) => text.replace(CONTROLS, (found) => (found.length > 1 ? '' : ' '))

/** The frontmatter ends at the next three dashes, wherever they are. */
function split(text: string): { lines?: string[]; body: string } {
  const start = /^---[^\S\n]*\n/.exec(text)?.[0].length
  const end = start === undefined ? -1 : text.indexOf('---', start)
  if (end < 0) return { body: text }
  return { lines: text.slice(start, end).split(/\r?\n/).map(withoutControls), body: text.slice(end + 3) }
}

/** A list stands for its items, with commas between them. */
const joined = (value: unknown) =>
  [value]
    .flat()
    .filter((item) => typeof item !== 'object')
    .join()

/** Patterns that all match every file are no condition. It ignores one last `/**` of each. */
const matchEveryFile = (paths: unknown) =>
  joined(paths)
    .split(',')
    .every((pattern) => ['**', '**/**'].includes(pattern.trim()))

/** It refuses no file: one that it cannot parse has no frontmatter. */
function read({ text, placeName, isCommand, skill }: SavedSkill): Reading {
  const { lines, body } = split(withoutBom(text))
  const parsed =
    lines &&
    parseFrontmatter(lines, {
      schema: 'core',
      lastKeyWins: true,
      refusesMargin: true,
      repair: (all) => all.map(repairLine),
    })
  const failure = parsed instanceof YamlError ? describeYamlError(parsed, skill) : undefined
  const data = failure ? {} : mappingOf(parsed)
  const written = typeof data.description === 'object' ? '' : String(data.description ?? '').trim()
  const description = written || withoutControls(firstLine(body) ?? (isCommand ? 'Custom command' : 'Skill'))
  const shown = descriptionAndUse({ description, whenToUse: joined(data.when_to_use) })
  return {
    name: placeName,
    description,
    text: shown.replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    data: matchEveryFile(data.paths) ? { ...data, paths: null } : data,
    ignored: lines || isCommand ? failure : whyNoFrontmatter(skill),
  }
}

/** Lowest precedence first. Only the local settings are also read in the repository's root. */
function readAllSettings(where: Where) {
  const [[, top = ''] = []] = repositoryRoots(where, '.claude')
  const here = join(where.cwd, '.claude')
  const shared = [configDir(), here].map((dir) => join(dir, 'settings.json'))
  return [...shared, ...[top, here].map((dir) => join(dir, 'settings.local.json'))].map(readSettings)
}

const OVERRIDES: Record<string, Override> = { off: 'off', 'user-invocable-only': 'off', 'name-only': 'name-only' }

function overrideOf({ name }: { name: string }, where: Where): Override | undefined {
  const values = readAllSettings(where).map(({ skillOverrides }) => own(mappingOf(skillOverrides), name))
  return own(OVERRIDES, String(values.findLast(Boolean)))
}

/** Skills come before commands, and go by their folders' precedence. */
function compare(a: Line, b: Line): number {
  const rankOf = ({ isCommand, rank }: Line) => (isCommand ? -1 : rank)
  return rankOf(b) - rankOf(a) || a.name.localeCompare(b.name, 'en')
}

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g

/** It counts a terminal's columns, so a Chinese character is two. */
const sizeOf = ({ name, text }: Line) => `- ${name}${text && ': '}${text}\n`.replace(WIDE, '  ').length

function room(where: Where): Room {
  const setting = (key: string) =>
    readAllSettings(where)
      .map((settings) => positive(settings[key]))
      .findLast(Boolean)
  const share = setting('skillListingBudgetFraction') ?? USUAL_SHARE
  return {
    unit: 'characters',
    textLimit: setting('skillListingMaxDescChars') ?? TEXT_LIMIT,
    ellipsis: '…',
    budget: positive(environment().SLASH_COMMAND_TOOL_CHAR_BUDGET) ?? Math.floor(CONTEXT_CHARACTERS * share),
    reserved: OWN_SKILLS_SIZE,
    sizeOf,
    compare,
    shrink: keepTextsThatFit,
  }
}

export const claudeCode: Host = {
  title: 'Claude Code',
  keys: [
    ...SPEC_KEYS,
    'when_to_use',
    'argument-hint',
    'arguments',
    'disable-model-invocation',
    'user-invocable',
    'disallowed-tools',
    'model',
    'effort',
    'context',
    'agent',
    'background',
    'paths',
    'hooks',
    'shell',
  ],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment', 'command-in-example', 'too-deep'],
  check,
  installsIn: { project: '.claude/skills', global: () => join(configDir(), 'skills') },
  catalog: {
    roots: (where) => [
      ...mainCheckoutRoots(where, '.claude/commands', COMMANDS),
      ...projectRoots(where, '.claude/commands', COMMANDS),
      ['managed', join(configDir(), 'commands'), COMMANDS],
      ...mainCheckoutRoots(where, '.claude/skills'),
      ...projectRoots(where, '.claude/skills'),
      ['managed', join(configDir(), 'skills')],
    ],
    search: { depth: 1, skipsTopFile: true, reservedName: 'synced' },
    maxFileBytes: 1_000_000,
    read,
    namesakes: 'first-offered',
    hides: ['paths', 'opted-out'],
    overrideOf,
    room,
  },
}
