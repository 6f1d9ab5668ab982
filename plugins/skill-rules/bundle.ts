import { basename, dirname, join } from 'node:path'
import type { Skill } from '../../hooks/skill.ts'
import { messageOf } from '../../lib/core/errors.ts'
import { credentialKind } from '../../lib/core/secrets/credential-files.ts'
import { findSecrets } from '../../lib/core/secrets/patterns.ts'
import { decodeText, isBinary, NOT_TEXT, NOT_UNICODE, SAVE_AS_UTF8 } from '../../lib/core/text/decode.ts'
import { withUnixLineEnds } from '../../lib/core/text/text.ts'
import type { Check, Report } from '../../lib/skills/check/rules.ts'
import { asBytes, readBundledBytes, readForSearch } from '../../lib/skills/read/bundled-text.ts'
import { standsAlone } from '../../lib/skills/read/discover.ts'
import { SECRET_HINTS } from '../../lib/skills/secret-hints.ts'
import { skillFileAmong } from '../../lib/skills/skill-file.ts'
import { createLinkCheck } from './links.ts'
import { createMentions } from './mentions.ts'
import { readPluginAround } from './plugin-files.ts'

/** Files that hosts, tools or people look for by name, so that no text need mention them. */
const FOUND_BY_NAME = [
  /(^|\/)(\.[^/]*|agents\/openai\.yaml|(licen[cs]e|notice|readme|changelog|skill)(\.\w+)?)$|(^|\/)chains\//i,
  // What package managers and compilers read
  /(^|\/)(__init__\.py|(package|tsconfig)\.json|requirements[\w-]{0,20}\.txt|(pyproject|Cargo)\.toml|go\.(mod|sum))$/,
  /\.lockb?$|[-.]lock\.(json|ya?ml)$|(^|\/)npm-shrinkwrap\.json$/,
  // Tests
  /(^|\/)(tests?|__tests__|spec|testdata)\/|(^|\/)(test[_-][^/]{1,200}\.(py|sh)|conftest\.py)$|[._](test|spec)\.\w{1,4}$|\.bats$/,
]

const FEW_FILES = 100

const KEY_STORE = /\.(p12|pfx|jks|keystore)$|key[^/]{0,200}\.der$/i

const isMarkdown = (file: string) => /\.(md|markdown|mdx)$/i.test(file)

function checkSecrets(text: string, file: string | undefined, report: Report): void {
  const whole = file && credentialKind(text)
  if (whole) {
    report('secret', `This looks like ${whole}`, SECRET_HINTS.file, { file })
    return
  }
  for (const { kind, line } of findSecrets(text))
    report('secret', `This looks like ${kind}`, SECRET_HINTS.line, { file, line })
}

/** Reads a file that an agent will read as text, and reports one that is not Unicode. */
function readProse({ dir }: Skill, file: string, report: Report): string | undefined {
  const bytes = readBundledBytes(dir, file)
  if (!bytes) return undefined
  const decoded = decodeText(bytes)
  // Only the SKILL.md's own encoding can keep a host from loading the skill.
  const details = { file, severity: 'warning' } as const
  if (isBinary(decoded)) {
    report('not-utf-8', `The file ${NOT_TEXT}`, SAVE_AS_UTF8, details)
    return readForSearch(dir, file)
  }
  if (decoded.encoding === 'windows-1252') report('not-utf-8', `The file ${NOT_UNICODE}`, SAVE_AS_UTF8, details)
  return withUnixLineEnds(decoded.text)
}

function readOrReport(skill: Skill, file: string, report: Report): string | undefined {
  try {
    return isMarkdown(file) || /\.txt$/i.test(file) ? readProse(skill, file, report) : readForSearch(skill.dir, file)
  } catch (error) {
    report('file-unreadable', messageOf(error), 'Check its permissions.', { file })
    return undefined
  }
}

/** Reports the SKILL.md files within the skill, and gives the folders of those that are skills of their own. */
function checkNested(skill: Skill, report: Report, forUpload: boolean): string[] {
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
export const checkBundle: Check = async (skill, report, target) => {
  const checkLinks = createLinkCheck(skill, report)
  await checkLinks(skill.body)
  checkSecrets(skill.text, undefined, report)
  if (skill.files.length === 0) return
  const otherSkills = checkNested(skill, report, target === 'claude-upload')
  const isOwn = (file: string) => !otherSkills.some((dir) => file.startsWith(dir))
  const needsMention = (file: string) => isOwn(file) && !FOUND_BY_NAME.some((pattern) => pattern.test(file))
  // Most skills give the path of each of their few files, which a plain search finds soonest.
  const isListed = (file: string) => skill.files.length <= FEW_FILES && file.includes('/') && skill.text.includes(file)
  const mentions = createMentions(skill.files.filter((file) => !isListed(file) && needsMention(file)))
  mentions.read(skill.text)
  // Markdown first: it tends to mention the rest, which then need not be searched for mentions.
  for (const file of skill.files.toSorted((a, b) => Number(isMarkdown(b)) - Number(isMarkdown(a)))) {
    if (KEY_STORE.test(file)) report('secret', 'This looks like a store of private keys', SECRET_HINTS.file, { file })
    const text = readOrReport(skill, file, report)
    if (text === undefined) continue
    mentions.read(text, file)
    checkSecrets(text, file, report)
    if (isMarkdown(file) && isOwn(file)) await checkLinks(text, file)
  }
  const unmentioned = mentions.unmentioned()
  const around = unmentioned.length > 0 ? readPluginAround(skill.dir) : ''
  const hint = 'Link to it from SKILL.md, or remove it.'
  for (const file of unmentioned.filter((path) => !around.includes(asBytes(basename(path)))))
    report('unmentioned-file', 'Nothing mentions this file, so an agent will not find it', hint, { file })
}
