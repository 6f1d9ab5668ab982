// Gives a skill to the CLI: as an `@file` mention where that is sure to attach it, and else as text.

import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { AgentRequest, SkillToLoad } from '../../../hooks/agent.ts'
import { embedSkill, folderNote } from '../../../lib/core/agent/request.ts'
import { readSkillText } from '../../../lib/skills/skill-file.ts'
import { configDirOf, type Environment } from './user-setup.ts'

// `@file` is a Read call, which attaches nothing past 25,000 tokens, and a token is at least one byte.
const SURE_BYTES = 24_000
const SURE_LINES = 2000

/** A list of permission rules that refuse or ask, up to its closing bracket. */
const RESTRICTING_RULES = /"(?:deny|ask)"\s*:\s*\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*/g

/** Settings and flags under which `@file` may attach nothing, without a word. */
const HINDERING_RULE = /(?<!\\)"(?:Read\b|\w*\*)/
const HINDERING_VARIABLE = /DISABLE_FILE_MENTIONS|DISABLE_ATTACHMENTS|FILE_READ_MAX/
const HINDERING_FLAGS = /^--(bare|tools|disallowed-?tools|settings|restricted|safe-mode)\b/i
const MANAGED_SETTINGS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'].map((dir) =>
  join(dir, 'managed-settings.json'),
)

function readIfThere(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

function canAttachMentions({ cwd, extraArgs }: AgentRequest, env: Environment): boolean {
  // A worktree's .git file leads to the main checkout, whose local settings apply too.
  const main = /^gitdir: (.+)\/\.git\/worktrees\//.exec(readIfThere(join(cwd, '.git')))?.[1] ?? '.'
  const project = [
    join(cwd, '.claude/settings.json'),
    ...['.', main].map((dir) => resolve(cwd, dir, '.claude/settings.local.json')),
  ]
  const settings = [join(configDirOf(env), 'settings.json'), ...project, ...MANAGED_SETTINGS].map(readIfThere)
  const rules = settings.flatMap((text) => text.match(RESTRICTING_RULES) ?? [])
  if (rules.some((list) => HINDERING_RULE.test(list))) return false
  if ([...settings, ...Object.keys(env)].some((text) => HINDERING_VARIABLE.test(text))) return false
  return !extraArgs.some((arg) => HINDERING_FLAGS.test(arg))
}

function mentionOrEmbed({ file }: SkillToLoad, mayMention: boolean): { mention?: string; embedded?: string } {
  const { text, encoding } = readSkillText(file)
  const small = Buffer.byteLength(text) <= SURE_BYTES && text.split('\n').length <= SURE_LINES
  const plainPath = file.endsWith('.md') && !/[#"\p{Cc}]/u.test(file)
  if (mayMention && small && plainPath && encoding === 'utf-8')
    return { mention: /\s/.test(file) ? `@"${file}"` : `@${file}` }
  return { embedded: embedSkill(file, text) }
}

/**
 * The text blocks of the first message: each skill, then the prompt. The CLI expands `@` in the last block only,
 * so an embedded skill stays text, as an attached one does. `command` invokes a skill in place of all that.
 */
export function buildFirstMessage(request: AgentRequest, env: Environment, command?: string): string[] {
  const skills = request.resume ? [] : request.skills.load
  if (skills.length === 0) return [request.prompt]
  if (command) return [`/${command} ${request.prompt}`]
  const mayMention = request.access === 'full' && canAttachMentions(request, env)
  const parts = skills.map((skill) => mentionOrEmbed(skill, mayMention))
  const folders = skills.map(({ name, file }) => folderNote(name, dirname(file)))
  return [
    ...parts.flatMap((part) => part.embedded ?? []),
    [...parts.flatMap((part) => part.mention ?? []), request.prompt, ...folders].join('\n\n'),
  ]
}
