import assert from 'node:assert/strict'
import { chmodSync, chownSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { binOf, ECHO_AGENT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'

const marking = (box) => `import { writeFileSync } from 'node:fs'\nwriteFileSync('${box.home}/ran', '')`
const hasRun = (box) => existsSync(join(box.home, 'ran'))

test('--no-config runs no config in any script, and the commands that it prints carry it', async (t) => {
  const box = await sandbox(t, { files: { 'notes/SKILL.md': skillText('notes') } })
  box.configure('{}', marking(box))
  assert.equal((await box.run(['validate', '--no-config'])).code, 0)
  assert.equal((await box.run(['sessions', '--no-config'], { tool: 'chain-loader' })).code, 0)
  await box.run(['routes', '--no-config'], { tool: 'skillgendev' })
  assert.match((await box.json(['create', 'notes', '--path', '.', '--no-config'])).json.next.then, /--no-config/)
  assert.equal((await box.run(['validate', '--no-config', '--config', 'skill.config.ts'])).code, 2)
  assert.ok(!hasRun(box))

  await box.run(['validate'])
  assert.ok(hasRun(box))
})

test('--no-config does not run the config that a scope was made with', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [${ECHO_AGENT}] }`, marking(box))
  await box.test('a')
  rmSync(join(box.home, 'ran'))

  assert.equal((await box.run(['history', '--scope', 'a', '--no-config'])).code, 0)
  assert.equal((await box.run(['clean', '--scope', 'a', '--no-config'])).code, 0)
  assert.ok(!hasRun(box))
  box.assertNoWorktree('a')
})

test("cosmiconfig's own settings file is never run, with a config or without", async (t) => {
  const box = await sandbox(t, { ownProcess: true })
  box.write({
    '.config/config.js': `require('node:fs').writeFileSync('${box.home}/ran', '')`,
    '.skillrc': 'disable: []',
  })
  assert.equal((await box.run(['scopes', '--no-config'])).code, 0)
  assert.equal((await box.run(['scopes'])).code, 0)
  assert.ok(!hasRun(box))
})

const asRoot = { skip: process.getuid() !== 0 && 'only root can give a file to another user' }

test(
  "a stranger's config above the folder is refused, unless it is named or git trusts its folder",
  asRoot,
  async (t) => {
    const box = await sandbox(t)
    const config = join(box.dir, 'shared/skill.config.js')
    writeFiles(box.dir, {
      'shared/skill.config.js': `${marking(box)}\nexport default {}`,
      'shared/mine/notes/SKILL.md': skillText('notes'),
    })
    chownSync(config, 4321, 4321)
    const validate = (...flags) => box.json(['validate', ...flags], { cwd: join(box.dir, 'shared/mine') })

    const { code, json } = await validate()
    assert.deepEqual([code, json.error.code, hasRun(box)], [2, 'config.untrusted', false])
    assert.equal((await validate('--config', config)).code, 0)
    box.git('config', '--global', 'safe.directory', join(box.dir, 'shared'))
    assert.equal((await validate()).code, 0)
  },
)

test('in a CI container, where another user owns the whole checkout, its config runs', asRoot, async (t) => {
  const box = await sandbox(t, { files: { 'notes/SKILL.md': skillText('notes') } })
  box.configure('{}', marking(box))
  await box.shell('chown -R 1001 .')
  assert.deepEqual([(await box.run(['validate'])).code, hasRun(box)], [0, true])
})

test('only its owner can read the cached copy of a config', async (t) => {
  const box = await sandbox(t)
  box.configure("{ skills: { apiKeys: { notes: 'private' as string } } }")
  chmodSync(join(box.repo, 'skill.config.ts'), 0o600)
  await box.run(['scopes'])
  const cache = join(box.home, '.cache/skillwright/jiti')
  const modes = ['', ...readdirSync(cache)].map((name) => statSync(join(cache, name)).mode & 0o777)
  assert.deepEqual(modes, [0o700, 0o600])
})

test('a result that cannot be written is a failure in every script', { skip: !existsSync('/dev/full') }, async (t) => {
  const box = await sandbox(t, { files: { 'notes/SKILL.md': skillText('notes') } })
  const commands = { 'skill-writer': 'validate --json', 'chain-loader': 'sessions', skillgendev: '--help' }
  for (const [tool, args] of Object.entries(commands)) {
    const { code, stderr } = await box.shell(`node ${binOf(tool)} ${args} > /dev/full`)
    assert.deepEqual([tool, code, /could not be written/.test(stderr)], [tool, 2, true])
  }
})
