import type { Target } from '../../../hooks/skill.ts'

interface Rule {
  /** `true`: an error everywhere. A list: an error for these targets. Otherwise a warning. */
  error?: true | Target[]
  /** Where it is an error, the host does not load the skill as it was meant. */
  breaks?: true
}

const HOSTS: Target[] = ['spec', 'claude-code', 'claude-upload', 'hope', 'codex', 'openclaw']
const FATAL: Rule = { error: true, breaks: true }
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

  bom: { error: ['spec', 'claude-upload', 'hope'], breaks: true },
  'utf-16': { error: HOSTS, breaks: true },
  'not-utf-8': { error: ['spec', 'claude-upload', 'hope', 'codex'], breaks: true },
  'leading-blank': { error: HOSTS, breaks: true },
  delimiter: { error: ['claude-upload'] },
  'file-name': { error: HOSTS.filter((host) => host !== 'spec'), breaks: true },
  'yaml-comment': { error: HOSTS.filter((host) => host !== 'hope') },
  'command-in-example': { error: ['claude-code'] },
  'too-deep': { error: ['claude-code'] },

  'unknown-key': { error: ['spec', 'claude-upload'] },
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
  'nested-skill': { error: ['claude-upload'] },
  'link-loop': WARNING,
  'link-broken': WARNING,
  'link-outside': WARNING,
  'file-unreadable': WARNING,
  'too-many-files': WARNING,

  'host-key': { error: ['spec', 'claude-upload'] },
  'host-value': ERROR,
  'host-syntax': WARNING,
  'host-limit': ERROR,
  'host-link': ERROR,
} satisfies Record<string, Rule>

export type RuleId = keyof typeof RULES

const ruleOf = (id: string): Rule => (RULES as Record<string, Rule>)[id] ?? WARNING

export function severityOf(id: string, target: Target | undefined): 'error' | 'warning' {
  const { error } = ruleOf(id)
  return error === true || (target !== undefined && error?.includes(target)) ? 'error' : 'warning'
}

export const breaksLoading = (id: string, target: Target | undefined) =>
  ruleOf(id).breaks === true && severityOf(id, target) === 'error'
