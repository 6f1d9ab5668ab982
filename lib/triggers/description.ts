import { UserError } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { writeAtomic } from '../core/files/write.ts'
import { applyEdits, encode } from '../skills/check/fix.ts'
import { type LoadedSkill, skillFromText } from '../skills/read/load.ts'

/** A SKILL.md's text with another description. Every other line stays as it is. */
export function withDescription(skill: LoadedSkill, description: string, text = skill.text): string {
  const entry = skill.document.entries.findLast(({ key }) => key === 'description')
  // A host may end the frontmatter at any three hyphens.
  const line = `${entry?.head} ${JSON.stringify(description).replaceAll('---', '--\\u002d')}`
  const edited = entry ? applyEdits(text, [{ start: entry.start, end: entry.end, lines: [line] }]) : text
  if (skillFromText(skill.path, edited).fields.description === description) return edited
  throw new UserError('skill.broken', `The description of ${skill.path} could not be replaced`, {
    hint: 'Put `description:` on a line of its own in the frontmatter.',
  })
}

export function writeDescription(skill: LoadedSkill, description: string): void {
  const { source, path } = skill
  if (!source?.encoding.startsWith('utf-'))
    throw new UserError('skill.broken', `${path} is not valid UTF-8, so writing it could garble it`, {
      hint: 'Save it as UTF-8.',
    })
  writeAtomic(realPath(path), encode(withDescription(skill, description, source.text), source))
}
