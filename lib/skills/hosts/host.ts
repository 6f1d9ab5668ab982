// What describes a host, and the helpers that the hosts' files share.

import { join } from 'node:path'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { Skill, SkillFields } from '../../../hooks/skill.ts'
import { ancestors, isInside } from '../../core/files/paths.ts'
import { homeDir } from '../../core/surroundings.ts'
import type { Check, RuleId } from '../check/rules.ts'
import type { Source } from '../output-schema.ts'
import { entriesOf } from '../read/entries.ts'

/** A program that loads skills, or a set of rules for them. */
export interface Host {
  title: string
  /** The frontmatter keys that it reads, in each spelling that it takes. */
  keys: string[]
  /** It refuses a skill with any other key, where most hosts ignore the key. */
  refusesKeys?: boolean
  /** What to do about a key that it does not read, if there is more to say than to do without it. */
  hintForKey?(key: string): string | undefined
  /** The entries of `metadata` in which it reads a skill's requirements. */
  metadataKeys?: string[]
  /** The rules that are errors here, and warnings elsewhere. */
  errors: RuleId[]
  /** Whatever else it refuses or misreads. */
  check?: Check
  /** Absent if it only checks skills. */
  catalog?: Catalog
}

type Where = Pick<HookContext, 'root' | 'config'> & { cwd: string }
type Root = [source: Source, dir: string]

/** How a host finds skills and what it tells the model of them. */
export interface Catalog {
  /** Lowest precedence first. */
  roots(where: Where): Root[]
  /** How many folders below a root it looks. */
  depth: number
  skipsLinks?: boolean
  maxPerRoot?: number
  maxFileBytes?: number
  /** A skill goes by its folder's name, whatever it declares. */
  namesByFolder?: boolean
  /** The fields without which it drops a skill. */
  needs: ('name' | 'description')[]
  /** It reads a value that only lacks its quotes. */
  forgivesUnquoted?: boolean
  /** A broken skill still takes the place of one with lower precedence. */
  brokenShadows?: boolean
  /** What keeps a skill out of the model's catalog there. */
  hides: ('requirements' | 'os' | 'status' | 'paths' | 'opted-out')[]
  /** Whether the skill asks not to be offered to the model. Default: by `disable-model-invocation`. */
  isOptedOut?(skill: Skill): boolean
  describe(fields: SkillFields): string
  unit: 'characters' | 'bytes'
  /** The most for one skill's text, for the whole catalog, and the most skills. */
  textLimit?: number
  budget?: number
  maxSkills?: number
  /** Over budget, every description goes at once. */
  dropsAllText?: boolean
}

export const inHome = (...parts: string[]) => join(homeDir(), ...parts)

export const extraRoots = ({ config }: Where) => config.skills.extraDirs.map((dir): Root => ['extra', dir])

/** `folder` in the project's root and in each folder from there down to the working directory. */
export const projectRoots = ({ root, cwd }: Where, folder: string) =>
  ancestors(cwd)
    .filter((dir) => isInside(root, dir))
    .map((dir): Root => ['project', join(dir, folder)])
    .reverse()

export const descriptionOnly = ({ description }: SkillFields) => description ?? ''

export const descriptionAndUse = ({ description, whenToUse }: SkillFields) =>
  [description, whenToUse].filter(Boolean).join(' - ')

/** The frontmatter as it was written, for a host that does not read it as YAML does. */
export function writtenFrontmatter({ text, bodyLine }: Skill) {
  const lines = text.split('\n', bodyLine - 1)
  return { lines, entries: entriesOf(lines, 0, lines.length - 1) }
}
