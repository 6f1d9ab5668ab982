import { join } from 'node:path'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { SkillFields, Target } from '../../../hooks/skill.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { ancestors, isInside } from '../../core/files/paths.ts'
import { environment, homeDir } from '../../core/surroundings.ts'
import type { Source } from '../output-schema.ts'

type Where = Pick<HookContext, 'root' | 'config'> & { cwd: string }
type Root = [source: Source, dir: string]

/** How a host finds skills and what it tells the model of them. */
export interface Host {
  title: string
  target?: Target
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
  hides: ('requirements' | 'os' | 'status' | 'paths' | 'opted-out' | 'openai-policy')[]
  describe(fields: SkillFields): string
  unit: 'characters' | 'bytes'
  /** The most for one skill's text, for the whole catalog, and the most skills. */
  textLimit?: number
  budget?: number
  maxSkills?: number
  /** Over budget, every description goes at once. */
  dropsAllText?: boolean
}

const home = (...parts: string[]) => join(homeDir(), ...parts)
const joined = ({ description, whenToUse }: SkillFields) => [description, whenToUse].filter(Boolean).join(' - ')
const described = ({ description }: SkillFields) => description ?? ''
const extras = ({ config }: Where) => config.skills.extraDirs.map((dir): Root => ['extra', dir])

/** `folder` in the project's root and in each folder from there down to the working directory. */
const downTheProject = ({ root, cwd }: Where, folder: string) =>
  ancestors(cwd)
    .filter((dir) => isInside(root, dir))
    .map((dir): Root => ['project', join(dir, folder)])
    .reverse()

export const OWN_HOST: Host = {
  title: 'skill-writer',
  roots: (where) => [
    ['bundled', shippedPath('skills')],
    ...extras(where),
    ['managed', where.config.skills.managedDir],
    ['project', where.config.skills.projectDir],
  ],
  depth: 3,
  needs: ['description'],
  brokenShadows: true,
  hides: ['requirements', 'status', 'opted-out'],
  describe: joined,
  unit: 'characters',
}

export const HOSTS = {
  'claude-code': {
    title: 'Claude Code',
    target: 'claude-code',
    roots: (where) => [
      ...downTheProject(where, '.claude/skills'),
      ['managed', join(environment().CLAUDE_CONFIG_DIR || home('.claude'), 'skills')],
    ],
    depth: 1,
    namesByFolder: true,
    forgivesUnquoted: true,
    needs: [],
    brokenShadows: true,
    hides: ['paths', 'opted-out'],
    describe: joined,
    unit: 'characters',
    textLimit: 1536,
    budget: 8000,
  },
  hope: {
    title: 'Hope Agent',
    target: 'hope',
    roots: (where) => [
      ['managed', home('.agents/skills')],
      ...extras(where),
      ['managed', home('.hope-agent/skills')],
      ...downTheProject(where, '.agents/skills'),
      ['project', join(where.root, '.hope-agent/skills')],
    ],
    depth: 2,
    skipsLinks: true,
    forgivesUnquoted: true,
    maxPerRoot: 300,
    maxFileBytes: 256 * 1024,
    needs: ['name'],
    hides: ['os', 'status', 'paths', 'opted-out'],
    describe: (fields) => fields.whenToUse ?? described(fields),
    unit: 'bytes',
    textLimit: 140,
    budget: 30_000,
    maxSkills: 150,
    dropsAllText: true,
  },
  codex: {
    title: 'Codex',
    target: 'codex',
    roots: (where) => [
      ['managed', '/etc/codex/skills'],
      ['managed', home('.agents/skills')],
      ...downTheProject(where, '.agents/skills'),
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: ['openai-policy'],
    describe: described,
    unit: 'characters',
    budget: 8000,
  },
  openclaw: {
    title: 'OpenClaw',
    target: 'openclaw',
    roots: (where) => [
      ...extras(where),
      ['managed', home('.openclaw/skills')],
      ['managed', home('.agents/skills')],
      ['project', join(where.root, '.agents/skills')],
      ['project', join(where.root, 'skills')],
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: ['requirements', 'opted-out'],
    describe: described,
    unit: 'characters',
  },
} satisfies Record<string, Host>

export type HostName = keyof typeof HOSTS
