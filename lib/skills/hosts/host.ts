// What describes a host, and the helpers that the hosts' files share.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { Skill, SkillFields } from '../../../hooks/skill.ts'
import { ancestors } from '../../core/files/paths.ts'
import { environment, homeDir } from '../../core/surroundings.ts'
import type { Check, RuleId } from '../check/rules.ts'
import type { CatalogSkill, Source } from '../output-schema.ts'
import { entriesOf } from '../read/entries.ts'
import type { LoadedSkill } from '../read/load.ts'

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
  /** Where `init` puts skills for it: within a project, and for the user. */
  installsIn?: { project: string; global(): string }
}

export type Where = Pick<HookContext, 'root' | 'config'> & { cwd: string }

/** A folder of skills, and how the search of it differs from the host's usual one. */
export type Root = [source: Source, dir: string, differences?: Partial<Search>]

/** Where a host looks within a folder of skills. */
export interface Search {
  /** How many folders down. */
  depth: number
  /** Every Markdown file there is a skill, as in .claude/commands. */
  holdsCommands?: boolean
  /** A SKILL.md that lies directly in the folder of skills is none. */
  skipsTopFile?: boolean
  skipsHidden?: boolean
  entersNodeModules?: boolean
  /** What it does with a SKILL.md below another. By default it takes those that are skills in their own right. */
  nested?: 'all' | 'none'
  /** Which symbolic links it does not follow. */
  skipsLinks?: 'to-folders' | 'to-files' | 'leading-out'
  maxPerRoot?: number
  /** It stops after this many folders. It takes them level by level, and by name. */
  maxFolders?: number
  /** It keeps a folder of this name, in any case, for another use. */
  reservedName?: string
  /** The folder in which it keeps the skills that come with it. */
  ownFolder?: string
}

/** A skill's file, as a host meets it. */
export interface SavedSkill {
  /** Decoded as UTF-8, whatever it was saved in, with its byte order mark and its line ends. */
  text: string
  /** The name that its place gives it: its folder's or, for a command, its file's. */
  placeName: string
  isCommand: boolean
  /** What its author meant. */
  skill: LoadedSkill
}

/** What a host makes of a skill's file. */
export interface Reading {
  name: string
  description: string
  /** What the catalog shows beside the name, if that is not the description. */
  text?: string
  /** The frontmatter, as far as the host understood it. */
  data: Record<string, unknown>
  /** Why it ignores the whole frontmatter, and loads the skill all the same. */
  ignored?: string
}

/** One skill's entry in the model's catalog. */
export interface Line {
  name: string
  text: string
  listed: CatalogSkill['listed']
  source: Source
  /** The precedence of its folder of skills: a higher number wins. */
  rank: number
  /** The path of its file within that folder. */
  file: string
  isCommand: boolean
}

/** How much a host tells the model of its skills. */
export interface Room {
  unit: 'characters' | 'bytes'
  /** The most for one skill's text, and what it puts in the place of the rest. */
  textLimit?: number
  ellipsis?: string
  /** The most for the whole catalog, and how much of that the host's own skills and wording take. */
  budget?: number
  reserved?: number
  maxSkills?: number
  /** The model is given no descriptions. */
  namesOnly?: boolean
  /** What a line takes of the budget. Default: the size of `- name: text`. */
  sizeOf?(line: Line): number
  /** The order in which lines get room. Default: by name. */
  compare?(a: Line, b: Line): number
  /** Shortens a catalog that is over budget. */
  shrink?(lines: Line[], room: number, sizeOf: (line: Line) => number): void
}

/** What the user's settings say of a skill. */
export type Override = 'off' | 'name-only'

/** How a host finds skills and what it tells the model of them. */
export interface Catalog {
  /** Lowest precedence first. */
  roots(where: Where): Root[]
  search: Search
  maxFileBytes?: number
  /** It calls `refuse` for a file that the host does not load. */
  read(file: SavedSkill): Reading
  /**
   * Which of the skills that share a name the model is offered. By default it is the one of highest precedence.
   * With `first-offered`, a skill that is hidden from the model takes no other's place.
   */
  namesakes?: 'first-offered' | 'all' | 'random'
  /** Within one folder of skills, the namesake for whose path this is least wins. By default the last one does. */
  sortKey?(path: string): string
  /** What keeps a skill out of the model's catalog there. */
  hides: ('requirements' | 'os' | 'status' | 'paths' | 'opted-out')[]
  /** `always` does not lift a skill's `os`. */
  alwaysChecksOs?: boolean
  /** Whether the skill asks not to be offered to the model. Default: by `disable-model-invocation`. */
  isOptedOut?(skill: Skill): boolean
  overrideOf?(skill: { name: string; path: string }, where: Where): Override | undefined
  room(where: Where): Room
}

export const inHome = (...parts: string[]) => join(homeDir(), ...parts)

/** A host's own folder, which a variable may move from its usual place at home. */
export const settingsDir = (variable: string, usual: string) => environment()[variable] || inHome(usual)

/** The folder of skills that most hosts read, in a project and at home. */
export const SHARED_FOLDER = '.agents/skills'

export const SHARED_INSTALL = { project: SHARED_FOLDER, global: () => inHome(SHARED_FOLDER) }

export const extraRoots = ({ config }: Where, differences?: Partial<Search>) =>
  config.skills.extraDirs.map((dir): Root => ['extra', dir, differences])

const isRepository = (dir: string) => existsSync(join(dir, '.git'))

/**
 * `folder` in the repository's root and in each folder from there down to the working directory. Outside a
 * repository, that is every folder above, except for home, whose skills are the user's.
 */
export function projectRoots({ cwd }: Where, folder: string, differences?: Partial<Search>): Root[] {
  const upward = ancestors(cwd)
  return upward
    .slice(0, upward.findIndex(isRepository) + 1 || undefined)
    .filter((dir) => dir === cwd || dir !== homeDir())
    .map((dir): Root => ['project', join(dir, folder), differences])
    .reverse()
}

/** The same for a host that, outside a repository, looks only in the working directory. */
export const repositoryRoots = (where: Where, folder: string) =>
  projectRoots(where, folder).slice(ancestors(where.cwd).some(isRepository) ? 0 : -1)

export const descriptionAndUse = ({ description, whenToUse }: Pick<SkillFields, 'description' | 'whenToUse'>) =>
  [description, whenToUse].filter(Boolean).join(' - ')

/** The frontmatter as it was written, for a host that does not read it as YAML does. */
export function writtenFrontmatter({ text, bodyLine }: Skill) {
  const lines = text.split('\n', bodyLine - 1)
  return { lines, entries: entriesOf(lines, 0, lines.length - 1) }
}
