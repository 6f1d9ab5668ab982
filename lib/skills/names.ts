import { basename, dirname } from 'node:path'
import { realPath } from '../core/files/paths.ts'
import { withUnixLineEnds } from '../core/text/text.ts'
import { readSkillSource } from './skill-file.ts'

/** Found without a YAML parser, which is slow to load and gives no name when another field is broken. */
export function nameDeclaredIn(source: string): string | undefined {
  const text = withUnixLineEnds(source)
  const frontmatter = /^\s*---[ \t]*\n(.*?)\n---/s.exec(text)?.[1] ?? ''
  const value = /^["']?name["']?[ \t]*:[ \t]*(?:[>|][+-]?)?(?:\n[ \t]+)?(.+)/m.exec(frontmatter)?.[1] ?? ''
  const withoutComment = value.replace(/\s#.*/, '').trim()
  return withoutComment.replace(/^(["'])(.*)\1$/, '$2') || undefined
}

export const declaredName = (file: string) => nameDeclaredIn(readSkillSource(file).text)

/** Every name that a host may know this skill by: the declared one first, then its folder's. */
export function namesOf(file: string): [string, ...string[]] {
  const declared = declaredName(file)
  // A draft such as notes/deploy.md is not named after its folder.
  const inOwnFolder = basename(file).toLowerCase() === 'skill.md'
  const folders = inOwnFolder ? [file, realPath(file)].map((path) => basename(dirname(path))) : [basename(file, '.md')]
  return [...new Set([...(declared ? [declared] : []), ...folders])] as [string, ...string[]]
}

/** The CLI lists a plugin's skill as `plugin:name`. */
export const withoutPlugin = (listed: string) => listed.slice(listed.indexOf(':') + 1)

/** Whether a SKILL.md is one of the skill with these names, and not another skill's in a folder of the same name. */
export function isVersionOf(names: string[], file: string): boolean {
  try {
    return names.includes(namesOf(file)[0])
  } catch {
    // It is not there, or is no text.
    return false
  }
}
