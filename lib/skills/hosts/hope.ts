import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { Check } from '../check/rules.ts'
import type { Entry } from '../read/entries.ts'
import { KNOWN_KEYS } from '../read/keys.ts'
import { descriptionOnly, extraRoots, type Host, inHome, projectRoots, writtenFrontmatter } from './host.ts'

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

/** Hope reads frontmatter line by line, and not as YAML. */
const check: Check = (skill, report) => {
  const { lines, entries } = writtenFrontmatter(skill)
  for (const entry of entries.filter(({ key }) => KEYS.includes(key))) {
    const more = lines.slice(entry.start + 1, entry.end).filter((line) => !/^\s*(#|$)/.test(line))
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

export const hope: Host = {
  title: 'Hope Agent',
  keys: KEYS,
  metadataKeys: ['openclaw', 'hermes'],
  errors: ['bom', 'utf-16', 'not-utf-8', 'leading-blank', 'file-name'],
  check,
  catalog: {
    roots: (where) => [
      ['managed', inHome('.agents/skills')],
      ...extraRoots(where),
      ['managed', inHome('.hope-agent/skills')],
      ...projectRoots(where, '.agents/skills'),
      ['project', join(where.root, '.hope-agent/skills')],
    ],
    depth: 2,
    skipsLinks: true,
    forgivesUnquoted: true,
    maxPerRoot: 300,
    maxFileBytes: MAX_FILE_BYTES,
    needs: ['name'],
    hides: ['os', 'status', 'paths', 'opted-out'],
    describe: (fields) => fields.whenToUse ?? descriptionOnly(fields),
    unit: 'bytes',
    textLimit: 140,
    budget: 30_000,
    maxSkills: 150,
    dropsAllText: true,
  },
}
