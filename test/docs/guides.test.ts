import { test } from 'node:test'
import { stepsOf } from './pages.ts'
import { campaignsApp, emptyFolder, notesApp, notesAppWithStandIn } from './projects.ts'
import { playModel } from './scripted-model.ts'
import { openTerminal } from './terminal.ts'

const STARTS = {
  'docs/getting-started.md': () => '.',
  'docs/guides/authoring.md': emptyFolder,
  'docs/guides/testing-skills.md': notesApp,
  'docs/guides/evals.md': notesAppWithStandIn,
  'docs/guides/triggers.md': notesAppWithStandIn,
  'docs/guides/chains.md': emptyFolder,
  'docs/guides/pages.md': campaignsApp,
}

for (const [page, start] of Object.entries(STARTS)) {
  test(`the commands in ${page} print what the page shows`, async (t) => {
    const terminal = await openTerminal(t, playModel)
    await terminal.follow(stepsOf(page), await start(terminal))
  })
}
