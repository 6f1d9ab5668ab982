// Gives the same awkward skills to each real CLI. The witness is the request that the scripted model received.

import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { CLIS } from './hosts/clis.ts'
import { compare } from './hosts/compare.ts'
import {
  layOutAwkward,
  layOutCrowd,
  layOutEverywhere,
  layOutManyFolders,
  layOutRivals,
  layOutSwitchedOff,
  layOutTopFile,
} from './hosts/layouts.ts'

/** Room for every skill, so that the text of each is compared. */
const ROOMY = { SLASH_COMMAND_TOOL_CHAR_BUDGET: '100000', SKILL_CHAR_BUDGET: '100000' }

/** skill-testing is only for the user to start, so some hosts do not list it. */
const SHIPPED = readdirSync(join(PROJECT, 'skills')).filter((name) => name !== 'skill-testing')

/** Runs `init`, and gives the files of the skills that it installed. */
async function install(box, agent, ...flags) {
  const { json } = await box.json(['init', '--agent', agent, ...flags])
  return json.written.filter((path) => path.endsWith('/SKILL.md'))
}

function assertAgreement({ disagreements, seen, catalog }) {
  assert.ok(!catalog.skills.some(({ path }) => path.includes('/.system/')), "Codex's own skills are not the user's")
  assert.deepEqual(disagreements, [])
  const names = seen.map(({ name }) => name)
  assert.deepEqual(
    SHIPPED.filter((name) => names.includes(name)),
    SHIPPED,
    'the skills that init installed reach the model',
  )
}

for (const [agent, { folders }] of Object.entries(CLIS)) {
  const [folder] = folders

  test(`${agent}: each awkward skill reaches the model as catalog and validate say`, async (t) => {
    const box = await sandbox(t, { agents: [agent] })
    // Gemini CLI would not see the project's root from below. The next test shows that.
    const cwd = agent === 'gemini' ? box.repo : join(box.repo, 'sub')
    const files = [
      ...(await install(box, agent)),
      ...layOutAwkward(box, join(box.repo, folder)),
      ...layOutEverywhere(box),
      ...layOutRivals(box, folders),
      ...layOutSwitchedOff(box, join(box.repo, folder), cwd),
    ]
    const result = await compare(box, agent, files, { cwd, env: { ...ROOMY, PWD: cwd } })
    t.diagnostic(`${files.length} files, ${result.seen.length} entries in the model's catalog`)
    assertAgreement(result)
  })

  // OpenCode has no budget, and takes as long to start as the four others together.
  if (agent === 'opencode') continue

  test(`${agent}: a crowd of skills is cut as catalog says, and init --global reaches the model`, async (t) => {
    const box = await sandbox(t, { agents: [agent] })
    const files = [
      ...(await install(box, agent, '--global')),
      ...layOutCrowd(box, folder),
      ...(agent === 'codex' ? layOutManyFolders(join(box.repo, '.codex/skills')) : []),
      ...layOutTopFile(join(box.repo, folder)),
    ]
    const result = await compare(box, agent, files, { cwd: join(box.repo, 'sub') })
    const { needed, budget } = result.catalog.size
    assert.ok(budget === null || needed > budget, 'the crowd is too large for the budget')
    assertAgreement(result)
  })
}
