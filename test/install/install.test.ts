import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { findBrowser } from '../support/browser.ts'
import { chainFile, step } from '../support/chains.ts'
import { scenario } from '../support/evals.ts'
import { CONTACT } from '../support/pages.ts'
import { bash, GRANT, PROJECT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'
import { serve } from '../support/site.ts'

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

async function runMainJob(box, options) {
  assert.equal((await box.test('a', ['--skill', 'notes', 'Go.'], options)).json.text, 'Done.')
  assert.match(box.model.requests[0].text, /THE-BODY.*Be brief\./s)
  assert.ok(existsSync(box.scope('a', 'worktree/made.txt')))
  assert.equal((await box.json(['ask', '--scope', 'a', 'Why?'], options)).json.text, 'Because.')
  assert.equal((await box.run(['clean', '--scope', 'a'], options)).code, 0)
  box.assertNoWorktree('a')
}

/** The agent of each run walks the skill's chain, with the chain-loader that was installed. */
async function measure(box, options) {
  const runs = ['--runners', '1', '--baselines', '1', '--yes', ...GRANT]
  const evaluated = await box.json(['eval', 'notes', ...runs], options)
  const passes = evaluated.json.scenarios[0].runs.map(({ arm, verdicts }) => [arm, verdicts[0].passed])
  assert.deepEqual(Object.fromEntries(passes), { skill: true, baseline: false })
  assert.ok(box.model.requests.some(({ text }) => text.includes('is not done: its check exited with code 1')))
  const { code, json } = await box.json(['suite', ...runs], options)
  assert.deepEqual([code, json.suite.reason], [0, '1 skill: 1 passed.'])
  const page = Object.values(json.reports).find((file) => file.endsWith('.html'))
  assert.match(box.read(page), /<script/)
}

async function makePageSkills(t, box, options) {
  box.write({ 'contact.html': CONTACT })
  assert.equal((await box.json(['generate', '--route', 'contact'], options)).json.written, 1)
  const { url, writes } = await serve(t, ({ method }) => (method === 'GET' ? CONTACT : 'Saved'))
  const live = await box.json(['generate', '--live', '--url', `${url}/write`, '--name', 'live'], options)
  const values = ['--values', '{"name": "Kim", "topic": "Billing"}']
  const filled = await box.json(['fill', 'live', '--url', url, '--submit', ...values], options)
  assert.deepEqual([live.code, filled.code, writes.map(({ body }) => body)], [0, 0, ['name=Kim&topic=bill']])
}

/** Uses the three commands that were installed in the folder `bin`. */
async function useProduct(t, box, bin) {
  const [writer, loader, pages] = ['skill-writer', 'chain-loader', 'skillgendev'].map((tool) => ({
    tool,
    program: [join(bin, tool)],
  }))
  box.env.PATH = `${bin}:${box.env.PATH}`
  box.commit({
    'notes/SKILL.md': skillText('notes', 'THE-BODY'),
    'notes/evals/walk.md': scenario('1. It keeps to the chain\n   - chain_path: S1, S2', { prompt: 'Walk.' }),
    ...chainFile('main', { S1: step('S2', 'Make it.', { check: 'test -f made.txt' }), S2: step(null) }, {}, 'notes'),
  })
  const settings = `chains: { allowCommands: true }, pages: { browser: ${JSON.stringify(findBrowser())} }`
  box.configure(
    `{ plugins: [promptPreamble('Be brief.')], ${settings} }`,
    "import { promptPreamble } from 'skillwright/plugins'",
  )

  await runMainJob(box, writer)
  await measure(box, writer)
  for (const command of ['create', 'package']) assert.equal((await box.json([command, 'fresh'], writer)).code, 0)
  for (const args of [['new', 'fresh', 'flow'], ['start', 'flow'], ['done']])
    assert.equal((await box.json(args, loader)).code, 0)
  await makePageSkills(t, box, pages)
}

/** The space that an install takes on disk, without the optional browser library. */
function megabytesOf(dir) {
  const kilobytes = (path) => Number.parseInt(run(dir, 'du', '-sk', path), 10)
  return (kilobytes('.') - kilobytes('node_modules/playwright-core')) / 1024
}

const WALK =
  'chain-loader start main --skill notes; chain-loader done; touch made.txt; chain-loader done; chain-loader done'

const script = ({ text, step: turn }) =>
  [bash(text.includes('Walk.') ? WALK : 'touch made.txt'), 'Done.', 'Because.'][turn]

test('a global install of the packed tarball takes under 25 MB, and runs all three commands', async (t) => {
  const box = await sandbox(t, { script })
  // Packing builds anew, which would take dist/ away from the suites that run beside this one.
  const source = snapshot(box)
  symlinkSync(join(PROJECT, 'node_modules'), join(source, 'node_modules'))
  const tarball = run(source, 'npm', 'pack', '--silent', '--pack-destination', box.dir).trim().split('\n').at(-1)
  run(box.dir, 'npm', 'install', '--global', '--prefix', join(box.dir, 'global'), `./${tarball}`)
  const megabytes = megabytesOf(join(box.dir, 'global/lib/node_modules/skillwright'))
  t.diagnostic(`${megabytes.toFixed(1)} MB installed`)
  assert.ok(megabytes < 25)
  await useProduct(t, box, join(box.dir, 'global/bin'))
})

test('a local install from a git URL runs all three commands, and its exports and types resolve', async (t) => {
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
  await useProduct(t, box, join(app, 'node_modules/.bin'))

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
