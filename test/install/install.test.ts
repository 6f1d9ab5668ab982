import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { CONTACT } from '../support/pages.ts'
import { bash, PROJECT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'

// npm keeps this machine's environment, which it needs to reach its registry. The product does not.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
)
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' })

/** The checkout as it stands, committed or not, as a repository of its own with nothing built. */
function snapshot(box) {
  const dir = join(box.dir, 'source')
  const files = run(PROJECT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  for (const file of files.filter((name) => name && existsSync(join(PROJECT, name))))
    cpSync(join(PROJECT, file), join(dir, file))
  box.gitIn(dir, 'init')
  box.commit({}, dir)
  return dir
}

async function runMainJob(box, bin) {
  box.commit({ 'notes/SKILL.md': skillText('notes', 'THE-BODY') })
  box.configure("{ plugins: [promptPreamble('Be brief.')] }", "import { promptPreamble } from 'skillwright/plugins'")
  const options = { program: [bin] }

  assert.equal((await box.test('a', ['--skill', 'notes', 'Go.'], options)).json.text, 'Done.')
  assert.match(box.model.requests[0].text, /THE-BODY.*Be brief\./s)
  assert.ok(existsSync(box.scope('a', 'worktree/made.txt')))
  assert.equal((await box.json(['ask', '--scope', 'a', 'Why?'], options)).json.text, 'Because.')
  assert.equal((await box.run(['clean', '--scope', 'a'], options)).code, 0)
  box.assertNoWorktree('a')
  for (const command of ['create', 'package']) assert.equal((await box.json([command, 'fresh'], options)).code, 0)
  box.write({ 'contact.html': CONTACT })
  const pages = { tool: 'skillgendev', program: [join(dirname(bin), 'skillgendev')] }
  assert.equal((await box.json(['generate', '--route', 'contact'], pages)).json.written, 1)
  const loader = { tool: 'chain-loader', program: [join(dirname(bin), 'chain-loader')] }
  for (const args of [['new', 'fresh', 'flow'], ['start', 'flow'], ['done']])
    assert.equal((await box.json(args, loader)).code, 0)
}

/** The space that an install takes on disk, without the optional browser library. */
function megabytesOf(dir) {
  const kilobytes = (path) => Number.parseInt(run(dir, 'du', '-sk', path), 10)
  return (kilobytes('.') - kilobytes('node_modules/playwright-core')) / 1024
}

const script = [bash('touch made.txt'), 'Done.', 'Because.']

test('a global install of the packed tarball takes under 25 MB, and runs the main job', async (t) => {
  const box = await sandbox(t, { script })
  // Packing builds anew, which would take dist/ away from the suites that run beside this one.
  const source = snapshot(box)
  symlinkSync(join(PROJECT, 'node_modules'), join(source, 'node_modules'))
  const tarball = run(source, 'npm', 'pack', '--silent', '--pack-destination', box.dir).trim().split('\n').at(-1)
  run(box.dir, 'npm', 'install', '--global', '--prefix', join(box.dir, 'global'), `./${tarball}`)
  const megabytes = megabytesOf(join(box.dir, 'global/lib/node_modules/skillwright'))
  t.diagnostic(`${megabytes.toFixed(1)} MB installed`)
  assert.ok(megabytes < 25)
  await runMainJob(box, join(box.dir, 'global/bin/skill-writer'))
})

test('a local install from a git URL runs the main job, and its exports and types resolve', async (t) => {
  const box = await sandbox(t, { script })
  const app = join(box.dir, 'app')
  mkdirSync(app)
  writeFiles(app, {
    'package.json': '{"type": "module"}',
    'use.ts': `import { defineConfig, definePlugin } from 'skillwright'
import { runLog } from 'skillwright/plugins'
import { testPlugin } from 'skillwright/testing'
const loud = definePlugin({ name: 'loud', apply: (hooks) => hooks.promptBuild.tap('loud', async (p) => ({ ...p, text: p.text + '!' })) })
defineConfig({ plugins: [loud, runLog()], claude: { permissionMode: 'plan' } })
// @ts-expect-error
defineConfig({ claude: { timeoutSeconds: 'soon' } })
const { call } = await testPlugin(loud)
console.log((await call('promptBuild', { purpose: 'test', text: 'Hi' }))?.text)
`,
  })
  run(app, 'npm', 'install', `git+file://${snapshot(box)}`)
  await runMainJob(box, join(app, 'node_modules/.bin/skill-writer'))

  const types = ['--types', 'node', '--typeRoots', join(PROJECT, 'node_modules/@types')]
  run(
    app,
    join(PROJECT, 'node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    ...types,
    'use.ts',
  )
  assert.equal(run(app, process.execPath, 'use.js'), 'Hi!\n')
  assert.equal(
    run(app, process.execPath, '-p', "require('skillwright/schemas/skill-writer/test.json').type"),
    'object\n',
  )
})
