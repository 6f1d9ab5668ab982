// Makes a skill's phases from its one long SKILL.md, which it leaves as it is.

import { join } from 'node:path'
import { UserError } from '../../core/errors.ts'
import { excerpt, withUnixLineEnds } from '../../core/text/text.ts'
import { readDocument } from '../../skills/read/frontmatter.ts'
import { findSkillFile, readSkillText } from '../../skills/skill-file.ts'
import { SKILL_FOLDER } from '../file/skill-folder.ts'
import { splitAtHeadings } from './sections.ts'

const MAX_SECTIONS = 200

/** What works in a SKILL.md and not in a step, with the remedy. */
const WHOLE_SKILL_ONLY: [RegExp, string][] = [
  [/\$ARGUMENTS\b/, "is filled in only in a SKILL.md. Pass it to the chain's start with --set"],
  [/(?<![\w$])\{baseDir\}/, `is filled in only in a SKILL.md. Write ${SKILL_FOLDER}`],
  [/\$\{CLAUDE_(?!SKILL_DIR)\w{1,40}\}/, "is filled in only in a SKILL.md. Pass it to the chain's start with --set"],
  [/(?<!\S)!`[^`\n]{1,200}`|^```!/m, 'is run only in a SKILL.md. Tell the agent to run it'],
  [/\]\(#[^\s)]{1,200}\)/, 'may lead to a heading that is now in another step'],
  [/^\[[^\]\n]{1,200}\]: /m, 'defines a link, which the other steps will not see'],
]

function slugOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,40}/gu) ?? []
  // A number at the start would be read as a part of the phase's own.
  const first = words.findIndex((word) => !/^\d+$/.test(word))
  return first < 0 ? 'step' : [...words.slice(first).join('-')].slice(0, 40).join('').replace(/-$/, '')
}

/** The files to write under phases/, and a warning for each thing in them that only a SKILL.md can do. */
export function splitSkill(skillDir: string, level?: number) {
  const source = findSkillFile(skillDir)
  const { body, faults } = readDocument(withUnixLineEnds(readSkillText(source).text))
  const unclear = faults.find(({ rule }) => rule === 'frontmatter-missing' && body.trimStart().startsWith('---'))
  if (unclear)
    throw new UserError('chain.no-phases', `${source}: ${unclear.message}`, {
      hint: unclear.hint ?? 'Fix the frontmatter.',
    })
  const sections = splitAtHeadings(body, level)
  if (sections.length < 2) {
    throw new UserError('chain.no-phases', `${source} has fewer than two sections with text in them`, {
      hint: `Give each step a heading such as "## Plan"${level ? ', or give a higher --level' : ''}.`,
    })
  }
  if (sections.length > MAX_SECTIONS) {
    const message = `${source} would make ${sections.length} steps, and the limit is ${MAX_SECTIONS}`
    throw new UserError('chain.no-phases', message, { hint: 'Give a lower --level, or use fewer headings.' })
  }
  const digits = Math.max(2, String(sections.length).length)
  const phases = sections.map(({ title, text }, at) => {
    const name = excerpt(title, 80) || 'Introduction'
    return { file: `${String(at + 1).padStart(digits, '0')}-${slugOf(name)}.md`, title: name, text }
  })
  const warnings = phases.flatMap(({ file, text }) =>
    WHOLE_SKILL_ONLY.flatMap(([pattern, problem]) => {
      const found = pattern.exec(text)?.[0]
      return found ? `${join('phases', file)}: ${excerpt(found, 60)} ${problem}.` : []
    }),
  )
  return { phases, warnings }
}
