// What Codex tells its model of skills, and how a load shows: as a file put into the prompt, or as a read in the shell.

import { basename, dirname, join } from 'node:path'
import { readSkillSource, SKILL_FILE } from '../../../lib/skills/skill-file.ts'
import type { Listed } from '../common/skill-copies.ts'

export interface ListedSkill extends Listed {
  file: string
  description: string
}

export const NO_DESCRIPTION =
  'Codex shows its model only the name and path of a skill. To have it show the description, set omit_skill_descriptions = false under [features] in its config.toml.'

const FILE_MARK = ' (file: '

/** The list in a message to the model, if it is the one that holds it. Paths may start with an alias for a root. */
export function readListing(text: string): ListedSkill[] | undefined {
  const [head = '', list] = text.split('\n### Available skills\n')
  if (list === undefined || !head.startsWith('<skills_instructions>')) return undefined
  const roots = new Map([...head.matchAll(/^- `(\w+)` = `(.+)`$/gm)].map(([, alias, dir]) => [alias, dir]))
  const lines = (list.split('\n### ')[0] ?? '').split('\n').filter((line) => line.startsWith('- '))
  return lines.map((line) => {
    const [nameEnd, mark] = [line.indexOf(': '), line.lastIndexOf(FILE_MARK)]
    const path = line.slice(mark + FILE_MARK.length, -1)
    const [alias, ...rest] = path.split('/')
    const root = roots.get(alias)
    return {
      name: line.slice(2, nameEnd),
      description: line.slice(nameEnd + 1, mark).trim(),
      file: root ? join(root, ...rest) : path,
    }
  })
}

/** The skill whose whole file a message puts into the prompt, as `$NAME` makes Codex do. */
export function readInjection(text: string): Required<Listed> | undefined {
  const [, name, file] = /^<skill>\n<name>(.+)<\/name>\n<path>(.+)<\/path>\n/.exec(text) ?? []
  return name && file ? { name, file } : undefined
}

/** The first line of a skill's instructions. */
function openingOf(file: string): string | undefined {
  try {
    const [, , ...body] = readSkillSource(file).text.split(/^---\r?$/m)
    return /\S.*/.exec(body.join('---'))?.[0].trim() ?? '---'
  } catch {
    return undefined
  }
}

/**
 * The skills whose instructions a command brought back. `ls`, or a search for descriptions, brings none.
 * `asked` is the command line and the folder that it ran in.
 */
export function findSkillsRead(asked: string, output: string, skills: Listed[]): Listed[] {
  if (!asked.includes(SKILL_FILE)) return []
  const words = asked.split(/[\s/'";&|]/)
  const lines = output.split('\n').map((line) => line.trim())
  return skills.filter(({ file = '' }) => {
    const opening = words.includes(basename(dirname(file))) ? openingOf(file) : undefined
    // A line may have its number before it.
    return opening !== undefined && lines.some((line) => line.endsWith(opening))
  })
}
