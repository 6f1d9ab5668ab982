// The frontmatter keys of every dialect. Which of them a host reads is in that host's own file.

export interface Key {
  /** The spelling that the schema uses. */
  key: string
  /** `prose` is free text, in which a colon, a # or brackets are meant as written. */
  kind: 'text' | 'prose' | 'flag' | 'list' | 'tools' | 'other'
  /** That spelling, and the others that some host takes. */
  spellings: string[]
  /** Nothing is lost where a host ignores it. */
  cosmetic?: boolean
}

const row = (key: string, kind: Key['kind'], ...others: string[]): Key => ({ key, kind, spellings: [key, ...others] })

const cosmetic = (key: Key): Key => ({ ...key, cosmetic: true })

const OTHER_HINT_KEYS = ['argument_hint', 'argumentHint', 'command-arg-placeholder', 'command_arg_placeholder']

export const KEYS: Key[] = [
  row('name', 'prose'),
  row('description', 'prose'),
  cosmetic(row('license', 'prose')),
  cosmetic(row('compatibility', 'prose')),
  row('metadata', 'other'),
  row('allowed-tools', 'tools', 'allowed_tools'),
  row('when_to_use', 'prose', 'whenToUse', 'when-to-use'),
  cosmetic(row('argument-hint', 'prose', ...OTHER_HINT_KEYS)),
  row('arguments', 'tools'),
  row('disable-model-invocation', 'flag', 'disable_model_invocation'),
  row('user-invocable', 'flag', 'user_invocable'),
  row('disallowed-tools', 'tools'),
  row('model', 'text'),
  row('effort', 'text'),
  row('context', 'text'),
  row('agent', 'text'),
  row('background', 'flag'),
  row('paths', 'list'),
  row('hooks', 'other'),
  row('shell', 'text'),
  row('requires', 'other'),
  row('platforms', 'list'),
  row('always', 'flag'),
  row('primaryEnv', 'text', 'primary_env'),
  row('aliases', 'list'),
  row('install', 'other'),
  row('command-dispatch', 'text', 'command_dispatch'),
  row('command-tool', 'text', 'command_tool'),
  row('command-arg-mode', 'text', 'command_arg_mode'),
  row('command-arg-options', 'list', 'command_arg_options'),
  row('command-prompt-template', 'prose', 'command_prompt_template'),
  row('status', 'text'),
  row('skillKey', 'text', 'skill_key'),
  cosmetic(row('authored-by', 'text', 'authored_by')),
  cosmetic(row('rationale', 'prose')),
  cosmetic(row('version', 'text')),
  cosmetic(row('author', 'text')),
  cosmetic(row('homepage', 'text')),
]

/** Every spelling that any host documents. */
export const KNOWN_KEYS = new Map(KEYS.flatMap((key) => key.spellings.map((name) => [name, key] as const)))

/** The keys of the open spec. */
export const SPEC_KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools']
