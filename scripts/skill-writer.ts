#!/usr/bin/env node
import { defineScript } from '../lib/cli/main.ts'
import { command } from '../lib/core/command.ts'
import { AGENT_CHOICE_FLAG } from '../lib/core/flags.ts'
import { evalCommands } from '../lib/evals/commands.ts'
import { scopeCommands } from '../lib/scopes/commands.ts'
import { skillCommands } from '../lib/skills/commands.ts'
import { suiteCommands } from '../lib/suites/commands.ts'
import { triggerCommands } from '../lib/triggers/commands.ts'
import { workerCommands } from '../lib/worker/commands.ts'

export const script = defineScript(import.meta.url, {
  name: 'skill-writer',
  summary: 'Write, check and package agent skills, test them with a fresh agent, and measure whether they help.',
  commands: {
    ...skillCommands,
    ...scopeCommands,
    ...evalCommands,
    ...suiteCommands,
    ...triggerCommands,
    ...workerCommands,
    doctor: command({
      summary: "Check git, the agent's CLI, sign-in and the config",
      example: '--agent codex',
      flags: { agent: AGENT_CHOICE_FLAG },
      survivesBadConfig: true,
      run: async ({ agent }, ctx) => (await import('../lib/doctor/doctor.ts')).checkAgents(agent, ctx),
    }),
  },
})
