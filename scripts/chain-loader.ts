#!/usr/bin/env node
import { chainCommands } from '../lib/chains/commands.ts'
import { defineScript } from '../lib/cli/main.ts'

export const script = defineScript(import.meta.url, {
  name: 'chain-loader',
  summary: `Hand a long skill to an agent one step at a time. For JSON in and out: chain-loader '{"cmd":"list"}'`,
  readCall: async (json) => (await import('../lib/chains/call.ts')).readCall(json),
  commands: chainCommands,
})
