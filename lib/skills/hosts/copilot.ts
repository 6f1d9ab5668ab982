import { join } from 'node:path'
import { compareText } from '../../core/lists.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { environment } from '../../core/surroundings.ts'
import { entriesOf } from '../read/entries.ts'
import {
  type Host,
  inHome,
  type Line,
  projectRoots,
  type Reading,
  type SavedSkill,
  SHARED_FOLDER,
  SHARED_INSTALL,
  settingsDir,
} from './host.ts'
import { parseOrRefuse, refuse, splitFrontmatter, whyNoFrontmatter, withoutBom, xmlLength } from './reading.ts'
import { positive, readSettings } from './settings.ts'
import { nameTheRest } from './shrink.ts'

const MAX_NAME_LENGTH = 64
/** In UTF-16 units, so an emoji is two. */
const MAX_DESCRIPTION_LENGTH = 1024
const BUDGET = 15_000
/** Of the line of 5,000 characters that names the skills which did not fit. */
const ROOM_FOR_NAMES = 4956

const configDir = () => settingsDir('COPILOT_HOME', '.copilot')

const disabledSkills = () => itemsOf(readSettings(join(configDir(), 'settings.json')).disabledSkills)

const isText = (value: unknown) => typeof value === 'string'
const TEXT = { kind: 'text', test: isText }
const FLAG = { kind: 'true or false', test: (value: unknown) => typeof value === 'boolean' }

/** The keys that it reads. A value of another type makes it drop the skill. */
const TYPES = {
  name: TEXT,
  description: TEXT,
  'argument-hint': { kind: 'text', test: (value: unknown) => isText(value ?? '') },
  'allowed-tools': { kind: 'text or a list of texts', test: (value: unknown) => [value].flat().every(isText) },
  'disable-model-invocation': FLAG,
  'user-invocable': FLAG,
}

/** What stands in for a description: the first three lines that are not blank or a heading. */
function opening(body: string): string {
  const lines = body.split('\n').map((line) => line.trim())
  const prose = lines.filter((line) => line !== '' && !line.startsWith('#'))
  return prose.slice(0, 3).join(' ').slice(0, MAX_DESCRIPTION_LENGTH)
}

function read({ text, placeName, isCommand, skill }: SavedSkill): Reading {
  const parts = splitFrontmatter(withoutBom(text), (line) => line.trimEnd() === '---')
  const { lines, body } = parts ?? (isCommand ? { lines: [], body: text } : refuse(whyNoFrontmatter(skill)))
  const data = mappingOf(parseOrRefuse(lines, { schema: 'paddedAsText', isLibyaml: true }, skill))
  for (const [key, { kind, test }] of Object.entries(TYPES))
    if (key in data && !test(data[key])) refuse(`"${key}" is not ${kind}`)
  const name = String(data.name ?? placeName).trim()
  if (name.length > MAX_NAME_LENGTH) refuse(`its name has more than ${MAX_NAME_LENGTH} characters`)
  if (!/^[a-z\d][\w.: -]*$/i.test(name))
    refuse('its name must start with a to z or a digit, and hold only those, spaces and the signs - _ . :')
  const written = String(data.description ?? opening(body))
  // A block ends in a line break, which counts, unless the frontmatter ends with it.
  const isLast = entriesOf(lines, 0, lines.length).at(-1)?.key === 'description'
  const description = isLast ? written.replace(/\n$/, '') : written
  if (description.length > MAX_DESCRIPTION_LENGTH)
    refuse(`its description has more than ${MAX_DESCRIPTION_LENGTH} characters, where an emoji counts as two`)
  return { name: name.replace(/ +/g, '-'), description, data }
}

/** The tags and line breaks around a skill's name, description and scope. */
const MARKUP_SIZE = 87

const sizeOf = ({ name, text, source }: Line) =>
  MARKUP_SIZE + name.length + xmlLength(text) + (source === 'project' ? 'project' : 'user').length

export const copilot: Host = {
  title: 'Copilot CLI',
  keys: Object.keys(TYPES),
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  installsIn: SHARED_INSTALL,
  catalog: {
    roots: (where) => [
      ...projectRoots(where, '.claude/commands', { holdsCommands: true, depth: 0 }),
      ['managed', inHome(SHARED_FOLDER)],
      ['managed', join(configDir(), 'skills')],
      ...projectRoots(where, '.claude/skills'),
      ...projectRoots(where, SHARED_FOLDER),
      ...projectRoots(where, '.github/skills'),
    ],
    search: { depth: Infinity, skipsHidden: true, entersNodeModules: true, nested: 'none' },
    maxFileBytes: 2 ** 20,
    read,
    sortKey: (path) => path,
    hides: ['opted-out'],
    overrideOf: ({ name }) => (disabledSkills().includes(name) ? 'off' : undefined),
    room: () => ({
      unit: 'characters',
      budget: positive(environment().SKILL_CHAR_BUDGET) ?? BUDGET,
      sizeOf,
      compare: (a, b) => b.rank - a.rank || compareText(a.name, b.name),
      shrink: nameTheRest(ROOM_FOR_NAMES),
    }),
  },
}
