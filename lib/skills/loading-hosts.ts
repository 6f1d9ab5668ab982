// The names that the commands' flags take. They are apart from the hosts' rules, which are loaded only when used.

import { TARGETS, type Target } from '../../hooks/skill.ts'

/** The other targets only check a skill. */
export const HOSTS_WITH_CATALOG = TARGETS.filter((name) => name !== 'spec' && name !== 'claude-upload')

/** The agents for which `init` installs skills, each with the host that it is. */
export const HOST_OF_AGENT = {
  claude: 'claude-code',
  codex: 'codex',
  gemini: 'gemini',
  opencode: 'opencode',
  copilot: 'copilot',
} as const satisfies Record<string, Target>

export type InitAgent = keyof typeof HOST_OF_AGENT
