import assert from 'node:assert/strict'
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, ECHO_AGENT, isAlive, sandbox, writeFiles } from '../support/sandbox.ts'

const FS = "import * as fs from 'node:fs'"

const copier = (box) => `{
  name: 'copier',
  apply(hooks) {
    hooks.worktreeCreate.tap('copier', ({ repo, path }) => { fs.cpSync(repo, path, { recursive: true }); return true })
    hooks.worktreeRemove.tapPromise('copier', ({ scope }) => { fs.appendFileSync('${box.dir}/removed', scope); return true })
  },
}`

test('a config intercepts worktree creation, the prompt, the invocation and next', async (t) => {
  const box = await sandbox(t, {
    ownProcess: true,
    script: [bash('cat ready.txt; echo $FROM_PLUGIN'), { status: 429 }],
  })
  box.configure(
    `{ plugins: [{ name: 'mine', apply(hooks) {
      hooks.worktreeCreate.tap('mine', ({ branch }, ctx) => { console.log('making', branch, 'for', ctx.command) })
      hooks.worktreeRemove.tap('mine', ({ branch }) => { console.log('removing', branch) })
      hooks.worktreeReady.tap('mine', async ({ path, purpose }) => fs.writeFileSync(path + '/ready.txt', 'ready for ' + purpose + ', '))
      hooks.promptBuild.tap('mine', (prompt) => ({ ...prompt, text: prompt.text + ' In French.' }))
      hooks.claudePrepare.tap('mine', (request) => ({ ...request, model: 'haiku', env: { ...request.env, FROM_PLUGIN: 'set' } }))
      hooks.nextEmit.tapPromise('mine', (next) => ({ ...next, ask: 'Encore ?' }))
    } }] }`,
    FS,
  )
  const { json, stderr } = await box.test('a')

  assert.match(stderr, /making skill-writer\/a for test/)
  assert.match(box.model.requests[1].text, /Go\. In French\..*ready for test, set/s)
  assert.match(box.model.requests[1].model, /haiku/)
  assert.equal(json.next.ask, 'Encore ?')
  assert.deepEqual(
    (await box.json(['history', '--scope', 'a'])).json.files_changed,
    [],
    "set-up is not the agent's work",
  )
  assert.match((await box.run(['clean', '--scope', 'a'], { cwd: '/' })).stderr, /removing skill-writer\/a/)
  box.assertNoWorktree('a')
})

test('plugins replace git and the CLI outright, and ask, history and clean find them from anywhere', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [${copier(box)}, ${ECHO_AGENT}] }`, FS)
  rmSync(join(box.repo, '.git'), { recursive: true })
  const noTools = { env: { PATH: '/nowhere' } }
  const elsewhere = { ...noTools, cwd: box.home }

  assert.equal((await box.test('a', ['One.'], noTools)).json.text, 'Echo: One.')
  assert.ok(existsSync(box.scope('a', 'worktree/README.md')))
  assert.equal((await box.json(['ask', '--scope', 'a', 'Two.'], elsewhere)).json.text, 'Echo: Two.')
  const { entries } = (await box.json(['history', '--scope', 'a'], elsewhere)).json
  assert.deepEqual(
    entries.map(({ text }) => text),
    ['One.', 'Echo: One.', 'Two.', 'Echo: Two.'],
  )
  assert.equal((await box.run(['clean', '--scope', 'a'], elsewhere)).code, 0)
  assert.equal(box.read(box.dir, 'removed'), 'a')
  assert.deepEqual(readdirSync(box.scopes), [])
  assert.equal(box.model.requests.length, 0)
})

test('clean asks the provider that made the worktree, not one that was added since', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [${ECHO_AGENT}] }`)
  await box.test('a')
  box.configure(`{ plugins: [${copier(box)}, ${ECHO_AGENT}] }`, FS)
  await box.test('b')
  await box.run(['clean', '--scope', 'a'])

  box.assertNoWorktree('a')
  assert.ok(!existsSync(join(box.dir, 'removed')))
  box.configure('{}')
  assert.match(
    (await box.json(['clean', '--scope', 'b'])).json.error.message,
    /made by plugin "copier", which is not loaded/,
  )
})

test('a plugin that fails in a run is named, and the worktree is removed', async (t) => {
  const box = await sandbox(t)
  box.configure(
    "{ plugins: [worktreeSetup({ run: 'echo no network; exit 7' })] }",
    "import { worktreeSetup } from 'skillwright/plugins'",
  )
  const { code, json } = await box.test('a')

  assert.equal(code, 2)
  assert.match(json.error.message, /Plugin "worktree-setup" failed on worktreeReady: .* code 7\nno network/)
  box.assertNoWorktree('a')
})

