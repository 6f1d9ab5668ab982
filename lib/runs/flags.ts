// The flags of the commands that spend model calls.

import { splitPassword } from './queue/address.ts'

export const out = {
  type: 'text',
  value: 'DIR',
  help: 'Keep runs and reports here (default: ~/.claude/skill-tests/SKILL)',
} as const

export const repository = {
  type: 'text',
  value: 'REPO',
  help: 'The repository (default: the current one, or an empty one)',
} as const

export const queue = {
  type: 'text',
  value: 'URL',
  help: 'Hand the runs to the workers at this Redis, such as redis://host:6379',
  splitSecret: splitPassword,
} as const

export const spending = {
  yes: { type: 'switch', help: 'Run it; without this, only the plan is shown' },
  concurrency: {
    type: 'number',
    value: 'N',
    whole: true,
    max: 64,
    help: 'Keep this many runs going',
  },
  maxCost: { type: 'number', value: 'USD', help: 'Start no run once this command has spent this much' },
  maxTokens: { type: 'number', value: 'N', whole: true, help: 'Start no run once it has used this many tokens' },
} as const
