#!/usr/bin/env node
import { defineScript } from '../lib/cli/main.ts'
import { command } from '../lib/core/command.ts'
import { ROOT_FLAG as root } from '../lib/core/flags.ts'
import { pageCommands, url } from '../lib/pages/commands.ts'

export const script = defineScript(import.meta.url, {
  name: 'skillgendev',
  summary: "Turn a web app's forms into skills that fill them.",
  commands: {
    ...pageCommands,
    doctor: command({
      summary: 'Check the config, the browser, the dev server and the Claude Code CLI',
      example: '--fix',
      flags: { fix: { type: 'switch', help: 'Fetch Chromium if there is none (about 150 MB)' }, url, root },
      survivesBadConfig: true,
      async run(input, ctx) {
        const own = await (await import('../lib/pages/commands/doctor.ts')).checkBrowser(input, ctx)
        return (await import('../lib/doctor/doctor.ts')).runDoctor(ctx, own)
      },
    }),
  },
})
