import type { Target } from '../../hooks/skill.ts'
import { mappingOf } from '../../lib/core/mapping.ts'
import { HOSTS } from '../../lib/skills/catalog/hosts.ts'
import { OPENAI_FILE, readImplicitInvocation } from '../../lib/skills/catalog/openai-policy.ts'
import { isReadBy, KNOWN_KEYS } from '../../lib/skills/read/keys.ts'
import { characterCount } from '../../lib/skills/spec.ts'
import { checkHope } from './hope.ts'
import type { Check } from './rule.ts'

const MAX_UPLOAD_MEGABYTES = 30
const MAX_UPLOAD_FILES = 200

const checkSpec: Check = ({ frontmatter, lineOf }, report) => {
  if (Array.isArray(frontmatter['allowed-tools'])) {
    report('host-value', 'The open spec takes allowed-tools as text, not as a list', 'Separate the tools by spaces.', {
      line: lineOf('allowed-tools'),
    })
  }
  for (const [key, value] of Object.entries(mappingOf(frontmatter.metadata))) {
    if (typeof value === 'string') continue
    report(
      'host-value',
      `The open spec takes only text in metadata, and "${key}" is not text`,
      'Put it in quotes, or remove it.',
      { line: lineOf('metadata') },
    )
  }
}

const checkClaudeCode: Check = ({ fields, document, lineOf }, report) => {
  const { describe, textLimit } = HOSTS['claude-code']
  const length = characterCount(describe(fields))
  if (length > textLimit) {
    report(
      'host-limit',
      `Claude Code cuts description and when_to_use at ${textLimit} characters; they have ${length}`,
      'Shorten them.',
      { line: lineOf('description') },
    )
  }
  if (fields.effort === 'none' || fields.effort === 'minimal') {
    report('host-value', `Claude Code has no effort "${fields.effort}"`, 'Use low.', { line: lineOf('effort') })
  }
  const dashes = document.lines.findIndex((line) => line.includes('---') && line.trim() !== '---')
  if (dashes >= 0)
    report('host-syntax', 'Claude Code ends the frontmatter at any ---, even inside a value', 'Use fewer dashes.', {
      line: dashes + 1,
    })
}

const checkUpload: Check = ({ fields: { name = '', description = '' }, bundle, text, lineOf }, report) => {
  const reserved = /claude|anthropic/i.exec(name)?.[0]
  if (reserved)
    report('host-value', `The upload refuses a name that holds "${reserved}"`, 'Rename the skill.', {
      line: lineOf('name'),
    })
  if (/\P{ASCII}/u.test(name))
    report('host-value', 'The upload check refuses a name that is not ASCII', 'Use a to z, digits and hyphens.', {
      line: lineOf('name'),
    })
  const tag = /<\/?[a-zA-Z][^<>]*>/.exec(description)?.[0]
  const at = { line: lineOf('description') }
  if (tag)
    report('host-value', `The upload refuses the tag ${tag} in a description`, 'Leave out the angle brackets.', at)
  else if (/[<>]/.test(description))
    report('host-syntax', 'The upload may refuse < or > in a description', 'Say it in words.', at)
  for (const file of bundle.links)
    report('host-link', 'The upload refuses symbolic links', 'Put a copy in its place, as package does.', { file })
  // Users report both refusals. Which characters the upload takes is not published.
  for (const { path: file } of bundle.files) {
    const sign = /[^\p{L}\p{M}\p{N} ._/-]/u.exec(file)?.[0]
    const hint = 'Use only letters from a to z, digits, dots, hyphens and underscores.'
    if (sign)
      report('host-value', `The upload refuses a path with unusual characters, such as ${JSON.stringify(sign)}`, hint, {
        file,
      })
    else if (/[^\w./-]/.test(file))
      report('host-syntax', 'The upload may refuse a path with a space, or a letter that is not ASCII', hint, { file })
  }
  if (bundle.files.length + 1 > MAX_UPLOAD_FILES) {
    report(
      'host-limit',
      `The upload takes at most ${MAX_UPLOAD_FILES} files, and the skill has ${bundle.files.length + 1}`,
      'Join small files, or remove some.',
    )
  }
  if (bundle.files.reduce((sum, { size }) => sum + size, Buffer.byteLength(text)) > MAX_UPLOAD_MEGABYTES * 1e6) {
    report(
      'host-limit',
      `The upload takes at most ${MAX_UPLOAD_MEGABYTES} MB, before compression`,
      'Remove the largest files.',
    )
  }
}

const checkCodex: Check = ({ dir }, report) => {
  const allowed = readImplicitInvocation(dir)
  if (typeof allowed === 'boolean') return
  const fault = allowed instanceof Error ? allowed.message : 'policy.allow_implicit_invocation must be true or false'
  report('host-value', `Codex cannot use this file: ${fault}`, 'Fix it, or remove it.', { file: OPENAI_FILE })
}

const checkOpenClaw: Check = ({ frontmatter, document }, report) => {
  const entry = document.entries.find(({ key }) => key === 'metadata')
  if (!entry || entry.end === entry.start + 1 || !mappingOf(frontmatter.metadata).openclaw) return
  report(
    'host-syntax',
    'Older OpenClaw loaders read metadata only as JSON on one line',
    'Write it so, if those matter.',
    { line: entry.start + 1 },
  )
}

const TARGET_RULES: Record<Target, { title: string; check: Check; refusesKeys?: string }> = {
  spec: { title: 'The open spec', check: checkSpec, refusesKeys: 'Move it under "metadata", as text.' },
  'claude-upload': {
    title: 'The upload',
    check: checkUpload,
    refusesKeys: 'Remove it; package --target claude-upload does so in the archive.',
  },
  'claude-code': { title: HOSTS['claude-code'].title, check: checkClaudeCode },
  hope: { title: HOSTS.hope.title, check: checkHope },
  codex: { title: HOSTS.codex.title, check: checkCodex },
  openclaw: { title: HOSTS.openclaw.title, check: checkOpenClaw },
}

/** What one host refuses, ignores or misreads. */
export const checkHost: Check = (skill, report, target) => {
  if (!target) return
  const { title, check, refusesKeys } = TARGET_RULES[target]
  for (const key of Object.keys(skill.frontmatter)) {
    const known = KNOWN_KEYS.get(key)
    if (!known || isReadBy(target, key) || (known.cosmetic && !refusesKeys)) continue
    const respelled = isReadBy(target, known.key) && `Spell it "${known.key}".`
    const moved =
      target === 'openclaw' &&
      ['requires', 'install', 'always', 'primaryEnv'].includes(known.key) &&
      'Put it under metadata.openclaw.'
    const hint = respelled || moved || refusesKeys || 'Make sure that the skill works there without it.'
    report('host-key', `${title} ${refusesKeys ? 'refuses' : 'ignores'} the key "${key}"`, hint, {
      line: skill.lineOf(key),
    })
  }
  check(skill, report, target)
}
