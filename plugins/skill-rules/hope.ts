import { lstatSync } from 'node:fs'
import { HOSTS } from '../../lib/skills/catalog/hosts.ts'
import type { Entry } from '../../lib/skills/read/entries.ts'
import { isReadBy, KNOWN_KEYS } from '../../lib/skills/read/keys.ts'
import type { Check } from './rule.ts'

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
    if (!readable)
      return {
        effect: tools ? 'reads it as empty, and denies every tool' : 'reads it as empty',
        hint: 'Write [a, b] on one line, or indented dashes.',
      }
    if (tools && [value, ...more].join().includes('('))
      return { effect: 'takes tool names only, with no patterns', hint: 'Remove the patterns.' }
  }
  const twoSpaces = value === '' && /^( {2}\S|$)/.test(more[0] ?? '')
  return (key === 'requires' || key === 'install') && !twoSpaces
    ? { effect: 'does not read it', hint: 'Write it as a block, indented by two spaces.' }
    : undefined
}

/** Hope reads frontmatter line by line, and not as YAML. */
export const checkHope: Check = (skill, report) => {
  const { lines, entries } = skill.document
  for (const entry of entries.filter(({ key }) => isReadBy('hope', key))) {
    const more = lines.slice(entry.start + 1, entry.end).filter((line) => !/^\s*(#|$)/.test(line))
    const at = { line: entry.start + 1 }
    const lost = lostValue(entry, more)
    const form = UNREAD_FORMS.find(({ test }) => test(entry, more))
    if (lost) report('host-value', `"${entry.key}": Hope Agent ${lost.effect}`, lost.hint, at)
    else if (form) report('host-syntax', `"${entry.key}": Hope Agent ${form.effect}`, form.hint, at)
  }
  const { maxFileBytes } = HOSTS.hope
  if (Buffer.byteLength(skill.source?.text ?? '') > maxFileBytes) {
    report(
      'host-limit',
      `Hope Agent skips a file of more than ${maxFileBytes / 1024} KiB`,
      'Move the detail into files under references/.',
    )
  }
  if (lstatSync(skill.dir).isSymbolicLink())
    report('host-link', 'Hope Agent skips a folder that is a symbolic link', 'Install a copy.')
}
