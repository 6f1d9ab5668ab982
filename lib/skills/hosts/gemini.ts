import { dirname, join } from 'node:path'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { type Host, type Reading, type SavedSkill, SHARED_FOLDER, settingsDir } from './host.ts'
import {
  parseFrontmatter,
  refuse,
  splitEntry,
  splitFrontmatter,
  unquoted,
  whyNoFrontmatter,
  withoutBom,
} from './reading.ts'
import { readSettings } from './settings.ts'

const homeOfGemini = () => settingsDir('GEMINI_CLI_HOME', '')

const NAME = /^[ \t]*name[ \t]*:/i
const DESCRIPTION = /^[ \t]*description[ \t]*:/i

const indentOf = (line: string) => line.search(/\S/)

/** The description goes on to a blank line, a comment, a name, or a key that is no deeper than its own. */
function scanDescription(lines: string[]): string | undefined {
  const start = lines.findLastIndex((line) => DESCRIPTION.test(line))
  const [first = '', ...rest] = lines.slice(start)
  const entry = splitEntry(first, DESCRIPTION)
  if (!entry) return undefined
  const isNextKey = (line: string) => indentOf(line) <= indentOf(first) && /^\s*[\w-]+\s*:/.test(line)
  const end = [...rest, ''].findIndex((line) => /^\s*(?:#|$)/.test(line) || NAME.test(line) || isNextKey(line))
  const parts = [entry.value.replace(/^[>|][+-]?$/, ''), ...rest.slice(0, end).map((line) => line.trim())]
  return unquoted(parts.join(' ').trim())
}

/** Where YAML does not give it both fields as text, it looks for their lines, at any depth and in any case. */
function scan(lines: string[]): { name: string; description: string } {
  const name = splitEntry(lines.findLast((line) => NAME.test(line)) ?? '', NAME)?.value ?? refuse('it has no name')
  return { name: unquoted(name), description: scanDescription(lines) ?? refuse('it has no description') }
}

function read({ text, skill }: SavedSkill): Reading {
  const decoded = skill.source?.encoding.startsWith('utf-16') ? skill.source.text : withoutBom(text)
  const { lines } = splitFrontmatter(decoded) ?? refuse(whyNoFrontmatter(skill))
  const { name, description } = mappingOf(parseFrontmatter(lines, { schema: 'dates' }))
  const data = typeof name === 'string' && typeof description === 'string' ? { name, description } : scan(lines)
  return { name: data.name.replace(/["*/:<>?\\|]/g, '-'), description: data.description, data }
}

function isDisabled(name: string, cwd: string): boolean {
  const layers = [homeOfGemini(), cwd].map((base) =>
    mappingOf(readSettings(join(base, '.gemini/settings.json')).skills),
  )
  if (layers.findLast(({ enabled }) => enabled !== undefined)?.enabled === false) return true
  return layers
    .flatMap(({ disabled }) => itemsOf(disabled))
    .some((other) => String(other).toLowerCase() === name.toLowerCase())
}

export const gemini: Host = {
  title: 'Gemini CLI',
  keys: ['name', 'description'],
  errors: ['leading-blank', 'file-name', 'yaml-comment'],
  installsIn: { project: SHARED_FOLDER, global: () => join(homeOfGemini(), SHARED_FOLDER) },
  catalog: {
    // Its project is the folder in which it is started, and it looks in none above.
    roots: ({ cwd }) => [
      ['managed', join(homeOfGemini(), '.gemini/skills')],
      ['managed', join(homeOfGemini(), SHARED_FOLDER)],
      ['project', join(cwd, '.gemini/skills')],
      ['project', join(cwd, SHARED_FOLDER)],
    ],
    search: { depth: 1, skipsHidden: true },
    read,
    sortKey: dirname,
    hides: [],
    overrideOf: ({ name }, { cwd }) => (isDisabled(name, cwd) ? 'off' : undefined),
    room: () => ({ unit: 'characters' }),
  },
}
