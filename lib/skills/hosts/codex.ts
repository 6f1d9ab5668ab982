import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { ancestors, realPath, statOf } from '../../core/files/paths.ts'
import { compareText } from '../../core/lists.ts'
import { isMapping, itemsOf, mappingOf } from '../../core/mapping.ts'
import type { Check } from '../check/rules.ts'
import { entriesOf } from '../read/entries.ts'
import { characterCount } from '../spec.ts'
import { OPENAI_FILE, readPolicy } from './codex-policy.ts'
import {
  type Host,
  inHome,
  type Line,
  type Override,
  type Reading,
  type Room,
  type Root,
  repositoryRoots,
  type SavedSkill,
  SHARED_FOLDER,
  SHARED_INSTALL,
  settingsDir,
  type Where,
} from './host.ts'
import {
  isValidYaml,
  oneLine,
  parseOrRefuse,
  refuse,
  splitEntry,
  splitFrontmatter,
  whyNoFrontmatter,
} from './reading.ts'
import { readSettings } from './settings.ts'
import { keepLinesThatFit } from './shrink.ts'

const OWN_FOLDER = '.system'
const KEYS = ['name', 'description', 'metadata']
const MAX_NAME_CHARACTERS = 64
const BYTES_A_TOKEN = 4
/** 2% of its default model's context. */
const BUDGET_TOKENS = 5440
/** What the skills that come with it take. */
const OWN_SKILLS_TOKENS = 50
/** How much of its list of folders it does not charge for. */
const FREE_ALIAS_TOKENS = 37

const check: Check = ({ dir }, report) => {
  const { fault } = readPolicy(dir)
  if (fault === undefined) return
  report('host-value', `Codex cannot use this file: ${fault}`, 'Fix it, or remove it.', { file: OPENAI_FILE })
}

