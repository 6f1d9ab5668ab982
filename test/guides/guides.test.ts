// Follows the guides. Getting started and the plugin guide are in test/docs, which is a part of the main suite.
import { test } from 'node:test'
import { stepsOf } from '../docs/pages.ts'
import { campaignsApp, emptyFolder, notesApp, notesAppWithScenario, notesAppWithStandIn } from '../docs/projects.ts'
import { playModel } from '../docs/scripted-model.ts'
import { openTerminal } from '../docs/terminal.ts'
import { findBrowser } from '../support/browser.ts'
import { writeFiles } from '../support/sandbox.ts'
import { serve } from '../support/site.ts'

const STARTS = {
  'docs/guides/authoring.md': emptyFolder,
  'docs/guides/testing-skills.md': notesApp,
  'docs/guides/evals.md': notesAppWithStandIn,
  'docs/guides/triggers.md': notesAppWithStandIn,
  'docs/guides/ci.md': notesAppWithScenario,
  'docs/guides/chains.md': emptyFolder,
  'docs/guides/pages.md': campaignsApp,
}

for (const [page, start] of Object.entries(STARTS)) {
  test(`the commands in ${page} print what the page shows`, async (t) => {
    const terminal = await openTerminal(t, playModel)
    await terminal.follow(stepsOf(page), await start(terminal))
  })
}

test('the commands in docs/guides/browser.md print what the page shows', async (t) => {
  const terminal = await openTerminal(t)
  writeFiles(terminal.home, { '.skillrc': JSON.stringify({ pages: { browser: findBrowser() } }) })
  const [form, ...commands] = stepsOf('docs/guides/browser.md')
  const { url } = await serve(t, ({ method }) => (method === 'POST' ? 'Saved' : form.content))
  const atOurServer = (step) => JSON.parse(JSON.stringify(step).replaceAll('http://localhost:3000', url))

  await terminal.follow([form, ...commands.map(atOurServer)], emptyFolder(terminal))
})