test('a plugin that never answers does not hang the command or leave a worktree', async (t) => {
  const box = await sandbox(t, { ownProcess: true })
  box.configure(
    "{ plugins: [{ name: 'stuck', apply: (hooks) => hooks.claudeInvoke.tap('stuck', () => new Promise(() => {})) }] }",
  )
  const [endless, limited] = await Promise.all([box.test('a'), box.test('b', ['--timeout', '0.1', 'Go.'])])

  assert.equal(endless.code, 2)
  assert.ok(!existsSync(box.scope('a', 'worktree')))
  assert.equal(limited.json.error.code, 'agent.timeout')
})

test('with a built-in disabled and nothing in its place, the error says so', async (t) => {
  const box = await sandbox(t)
  for (const [name, hook] of [
    ['git-worktree', 'worktreeCreate'],
    ['claude-cli', 'claudeInvoke'],
  ]) {
    box.configure(`{ disable: ['${name}'] }`)
    assert.equal((await box.test('a')).json.error.message, `No plugin answered ${hook}`)
    box.assertNoWorktree('a')
  }
})

test('the opt-in plugins work together from a YAML config', async (t) => {
  const box = await sandbox(t, {
    script: [bash('cat .env installed.txt'), { status: 429 }],
    files: { '.gitignore': '.env\n' },
  })
  box.write({ '.env': 'SECRET=1\n' })
  box.commit({
    '.skillrc.yaml': `plugins:
  - [skillwright/plugins#worktreeSetup, { copy: [.env], run: "echo INSTALLED > installed.txt" }]
  - [skillwright/plugins#promptPreamble, Be brief.]
  - [skillwright/plugins#modelByPurpose, { test: haiku }]
  - [skillwright/plugins#commandPrefix, npx]
  - skillwright/plugins#runLog
`,
  })
  const { json } = await box.test('a')

  assert.match(box.model.requests[1].text, /Be brief\.\n\nGo\..*SECRET=1\nINSTALLED/s)
  assert.match(box.model.requests[1].model, /haiku/)
  assert.match(json.next.then, /^npx skill-writer test --json --scope a /)
  const logged = JSON.parse(box.read(box.repo, '.skillwright/runs.jsonl'))
  assert.deepEqual([logged.command, logged.exit_code, logged.need, logged.usage], ['test', 3, 'limit', json.usage])
  assert.equal(box.git('status', '--porcelain'), '')
})

test("the CLI's output reaches the history byte for byte, whatever it is", async (t) => {
  const box = await sandbox(t)
  const result = '{"type":"result","is_error":false,"result":"héllo"}'
  const output = `not json\r\n{"type":"user","pad":"${'x'.repeat(33 * 2 ** 20)}"}\n\n null\n${result}`
  writeFiles(box.dir, { 'output.txt': output, wrapper: `#!/bin/sh\ncat ${box.dir}/output.txt\n` })
  box.configure("{ claude: { bin: '../wrapper' } }")
  const { json, stderr } = await box.test('a')

  assert.equal(json.text, 'héllo')
  assert.ok(box.read(json.history) === output)
  assert.match(stderr, /An event of more than 32 MB is in the raw log/)
})

test('a server that set-up starts does not hold up the run, and ends with the scope', async (t) => {
  const box = await sandbox(t)
  const plugins = `[worktreeSetup({ run: 'sleep 100 & echo $! > ~/pid' }), runLog(), ${ECHO_AGENT}]`
  box.configure(`{ plugins: ${plugins} }`, "import { runLog, worktreeSetup } from 'skillwright/plugins'")
  await box.test('a')
  assert.ok(isAlive(box.read(box.home, 'pid')))
  await box.run(['ask', '--scope', 'a', 'Why?'], { cwd: box.home })
  await box.run(['clean', '--scope', 'a'], { cwd: box.scope('a', 'worktree') })

  assert.ok(!isAlive(box.read(box.home, 'pid')))
  assert.deepEqual(readdirSync(box.scopes), [], 'runLog does not bring the deleted folder back')
  assert.match(box.read(box.repo, '.skillwright/runs.jsonl'), /"test".*\n.*"ask"/)
})

test('nothing that a plugin prints gets into the JSON', async (t) => {
  const box = await sandbox(t, { ownProcess: true })
  box.configure("{ plugins: [{ name: 'loud', apply() { console.dir({ a: 1 }); process.stdout.write('raw') } }] }")
  assert.equal((await box.json(['scopes'])).stderr, '{ a: 1 }\nraw')
})
