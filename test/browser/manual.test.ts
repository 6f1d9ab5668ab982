import { test } from 'node:test'
import { stepsOf } from '../docs/pages.ts'
import { emptyFolder } from '../docs/projects.ts'
import { openTerminal } from '../docs/terminal.ts'
import { findBrowser } from '../support/browser.ts'
import { writeFiles } from '../support/sandbox.ts'
import { serve } from '../support/site.ts'

test('the commands in docs/guides/browser.md print what the page shows', async (t) => {
  const terminal = await openTerminal(t)
  writeFiles(terminal.home, { '.skillrc': JSON.stringify({ pages: { browser: findBrowser() } }) })
  const [form, ...commands] = stepsOf('docs/guides/browser.md')
  const { url } = await serve(t, () => form.content)
  const atOurServer = (step) => ({ ...step, command: step.command.replaceAll('http://localhost:3000', url) })

  await terminal.follow([form, ...commands.map(atOurServer)], emptyFolder(terminal))
})