/** Its second try quotes a value, at any depth, that holds a colon or starts like a list and is none. */
function repairLine(line: string): string {
  const entry = splitEntry(line, /^[^:]+:(?=\s)/)
  if (!entry || /^["'|>]/.test(entry.value)) return line
  const value = entry.value.slice(0, /(?<!\S)#|$/.exec(entry.value)?.index).trim()
  const isMeantAsText = /:\s/.test(value) || (/^[[{@`]/.test(value) && !isValidYaml(value))
  return isMeantAsText ? `${entry.head} ${JSON.stringify(value)}` : line
}

/** The text of a block is left as it is. */
function repair(lines: string[]): string[] {
  const blocks = entriesOf(lines, 0, lines.length).filter(({ value }) => /^[|>]/.test(value))
  const inBlock = new Set(
    blocks.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at)),
  )
  return lines.map((line, at) => (inBlock.has(at) ? line : repairLine(line)))
}

function textOf(data: Record<string, unknown>, key: string): string {
  const value = data[key] ?? ''
  return typeof value === 'string' ? oneLine(value) : refuse(`"${key}" is not text`)
}

const MANIFESTS = ['.codex-plugin/plugin.json', '.claude-plugin/plugin.json']

/** A skill anywhere below a plugin's manifest is named `plugin:skill`. */
function pluginPrefix(dir: string): string {
  const manifests = ancestors(realPath(dir)).flatMap((folder) => MANIFESTS.map((file) => join(folder, file)))
  const manifest = manifests.find((file) => existsSync(file))
  return manifest ? `${readSettings(manifest).name || basename(dirname(dirname(manifest)))}:` : ''
}

const isFence = (line: string) => /^\p{White_Space}*---\p{White_Space}*$/u.test(line)

function read({ text, placeName, skill }: SavedSkill): Reading {
  // A file that is too large for our own reader has no `source`.
  if (skill.source ? skill.source.encoding !== 'utf-8' : text.includes('\ufffd')) refuse('it is not in UTF-8')
  const { lines } = splitFrontmatter(text, isFence) ?? refuse(whyNoFrontmatter(skill))
  const dialect = { schema: 'text', lastKeyWins: true, isLibyaml: true, repair } as const
  const data = mappingOf(parseOrRefuse(lines, dialect, skill))
  const written = entriesOf(lines, 0, lines.length).map(({ key }) => key)
  const repeated = KEYS.find((key) => written.indexOf(key) !== written.lastIndexOf(key))
  if (repeated) refuse(`"${repeated}" is given twice`)
  if (!isMapping(data.metadata ?? {})) refuse('"metadata" is not a set of keys and values')
  textOf(mappingOf(data.metadata), 'short-description')
  const name = textOf(data, 'name') || placeName
  if (characterCount(name) > MAX_NAME_CHARACTERS) refuse(`its name has more than ${MAX_NAME_CHARACTERS} characters`)
  const description = textOf(data, 'description') || refuse('it has no description')
  const { products } = readPolicy(skill.dir)
  if (products.length > 0 && !products.includes('codex')) refuse(`policy.products in ${OPENAI_FILE} leaves out codex`)
  return { name: pluginPrefix(skill.dir) + name, description, data }
}

const tokensOf = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_A_TOKEN)

/** A line gives the file's path from a short alias of its folder of skills, and costs whole tokens. */
const sizeOf = ({ name, file }: Line) => tokensOf(`- ${name}: (file: r1/${file})\n`) * BYTES_A_TOKEN

const isOfUser = ({ source }: Line) => Number(source !== 'project')

const inCodexHome = (name: string) => join(settingsDir('CODEX_HOME', '.codex'), name)
const ownSkillsDir = () => inCodexHome('skills')

/** An entry of `skills.config` names a skill or its file. The last one decides. */
function overrideOf({ name, path }: { name: string; path: string }): Override | undefined {
  const settings = mappingOf(readSettings(inCodexHome('config.toml')).skills)
  if (settings.include_instructions === false) return 'off'
  const entries = itemsOf(settings.config).map(mappingOf)
  const isAbout = (entry: Record<string, unknown>) =>
    entry.name === name || (typeof entry.path === 'string' && realPath(entry.path) === realPath(path))
  return entries.findLast(isAbout)?.enabled === false ? 'off' : undefined
}

const roots = (where: Where): Root[] => [
  ['managed', '/etc/codex/skills'],
  ['managed', inHome(SHARED_FOLDER)],
  ['managed', ownSkillsDir(), { ownFolder: OWN_FOLDER }],
  ...repositoryRoots(where, SHARED_FOLDER),
  ...repositoryRoots(where, '.codex/skills'),
]

function room(where: Where): Room {
  const used = roots(where).flatMap(([, dir]) => (statOf(dir) && dir !== ownSkillsDir() ? dir : []))
  const aliases = [...used, join(ownSkillsDir(), OWN_FOLDER)].map((dir) => `- \`r1\` = \`${dir}\`\n`).join('')
  const forAliases = Math.max(0, tokensOf(aliases) - FREE_ALIAS_TOKENS)
  return {
    unit: 'bytes',
    namesOnly: true,
    budget: BUDGET_TOKENS * BYTES_A_TOKEN,
    reserved: (OWN_SKILLS_TOKENS + forAliases) * BYTES_A_TOKEN,
    sizeOf,
    compare: (a, b) => isOfUser(a) - isOfUser(b) || compareText(a.name, b.name),
    shrink: keepLinesThatFit,
  }
}

export const codex: Host = {
  title: 'Codex',
  keys: KEYS,
  hintForKey: (key) =>
    key === 'disable-model-invocation' ? `Set policy.allow_implicit_invocation to false in ${OPENAI_FILE}.` : undefined,
  errors: ['bom', 'utf-16', 'not-utf-8', 'leading-blank', 'file-name', 'yaml-comment'],
  check,
  installsIn: SHARED_INSTALL,
  catalog: {
    roots,
    search: {
      depth: 6,
      maxFolders: 2000,
      skipsHidden: true,
      entersNodeModules: true,
      nested: 'all',
      skipsLinks: 'to-files',
    },
    read,
    namesakes: 'all',
    hides: ['opted-out'],
    isOptedOut: ({ dir }) => readPolicy(dir).isOptedOut,
    overrideOf,
    room,
  },
}
