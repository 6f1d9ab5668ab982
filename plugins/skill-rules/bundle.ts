import { existsSync } from 'node:fs'
import { basename, dirname, join, normalize } from 'node:path'
import { findSecrets } from '../../lib/core/secrets/patterns.ts'
import { didYouMean } from '../../lib/core/suggest.ts'
import { deadLinks } from '../../lib/skills/markdown.ts'
import { readBundledText } from '../../lib/skills/read/bundle.ts'
import { standsAlone } from '../../lib/skills/read/discover.ts'
import type { LoadedSkill } from '../../lib/skills/read/load.ts'
import { skillFileAmong } from '../../lib/skills/skill-file.ts'
import { createMentions } from './mentions.ts'
import type { Check, Report } from './rule.ts'

/** Files that hosts, tools or people look for by name. */
const CONVENTIONAL =
  /(^|\/)(\.[^/]*|chains\/.*|agents\/openai\.yaml|__init__\.py|package(-lock)?\.json|requirements\.txt|pyproject\.toml|(licen[cs]e|notice|readme|changelog|skill)(\.\w+)?)$/i

const KEY_STORE = /\.(p12|pfx|jks|keystore)$|key[^/]*\.der$/i

/** Suggestions cost time for each bundled file, and the first few are enough. */
const MAX_SUGGESTIONS = 20

function checkLinks(skill: LoadedSkill, text: string, file: string | undefined, report: Report): void {
  const from = file === undefined ? '.' : dirname(file)
  let dead = 0
  // In a reference, a path may be meant from the skill's folder.
  const exists = (path: string) => [from, '.'].some((base) => existsSync(join(skill.dir, base, path)))
  for (const { path, line } of deadLinks(text, exists)) {
    const files = ++dead <= MAX_SUGGESTIONS ? skill.files : []
    const hint = didYouMean(normalize(join(from, path)), files, 'Add the file, or correct the link.')
    report('dead-link', `The link to ${path} leads to nothing`, hint, {
      file,
      line: line + (file === undefined ? skill.bodyLine - 1 : 0),
    })
  }
}

function checkSecrets(text: string, file: string | undefined, report: Report): void {
  const hint = 'Revoke it, and read it from the environment. If it is harmless, put not-a-secret on its line.'
  for (const { kind, line } of findSecrets(text)) report('secret', `This looks like ${kind}`, hint, { file, line })
}

/** Reports the SKILL.md files within the skill, and gives the folders of those that are skills of their own. */
function checkNested(skill: LoadedSkill, report: Report, forUpload: boolean): string[] {
  return skill.files
    .filter((file) => skillFileAmong([basename(file)]))
    .flatMap((file) => {
      const alone = standsAlone(join(skill.dir, file))
      if (forUpload)
        report('nested-skill', 'The upload takes exactly one SKILL.md', 'Rename this one, or move it out.', { file })
      else if (!alone) {
        const hint = 'If it is a skill, give it the name of its folder. If it is an example, rename the file.'
        report('nested-skill', 'This SKILL.md lies within another skill, and was not checked as one', hint, { file })
      }
      return alone ? [`${dirname(file)}/`] : []
    })
}

/** Links, secrets and unused files, over the SKILL.md and all that is bundled with it. */
export const checkBundle: Check = (skill, report, target) => {
  checkLinks(skill, skill.body, undefined, report)
  checkSecrets(skill.text, undefined, report)
  if (skill.bundle.files.length === 0) return
  const otherSkills = checkNested(skill, report, target === 'claude-upload')
  const mentions = createMentions(skill.files)
  mentions.read(skill.text)
  for (const file of skill.bundle.files) {
    if (KEY_STORE.test(file.path))
      report('secret', 'This looks like a store of private keys', 'Move it out of the skill.', { file: file.path })
    const text = readBundledText(skill.dir, file)
    if (text === undefined) continue
    mentions.read(text, file.path)
    checkSecrets(text, file.path, report)
    // Links in templates and examples are not meant to lead anywhere yet.
    if (/^references?\/.*\.md$/.test(file.path)) checkLinks(skill, text, file.path, report)
  }
  for (const file of mentions.unmentioned()) {
    if (CONVENTIONAL.test(file) || otherSkills.some((dir) => file.startsWith(dir))) continue
    report(
      'unmentioned-file',
      'Nothing mentions this file, so an agent will not find it',
      'Link to it from SKILL.md, or remove it.',
      { file },
    )
  }
}
