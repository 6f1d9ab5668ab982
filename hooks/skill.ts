import type { ChainValidation } from './chain.ts'

export const TARGETS = [
  'spec',
  'claude-code',
  'claude-upload',
  'hope',
  'codex',
  'openclaw',
  'gemini',
  'opencode',
  'copilot',
] as const

export type Target = (typeof TARGETS)[number]

/** What a rule reports. */
export interface Finding {
  /** The id by which the config switches it off or changes its severity. */
  rule: string
  message: string
  /** Default: `warning`. */
  severity?: 'error' | 'warning'
  /** Absolute, or relative to the skill's folder. Default: its SKILL.md. */
  file?: string
  line?: number
  column?: number
  hint?: string
}

export interface InstallStep {
  kind: string
  formula?: string
  package?: string
  module?: string
  url?: string
  label?: string
  bins?: string[]
  os?: string[]
}

/** The frontmatter of any dialect, under one spelling and one type for each field. A badly typed value is left out. */
export interface SkillFields {
  name?: string
  description?: string
  whenToUse?: string
  argumentHint?: string
  arguments?: string[]
  aliases?: string[]
  skillKey?: string
  status?: string
  paths?: string[]
  disableModelInvocation?: boolean
  userInvocable?: boolean
  allowedTools?: string[]
  disallowedTools?: string[]
  model?: string
  effort?: string
  context?: string
  agent?: string
  commandDispatch?: string
  commandTool?: string
  commandArgMode?: string
  commandArgOptions?: string[]
  commandPromptTemplate?: string
  always?: boolean
  primaryEnv?: string
  requires: { bins: string[]; anyBins: string[]; env: string[]; config: string[]; os: string[] }
  install: InstallStep[]
}

/** A skill as it was meant, however its file was saved. */
export interface Skill {
  /** The absolute path of its SKILL.md. */
  path: string
  dir: string
  /** The whole SKILL.md, with Unix line ends; empty if it cannot be read. */
  text: string
  /** How far reading got: the file could not be read, its frontmatter could not be understood, or all of it was. */
  readState: 'unreadable' | 'unparsed' | 'parsed'
  /** What reading found wrong with the SKILL.md and its folder. No rule has given them a severity yet. */
  readonly readFindings: Finding[]
  /** The keys and values as written; empty if there are none that can be read. */
  frontmatter: Record<string, unknown>
  fields: SkillFields
  /** With Unix line ends. */
  body: string
  /** The line of the file on which the body starts. */
  bodyLine: number
  /** The other files that a package of it would hold, relative to `dir`. */
  readonly files: string[]
  /** The symbolic links in its folder, relative to `dir`. */
  readonly symlinks: string[]
  /** The line of a frontmatter key, or 1. */
  lineOf(key: string): number
}

/** What `skillValidate` is given. */
export interface SkillValidation {
  skill: Skill
  target?: Target
  report(finding: Finding): void
  /** Puts one of the skill's chains through `chainValidate`. */
  validateChain(validation: ChainValidation): Promise<unknown>
}
