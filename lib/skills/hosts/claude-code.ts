import { join } from 'node:path'
import { environment } from '../../core/surroundings.ts'
import type { Check } from '../check/rules.ts'
import { SPEC_KEYS } from '../read/keys.ts'
import { characterCount } from '../spec.ts'
import { descriptionAndUse, type Host, inHome, projectRoots, writtenFrontmatter } from './host.ts'

const TEXT_LIMIT = 1536

const check: Check = (skill, report) => {
  const { fields, lineOf } = skill
  const length = characterCount(descriptionAndUse(fields))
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
  catalog: {
    roots: (where) => [
      ...projectRoots(where, '.claude/skills'),
      ['managed', join(environment().CLAUDE_CONFIG_DIR || inHome('.claude'), 'skills')],
    ],
    depth: 1,
    namesByFolder: true,
    forgivesUnquoted: true,
    needs: [],
    brokenShadows: true,
    hides: ['paths', 'opted-out'],
    describe: descriptionAndUse,
    unit: 'characters',
    textLimit: TEXT_LIMIT,
    budget: 8000,
  },
}
