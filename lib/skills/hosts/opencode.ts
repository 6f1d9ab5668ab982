import { join } from 'node:path'
import picomatch from 'picomatch'
import { isMapping, mappingOf } from '../../core/mapping.ts'
import {
  type Host,
  inHome,
  type Override,
  projectRoots,
  type Reading,
  type Root,
  type SavedSkill,
  SHARED_FOLDER,
  SHARED_INSTALL,
  settingsDir,
  type Where,
} from './host.ts'
import { parseOrRefuse, refuse, splitEntry, splitFrontmatter, whyNoFrontmatter, withoutBom } from './reading.ts'
import { readSettings } from './settings.ts'

/** Its own folders go by either name. Only in those does it pass over hidden ones. */
const OWN_FOLDERS = ['skill', 'skills']
const OWN_SEARCH = { skipsHidden: true }

/** Its second try makes a block of each outermost value that holds a colon, unless the key has a hyphen. */
function repairLine(line: string): string[] {
  const entry = splitEntry(line, /^[a-z_]\w*\s*:/i)
  if (!entry?.value.includes(':') || /^["']/.test(entry.value)) return [line]
  return [`${entry.head} |-`, `  ${entry.value}`]
}

function read({ text, skill }: SavedSkill): Reading {
  // Any line that starts with three dashes closes the frontmatter, and so does the end of the file.
  const parts = splitFrontmatter(
    `${withoutBom(text)}\n---`,
    (line) => /^---[ \t\r]*(?:ya?ml\s*)?$/.test(line),
    (line) => line.startsWith('---'),
  )
  // Its parser takes a line that starts with tabs for one at the margin.
  const lines = (parts ?? refuse(whyNoFrontmatter(skill))).lines.map((line) =>
    line.trim() ? line.replace(/^\t+/, '') : line,
  )
  // There is no second try after a byte order mark, or with more than the dashes on the first line.
  const repair = /^---\r?\n/.test(text) ? (all: string[]) => all.flatMap(repairLine) : undefined
  const data = mappingOf(parseOrRefuse(lines, { schema: 'yaml11', repair }, skill))
  const textOf = (key: string) => {
    const value = data[key]
    if (typeof value === 'string') return value
    return refuse(value === undefined ? `it has no ${key}` : `"${key}" is not text`)
  }
  return { name: textOf('name'), description: textOf('description'), data }
}

const configDir = () => join(settingsDir('XDG_CONFIG_HOME', '.config'), 'opencode')

/** Only `*` and `?` have a meaning in its patterns. */
const matches = (text: string, pattern: string) =>
  pattern === '*' ||
  (pattern !== '' && picomatch.isMatch(text, pattern.replace(/[!()+@[\\\]{|}]/g, '\\$&'), { bash: true, dot: true }))

/** One answer alone stands for every name. */
const byPattern = (value: unknown) => (typeof value === 'string' ? { '*': value } : mappingOf(value))

/** The answers for each pattern of tools. A later file changes an answer, and leaves it in its place in the order. */
function mergePermissions(files: Record<string, unknown>[]): Map<string, unknown> {
  const switches = files.flatMap(({ tools }) => Object.entries(mappingOf(tools)))
  const merged = new Map<string, unknown>(switches.map(([tool, isOn]) => [tool, isOn ? 'allow' : 'deny']))
  for (const [tool, answers] of files.flatMap(({ permission }) => Object.entries(byPattern(permission)))) {
    const earlier = merged.get(tool)
    merged.set(tool, isMapping(earlier) && isMapping(answers) ? { ...earlier, ...answers } : answers)
  }
  return merged
}

/** The last answer that matches both the tool `skill` and the skill's name decides. */
function overrideOf({ name }: { name: string }, where: Where): Override | undefined {
  const dirs = [
    configDir(),
    ...['', '.opencode'].flatMap((folder) => projectRoots(where, folder).map(([, dir]) => dir)),
  ]
  const files = dirs.flatMap((dir) => ['opencode.json', 'opencode.jsonc'].map((file) => join(dir, file)))
  const rules = [...mergePermissions(files.map(readSettings))]
    .filter(([tool]) => matches('skill', tool))
    .flatMap(([, answers]) => Object.entries(byPattern(answers)))
  return rules.findLast(([pattern]) => matches(name, pattern))?.[1] === 'deny' ? 'off' : undefined
}

const ownRoots = (base: string) => OWN_FOLDERS.map((name): Root => ['managed', join(base, name), OWN_SEARCH])

export const openCode: Host = {
  title: 'OpenCode',
  keys: ['name', 'description'],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  installsIn: SHARED_INSTALL,
  catalog: {
    roots: (where) => [
      ['managed', inHome('.claude/skills')],
      ['managed', inHome(SHARED_FOLDER)],
      ...ownRoots(configDir()),
      ...ownRoots(inHome('.opencode')),
      ...projectRoots(where, '.claude/skills'),
      ...projectRoots(where, SHARED_FOLDER),
      ...OWN_FOLDERS.flatMap((name) => projectRoots(where, `.opencode/${name}`, OWN_SEARCH)),
    ],
    search: { depth: Infinity, entersNodeModules: true, nested: 'all' },
    read,
    namesakes: 'random',
    hides: [],
    overrideOf,
    room: () => ({ unit: 'characters' }),
  },
}
