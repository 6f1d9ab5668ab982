// The check that claude.ai and the Skills API make of an uploaded skill.

import { join } from 'node:path'
import type { Skill } from '../../../hooks/skill.ts'
import { statOf } from '../../core/files/paths.ts'
import type { Report } from '../check/rules.ts'
import { SPEC_KEYS } from '../read/keys.ts'
import type { Host } from './host.ts'

const MAX_UPLOAD_MEGABYTES = 30
const MAX_UPLOAD_FILES = 200

const checkFields = ({ fields: { name = '', description = '' }, lineOf }: Skill, report: Report) => {
  const reserved = /claude|anthropic/i.exec(name)?.[0]
  const atName = { line: lineOf('name') }
  if (reserved) report('host-value', `The upload refuses a name that holds "${reserved}"`, 'Rename the skill.', atName)
  if (/\P{ASCII}/u.test(name))
    report('host-value', 'The upload check refuses a name that is not ASCII', 'Use a to z, digits and hyphens.', atName)
  const tag = /<\/?[a-zA-Z][^<>]*>/.exec(description)?.[0]
  const at = { line: lineOf('description') }
  if (tag)
    report('host-value', `The upload refuses the tag ${tag} in a description`, 'Leave out the angle brackets.', at)
  else if (/[<>]/.test(description))
    report('host-syntax', 'The upload may refuse < or > in a description', 'Say it in words.', at)
}

const checkFiles = ({ dir, files, symlinks, text }: Skill, report: Report) => {
  for (const file of symlinks)
    report('host-link', 'The upload refuses symbolic links', 'Put a copy in its place, as package does.', { file })
  // Users report both refusals. Which characters the upload takes is not published.
  for (const file of files) {
    const sign = /[^\p{L}\p{M}\p{N} ._/-]/u.exec(file)?.[0]
    const hint = 'Use only letters from a to z, digits, dots, hyphens and underscores.'
    if (sign)
      report('host-value', `The upload refuses a path with unusual characters, such as ${JSON.stringify(sign)}`, hint, {
        file,
      })
    else if (/[^\w./-]/.test(file))
      report('host-syntax', 'The upload may refuse a path with a space, or a letter that is not ASCII', hint, { file })
  }
  if (files.length + 1 > MAX_UPLOAD_FILES) {
    const message = `The upload takes at most ${MAX_UPLOAD_FILES} files, and the skill has ${files.length + 1}`
    report('host-limit', message, 'Join small files, or remove some.')
  }
  const bytes = files.reduce((sum, file) => sum + (statOf(join(dir, file))?.size ?? 0), Buffer.byteLength(text))
  if (bytes > MAX_UPLOAD_MEGABYTES * 1e6) {
    const message = `The upload takes at most ${MAX_UPLOAD_MEGABYTES} MB, before compression`
    report('host-limit', message, 'Remove the largest files.')
  }
}

export const claudeUpload: Host = {
  title: 'The upload',
  keys: SPEC_KEYS,
  refusesKeys: true,
  hintForKey: () => 'Remove it; package --target claude-upload does so in the archive.',
  errors: [
    'bom',
    'utf-16',
    'not-utf-8',
    'leading-blank',
    'delimiter',
    'file-name',
    'yaml-comment',
    'unknown-key',
    'nested-skill',
    'host-key',
  ],
  check(skill, report) {
    checkFields(skill, report)
    checkFiles(skill, report)
  },
}
