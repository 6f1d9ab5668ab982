import type { Target } from '../../../hooks/skill.ts'

type Kind = 'text' | 'prose' | 'flag' | 'list' | 'tools' | 'other'

export interface Key {
  /** The spelling that the schema uses. */
  key: string
  /** `prose` is free text, in which a colon, a # or brackets are meant as written. */
  kind: Kind
  /** The hosts that read each spelling. */
  spellings: Record<string, readonly Target[]>
  /** Nothing is lost where a host ignores it. */
  cosmetic?: boolean
}

const ALL = ['spec', 'claude-code', 'claude-upload', 'hope', 'codex', 'openclaw'] as const
const SPEC = ['spec', 'claude-code', 'claude-upload'] as const
const CLAUDE = ['claude-code'] as const
const HOPE = ['hope'] as const
const CLAUDE_HOPE = ['claude-code', 'hope'] as const
const HOPE_CLAW = ['hope', 'openclaw'] as const
const INVOKERS = ['claude-code', 'hope', 'openclaw'] as const

const snakeCase = (key: string) => key.replace(/-|(?=[A-Z])/g, '_').toLowerCase()

/** Hope also takes each of its keys in snake_case. `others` are further spellings that only it reads. */
function row(key: string, kind: Kind, hosts: readonly Target[], ...others: string[]): Key {
  const variants = hosts.includes('hope') ? [key, ...others].flatMap((name) => [name, snakeCase(name)]) : []
  return { key, kind, spellings: { ...Object.fromEntries(variants.map((name) => [name, HOPE])), [key]: hosts } }
}

const cosmetic = (key: Key): Key => ({ ...key, cosmetic: true })

export const KEYS: Key[] = [
  row('name', 'prose', ALL),
  row('description', 'prose', ALL),
  cosmetic(row('license', 'prose', [...SPEC, 'hope'])),
  cosmetic(row('compatibility', 'prose', SPEC)),
  row('metadata', 'other', ALL),
  row('allowed-tools', 'tools', [...SPEC, 'hope']),
  row('when_to_use', 'prose', CLAUDE_HOPE, 'whenToUse', 'when-to-use'),
  cosmetic(row('argument-hint', 'prose', CLAUDE_HOPE, 'argumentHint', 'command-arg-placeholder')),
  row('arguments', 'tools', CLAUDE),
  row('disable-model-invocation', 'flag', INVOKERS),
  row('user-invocable', 'flag', INVOKERS),
  row('disallowed-tools', 'tools', CLAUDE),
  row('model', 'text', CLAUDE),
  row('effort', 'text', CLAUDE_HOPE),
  row('context', 'text', CLAUDE_HOPE),
  row('agent', 'text', CLAUDE_HOPE),
  row('background', 'flag', CLAUDE),
  row('paths', 'list', CLAUDE_HOPE),
  row('hooks', 'other', CLAUDE),
  row('shell', 'text', CLAUDE),
  row('requires', 'other', HOPE),
  row('platforms', 'list', HOPE),
  row('always', 'flag', HOPE),
  row('primaryEnv', 'text', HOPE),
  row('aliases', 'list', HOPE),
  row('install', 'other', HOPE),
  row('command-dispatch', 'text', HOPE_CLAW),
  row('command-tool', 'text', HOPE_CLAW),
  row('command-arg-mode', 'text', HOPE_CLAW),
  row('command-arg-options', 'list', HOPE),
  row('command-prompt-template', 'prose', HOPE),
  row('status', 'text', HOPE),
  row('skillKey', 'text', HOPE),
  cosmetic(row('authored-by', 'text', HOPE)),
  cosmetic(row('rationale', 'prose', HOPE)),
  cosmetic(row('version', 'text', HOPE)),
  cosmetic(row('author', 'text', HOPE)),
  cosmetic(row('homepage', 'text', ['openclaw'])),
]

/** Every spelling that any host documents. */
export const KNOWN_KEYS = new Map(KEYS.flatMap((key) => Object.keys(key.spellings).map((name) => [name, key] as const)))

export const isReadBy = (target: Target, spelling: string) =>
  KNOWN_KEYS.get(spelling)?.spellings[spelling]?.includes(target) === true
