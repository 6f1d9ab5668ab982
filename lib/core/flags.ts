import {
  LOAD_MODES,
  MAX_RUNS_AN_ARM,
  MAX_TIMEOUT_SECONDS,
  PERMISSION_MODES,
  WORKSPACES,
} from '../../hooks/config-schema.ts'
import { TARGETS } from '../../hooks/skill.ts'
import type { Flag } from './command.ts'

/** Every command takes these. */
export const GLOBAL_FLAGS = {
  json: { type: 'switch', help: 'Print one JSON object' },
  config: { type: 'text', value: 'FILE', help: 'Use this config file' },
  noConfig: { type: 'switch', help: 'Look for no config, and run none: for a repository that you do not trust' },
  verbose: { type: 'switch', help: 'Show details and stack traces on stderr' },
  help: { type: 'switch', help: 'Show this help' },
} as const satisfies Record<string, Flag>

/** Every command that runs an agent takes these. */
export const AGENT_FLAGS = {
  permissionMode: {
    type: 'text',
    value: 'MODE',
    choices: PERMISSION_MODES,
    help: 'Run in this mode, and do not skip permissions',
  },
  allowedTools: { type: 'list', value: 'TOOLS', help: 'Grant these tools, and do not skip permissions' },
  timeout: {
    type: 'number',
    value: 'SECONDS',
    max: MAX_TIMEOUT_SECONDS,
    help: 'End the agent, and all that it started, after this long',
  },
} as const satisfies Record<string, Flag>

/** It has no `choices`, since a plugin can add an agent. */
export const AGENT_CHOICE_FLAG = {
  type: 'text',
  value: 'AGENT',
  help: "claude (the default), codex, gemini, opencode, copilot, or a plugin's",
} as const satisfies Flag

/** Every command that makes a workspace for an agent takes these. */
export const CONDITION_FLAGS = {
  agent: AGENT_CHOICE_FLAG,
  sandbox: { type: 'switch', help: 'Confine the agent, set-up scripts and checks to the workspace' },
  workspace: {
    type: 'text',
    value: 'KIND',
    choices: WORKSPACES,
    help: 'A private repository for each run, or a worktree of yours',
  },
  cleanRoom: { type: 'switch', help: 'Run without your own instructions, hooks, skills and MCP servers' },
  maxTurns: { type: 'number', value: 'N', whole: true, help: 'End a run that calls the model more often than this' },
  maxRunCost: { type: 'number', value: 'USD', help: 'End a run that has cost this much' },
  detach: { type: 'switch', help: 'Work in the background, and return at once with a command that waits' },
} as const satisfies Record<string, Flag>

export const LOAD_FLAG = { type: 'text', value: 'MODE', choices: LOAD_MODES } as const

export const TARGET_FLAG = {
  type: 'text',
  value: 'HOST',
  choices: TARGETS,
  help: "Add this host's rules",
} as const satisfies Flag

/** How many runs an arm has in each scenario. */
export const RUNS_FLAG = { type: 'number', value: 'N', whole: true, max: MAX_RUNS_AN_ARM } as const

/** Both `validate` commands take these. */
export const FINDINGS_FLAGS = {
  strict: { type: 'switch', help: 'Exit 1 on a warning too' },
  format: { type: 'text', value: 'FORMAT', choices: ['text', 'github'], help: 'github prints annotations' },
} as const satisfies Record<string, Flag>

export const ROOT_FLAG = {
  type: 'text',
  value: 'DIR',
  help: "The app's folder (default: the project around you)",
} as const satisfies Flag

export const SKILL_ARGUMENT = { required: true, help: "A skill's name, alias or path" } as const
