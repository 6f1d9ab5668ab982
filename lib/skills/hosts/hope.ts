import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { Check, RuleId } from '../check/rules.ts'
import type { Entry } from '../read/entries.ts'
import type { Fault } from '../read/fault.ts'
import { KNOWN_KEYS } from '../read/keys.ts'
import {
  extraRoots,
  type Host,
  inHome,
  type Reading,
  repositoryRoots,
  type SavedSkill,
  SHARED_FOLDER,
  writtenFrontmatter,
} from './host.ts'
import { describeFault, refuse } from './reading.ts'
import { dropAllTexts } from './shrink.ts'

const MAX_FILE_BYTES = 256 * 1024

/** Hope takes every spelling of each of its keys. */
const KEYS = [
  'name',
  'description',
  'license',
  'metadata',
  'allowed-tools',
  'when_to_use',
  'argument-hint',
  'disable-model-invocation',
  'user-invocable',
  'effort',
  'context',
  'agent',
  'paths',
  'requires',
  'platforms',
  'always',
  'primaryEnv',
  'aliases',
  'install',
  'command-dispatch',
  'command-tool',
  'command-arg-mode',
  'command-arg-options',
  'command-prompt-template',
  'status',
  'skillKey',
  'authored-by',
  'rationale',
  'version',
  'author',
].flatMap((key) => KNOWN_KEYS.get(key)?.spellings ?? [])

const UNREAD_FORMS: { test(entry: Entry, more: string[]): boolean; effect: string; hint: string }[] = [
  {
    test: ({ value }) => /^[>|][+\-\d]/.test(value),
    effect: 'takes its block marker for the whole value',
    hint: 'Use a plain > or |.',
  },
  {
    test: ({ key, value }, more) => KNOWN_KEYS.get(key)?.kind === 'prose' && !/^[>|]/.test(value) && more.length > 0,
    effect: 'reads only its first line',
    hint: 'Put it on one line, or start it with >.',
  },
  {
    test: ({ value }) => /^(?:"[^"]*"\s+|'[^']*'\s+|[^"'].*\s)#\s/.test(value),
    effect: 'keeps its comment in the value',
    hint: 'Put the comment on a line of its own.',
  },
]

/** Why Hope would read a list or a gate as empty, which changes what the skill may do. */
function lostValue({ key, value }: Entry, more: string[]): { effect: string; hint: string } | undefined {
  const known = KNOWN_KEYS.get(key)
  const tools = known?.key === 'allowed-tools'
  if (known?.kind === 'list' || tools) {
    const readable = value.startsWith('[')
      ? more.length === 0
      : /^(#|$)/.test(value) && more.every((line) => line.startsWith(' '))
    const effect = tools ? 'reads it as empty, and denies every tool' : 'reads it as empty'
    if (!readable) return { effect, hint: 'Write [a, b] on one line, or indented dashes.' }
    if (tools && [value, ...more].join().includes('('))
      return { effect: 'takes tool names only, with no patterns', hint: 'Remove the patterns.' }
  }
  const twoSpaces = value === '' && /^( {2}\S|$)/.test(more[0] ?? '')
  return (key === 'requires' || key === 'install') && !twoSpaces
    ? { effect: 'does not read it', hint: 'Write it as a block, indented by two spaces.' }
    : undefined
}

const laterLines = (lines: string[], { start, end }: Entry) =>
  lines.slice(start + 1, end).filter((line) => !/^\s*(#|$)/.test(line))

/** Hope reads frontmatter line by line, and not as YAML. */
const check: Check = (skill, report) => {
  const { lines, entries } = writtenFrontmatter(skill)
  for (const entry of entries.filter(({ key }) => KEYS.includes(key))) {
    const more = laterLines(lines, entry)
    const at = { line: entry.start + 1 }
    const lost = lostValue(entry, more)
    const form = UNREAD_FORMS.find(({ test }) => test(entry, more))
    if (lost) report('host-value', `"${entry.key}": Hope Agent ${lost.effect}`, lost.hint, at)
    else if (form) report('host-syntax', `"${entry.key}": Hope Agent ${form.effect}`, form.hint, at)
  }
  if (Buffer.byteLength(skill.text) > MAX_FILE_BYTES) {
    const message = `Hope Agent skips a file of more than ${MAX_FILE_BYTES / 1024} KiB`
    report('host-limit', message, 'Move the detail into files under references/.')
  }
  if (lstatSync(skill.dir).isSymbolicLink())
    report('host-link', 'Hope Agent skips a folder that is a symbolic link', 'Install a copy.')
}

const UNREADABLE: RuleId[] = ['bom', 'utf-16', 'not-utf-8', 'leading-blank']

/** It reads a skill as it was meant, but for the forms above. A value needs no quotes. */
function read({ skill }: SavedSkill): Reading {
  const isFatal = ({ rule }: Fault) => UNREADABLE.some((id) => id === rule)
  const fault = skill.faults.find(isFatal) ?? (skill.document.understood ? undefined : skill.faults.at(-1))
  if (fault) refuse(describeFault(fault))
  const { name = refuse('it has no name'), description: meant = '', whenToUse } = skill.fields
  const { lines, entries } = writtenFrontmatter(skill)
  const entry = entries.findLast(({ key }) => key === 'description')
  const isMisread = entry && UNREAD_FORMS.some(({ test }) => test(entry, laterLines(lines, entry)))
  const description = isMisread ? entry.value : meant
  return { name, description, text: whenToUse, data: skill.frontmatter }
}

export const hope: Host = {
  title: 'Hope Agent',
  keys: KEYS,
  metadataKeys: ['openclaw', 'hermes'],
  errors: [...UNREADABLE, 'file-name'],
  check,
  catalog: {
    roots: (where) => [
      ['managed', inHome(SHARED_FOLDER)],
      ...extraRoots(where),
      ['managed', inHome('.hope-agent/skills')],
      ...repositoryRoots(where, SHARED_FOLDER),
      ['project', join(where.root, '.hope-agent/skills')],
    ],
    search: { depth: 2, skipsLinks: 'to-folders', maxPerRoot: 300 },
    maxFileBytes: MAX_FILE_BYTES,
    read,
    hides: ['os', 'status', 'paths', 'opted-out'],
    room: () => ({ unit: 'bytes', textLimit: 140, budget: 30_000, maxSkills: 150, shrink: dropAllTexts }),
  },
}
