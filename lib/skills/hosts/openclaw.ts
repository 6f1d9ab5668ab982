import { join } from 'node:path'
import { mappingOf } from '../../core/mapping.ts'
import type { Check } from '../check/rules.ts'
import { descriptionOnly, extraRoots, type Host, inHome, writtenFrontmatter } from './host.ts'

const GATES = ['requires', 'install', 'always', 'primaryEnv']

const check: Check = (skill, report) => {
  const entry = writtenFrontmatter(skill).entries.find(({ key }) => key === 'metadata')
  if (!entry || entry.end === entry.start + 1 || !mappingOf(skill.frontmatter.metadata).openclaw) return
  const message = 'Older OpenClaw loaders read metadata only as JSON on one line'
  report('host-syntax', message, 'Write it so, if those matter.', { line: entry.start + 1 })
}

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
      ...extraRoots(where),
      ['managed', inHome('.openclaw/skills')],
      ['managed', inHome('.agents/skills')],
      ['project', join(where.root, '.agents/skills')],
      ['project', join(where.root, 'skills')],
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: ['requirements', 'opted-out'],
    describe: descriptionOnly,
    unit: 'characters',
  },
}
