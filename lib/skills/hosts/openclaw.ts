import { join } from 'node:path'
import { isMapping, mappingOf } from '../../core/mapping.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { YamlError } from '../../core/text/yaml.ts'
import type { Check } from '../check/rules.ts'
import {
  extraRoots,
  type Host,
  inHome,
  type Line,
  type Reading,
  type SavedSkill,
  SHARED_FOLDER,
  writtenFrontmatter,
} from './host.ts'
import {
  parseFrontmatter,
  refuse,
  splitEntry,
  splitFrontmatter,
  unquoted,
  whyNoFrontmatter,
  withoutBom,
  xmlLength,
} from './reading.ts'
import { cutTextsEvenly } from './shrink.ts'

const GATES = ['requires', 'install', 'always', 'primaryEnv']

const check: Check = (skill, report) => {
  const entry = writtenFrontmatter(skill).entries.find(({ key }) => key === 'metadata')
  if (!entry || entry.end === entry.start + 1 || !mappingOf(skill.frontmatter.metadata).openclaw) return
  const message = 'Older OpenClaw loaders read metadata only as JSON on one line'
  report('host-syntax', message, 'Write it so, if those matter.', { line: entry.start + 1 })
}

const KEY = /^[\w-]+:/

/** Its second try takes the description's line for text. */
function repairLine(line: string): string {
  const entry = splitEntry(line, /^description:/)
  if (!entry?.value || /^[|>][\d+-]{0,2}$/.test(entry.value)) return line
  return `${entry.head} ${JSON.stringify(unquoted(entry.value))}`
}

/** Where YAML fails, each `key: value` line is read as text. */
function scan(lines: string[]): Record<string, unknown> {
  const entries = lines.flatMap((line) => splitEntry(line, KEY) ?? [])
  return Object.fromEntries(entries.map(({ head, value }) => [head.slice(0, -1), unquoted(value)]))
}

const textOf = (value: unknown) =>
  value && typeof value === 'object' ? JSON.stringify(value) : String(value ?? '').trim()

function read({ text, placeName, skill }: SavedSkill): Reading {
  const { lines } = splitFrontmatter(withUnixLineEnds(withoutBom(text))) ?? refuse(whyNoFrontmatter(skill))
  const parsed = parseFrontmatter(lines, { schema: 'core', repair: (all) => all.map(repairLine) })
  const data = parsed instanceof YamlError || !isMapping(parsed) ? scan(lines) : parsed
  const description = textOf(data.description) || refuse('it has no description')
  return { name: textOf(data.name) || placeName, description, data }
}

/** The tags around a skill's entry, and a guess at the path of its folder of skills. */
const MARKUP_SIZE = 125

const sizeOf = ({ name, text, file }: Line) => MARKUP_SIZE + xmlLength(name + text + file)

/** Only at home may a link lead out of the folder of skills. */
const CONTAINED = { skipsLinks: 'leading-out' } as const

export const openClaw: Host = {
  title: 'OpenClaw',
  keys: [
    'name',
    'description',
    'metadata',
    'disable-model-invocation',
    'user-invocable',
    'command-dispatch',
    'command-tool',
    'command-arg-mode',
    'homepage',
  ],
  hintForKey: (key) => (GATES.includes(key) ? 'Put it under metadata.openclaw.' : undefined),
  metadataKeys: ['openclaw'],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  check,
  catalog: {
    roots: (where) => [
      ...extraRoots(where, CONTAINED),
      ['managed', inHome('.openclaw/skills')],
      ['managed', inHome(SHARED_FOLDER)],
      ['project', join(where.root, SHARED_FOLDER), CONTAINED],
      ['project', join(where.root, 'skills'), CONTAINED],
    ],
    search: { depth: 6, skipsHidden: true, nested: 'none', maxPerRoot: 200 },
    maxFileBytes: 256_000,
    read,
    hides: ['requirements', 'opted-out'],
    alwaysChecksOs: true,
    room: () => ({ unit: 'characters', budget: 18_000, maxSkills: 150, sizeOf, shrink: cutTextsEvenly(220) }),
  },
}
