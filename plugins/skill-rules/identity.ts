import { basename } from 'node:path'
import { realPath } from '../../lib/core/files/paths.ts'
import { excerpt } from '../../lib/core/text/text.ts'
import type { Check } from '../../lib/skills/check/rules.ts'
import { characterCount, MAX_DESCRIPTION_CHARACTERS, nameFault, nameHint } from '../../lib/skills/spec.ts'
import { countWords } from '../../lib/skills/tokens.ts'

const MAX_CATALOG_WORDS = 100

const checkName: Check = (skill, report) => {
  const { name } = skill.fields
  const folder = basename(skill.dir)
  const at = { line: skill.lineOf('name') }
  if (name === undefined) return report('name-missing', 'The skill has no name', `Add "name: ${folder}".`, at)
  const fault = nameFault(name)
  if (fault) report('name-format', `The name "${excerpt(name, 80)}" ${fault}`, nameHint(name), at)
  const matches = (other: string) => other === name || other.normalize('NFKC') === name.normalize('NFKC')
  if (matches(folder) || matches(basename(realPath(skill.dir)))) return
  const message = `The name "${excerpt(name, 80)}" is not that of its folder, "${folder}"`
  report('name-folder', message, 'Change the name, or rename the folder.', at)
}

const checkDescription: Check = (skill, report) => {
  const { description, whenToUse = '' } = skill.fields
  const at = { line: skill.lineOf('description') }
  if (description === undefined) {
    const fault =
      'description' in skill.frontmatter ? 'The description is empty, or is not text' : 'The skill has no description'
    const hint = 'Say what the skill does and when to use it: an agent chooses by that alone.'
    return report('description-missing', fault, hint, at)
  }
  const length = characterCount(description)
  if (length > MAX_DESCRIPTION_CHARACTERS) {
    const message = `The description has ${length} characters; the most is ${MAX_DESCRIPTION_CHARACTERS}`
    report('description-length', message, 'Move the detail into the body.', at)
  }
  const text = `${description} ${whenToUse}`
  const words = text.length > 2 * MAX_CATALOG_WORDS ? countWords(text) : 0
  if (words > MAX_CATALOG_WORDS) {
    const hint = `Keep it to about ${MAX_CATALOG_WORDS}: every conversation pays for it, and hosts cut long ones.`
    report('catalog-length', `The catalog text has about ${words} words`, hint, at)
  }
}

/** The name and the description, by the open spec. */
export const IDENTITY_CHECKS = [checkName, checkDescription]
