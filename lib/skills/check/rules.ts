import type { Finding, Skill, Target } from '../../../hooks/skill.ts'

export interface Rule {
  /** It is an error everywhere. Any other rule is a warning, except on a host that lists it in its `errors`. */
  error?: true
  /** Where it is an error, the host does not load the skill as it was meant. */
  breaks?: true
}

const FATAL: Rule = { error: true, breaks: true }
const FATAL_ON_SOME_HOSTS: Rule = { breaks: true }
const ERROR: Rule = { error: true }
const WARNING: Rule = {}

/** Every built-in rule. docs/reference/rules.md says what each one finds. */
export const RULES = {
  unreadable: FATAL,
  'too-large': FATAL,
  'frontmatter-missing': FATAL,
  'yaml-invalid': FATAL,
  'duplicate-key': FATAL,
  'not-text': FATAL,
  'name-missing': ERROR,
  'name-format': ERROR,
  'name-folder': ERROR,
  'description-missing': ERROR,
  'description-length': ERROR,
  misplaced: ERROR,

  bom: FATAL_ON_SOME_HOSTS,
  'utf-16': FATAL_ON_SOME_HOSTS,
  'not-utf-8': FATAL_ON_SOME_HOSTS,
  'leading-blank': FATAL_ON_SOME_HOSTS,
  delimiter: WARNING,
  'file-name': FATAL_ON_SOME_HOSTS,
  'yaml-comment': WARNING,
  'command-in-example': WARNING,
  'too-deep': WARNING,

  'unknown-key': WARNING,
  'field-type': WARNING,
  'field-conflict': WARNING,

  'body-length': WARNING,
  'catalog-length': WARNING,
  'dead-link': WARNING,
  'dead-path': WARNING,
  'unportable-link': WARNING,
  'duplicate-name': WARNING,
  'unmentioned-file': WARNING,
  'dollar-digit': WARNING,
  todo: WARNING,
  secret: WARNING,
  'nested-skill': WARNING,
  'link-loop': WARNING,
  'link-broken': WARNING,
  'link-outside': WARNING,
  'file-unreadable': WARNING,
  'too-many-files': WARNING,

  'host-drop': ERROR,
  'host-misread': WARNING,
  'host-key': WARNING,
  'host-value': ERROR,
  'host-syntax': WARNING,
  'host-limit': ERROR,
  'host-link': ERROR,
} satisfies Record<string, Rule>

export type RuleId = keyof typeof RULES

/** Reports a finding at its rule's severity for the target, unless `details` sets one. */
export type Report = (rule: RuleId, message: string, hint: string, details?: Partial<Finding>) => void

export type Check = (skill: Skill, report: Report, target: Target | undefined) => void | Promise<void>
