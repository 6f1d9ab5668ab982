import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { launch, PROJECT, sandbox } from './support/sandbox.ts'

const DEMO = [process.execPath, '--import', 'tsx', join(PROJECT, 'examples/demo/main.ts')]
const leftovers = (box) => readdirSync(box.env.TMPDIR).filter((name) => name.startsWith('skillwright'))

test('the demo says that its model is scripted, shows the skill at work, and leaves only its reports', async (t) => {
  const box = await sandbox(t)
  const { code, stdout, stderr } = await launch(DEMO, { cwd: PROJECT, env: box.env }).done

  assert.deepEqual([code, stderr], [0, ''])
  assert.match(
    stdout,
    /THE MODEL IS SCRIPTED.*linter bump.*## Breaking.*Step 2 of the skill.*added +RELEASE\.md.*opencode.*3 skills: 0 errors.*The skill helps.*Ready.*report\.html.*2 skills: 1 passed.*its check exited.*Tag the commit as v1\.2.*Completed after 3 nodes.*Budget in euros \| number.*No scopes/s,
  )
  assert.equal(box.model.requests.length, 0, "the caller's own account is not used")
  assert.deepEqual(leftovers(box), [])
})

test("the live demo uses the caller's sign-in, and says so when there is none", async (t) => {
  const box = await sandbox(t)
  const env = { ...box.env, ANTHROPIC_API_KEY: '' }
  const { code, stderr } = await launch([...DEMO, '--live'], { cwd: PROJECT, env }).done

  assert.equal(code, 1)
  assert.match(stderr, /not signed in/)
  assert.deepEqual(leftovers(box), [])
})
