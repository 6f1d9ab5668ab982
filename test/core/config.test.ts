import assert from 'node:assert/strict'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { sandbox, writeFiles } from '../support/sandbox.ts'

const scopesDir = async (box, options, args = []) => {
  const { stdout, stderr } = await box.run(['scopes', ...args], options)
  return stdout.replace('No scopes in ', '').trim() || stderr
}

const JSON_TEXT = '{\n  "scopes": { "dir": "hére" }\n}\n'
const YAML_TEXT = 'plugins:\nscopes:\n  dir: hére\n'
const TS_TEXT = `import { defineConfig } from 'skillwright'\nconst dir: string = 'hére'\nexport default defineConfig({ scopes: { dir } })\n`
const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`

const FORMS = [
  ['skill.config.ts', TS_TEXT],
  ['skill.config.ts', Buffer.from(windows(TS_TEXT), 'utf16le')],
  ['skill.config.js', TS_TEXT.replace(': string', '')],
  ['skill.config.js', `module.exports = ${JSON_TEXT}`],
  ['skill.config.mjs', TS_TEXT.replace(': string', '')],
  ['skill.config.cjs', `module.exports = require('skillwright').defineConfig(${JSON_TEXT})`],
  ['skill.config.json', windows(JSON_TEXT)],
  ['.skillrc', YAML_TEXT],
  ['.skillrc', `// A comment\n${JSON_TEXT.replace('" }', '", }')}`],
  ['.skillrc.json', Buffer.from(windows(JSON_TEXT), 'utf16le').swap16()],
  ['.skillrc.yaml', windows(YAML_TEXT)],
  ['.skillrc.yml', Buffer.from(YAML_TEXT, 'latin1')],
  ['package.json', windows(`{ "name": "x", "skill": ${JSON_TEXT} }`)],
]

test('every kind of config file, however it was saved, is found from below, with paths relative to it', async (t) => {
  const box = await sandbox(t)
  for (const [index, [name, content]] of FORMS.entries()) {
    const dir = join(box.dir, `form${index}`)
    writeFiles(dir, { [name]: content, 'a/b/package.json': '{"name": "inner", "scripts": {"skill": "x"}}' })
    assert.equal(await scopesDir(box, { cwd: join(dir, 'a/b') }), join(dir, 'hére'), `${name} (${index})`)
    assert.equal(await scopesDir(box, { cwd: dir }), join(dir, 'hére'), `${name} (${index}), from beside it`)
  }
})

test('--config beats the search, ~ is expanded, and an empty file means the defaults', async (t) => {
  const box = await sandbox(t, { files: { '.skillrc': '', 'other.yaml': 'scopes: { dir: ~/mine }' } })
  assert.equal(await scopesDir(box), box.scopes)
  assert.equal(await scopesDir(box, {}, ['--config', 'other.yaml']), join(box.home, 'mine'))
  assert.match(await scopesDir(box, {}, ['--config', 'absent.yaml']), /There is no config file at/)
})

const FAULTS = [
  [
    { '.skillrc': 'claude: { timeoutSecond: 5 }' },
    /unknown key "claude\.timeoutSecond"/,
    /Did you mean "timeoutSeconds"/,
  ],
  [{ '.skillrc': 'claude: { allowedTools: Bash }' }, /"claude\.allowedTools" must be a list/],
  [{ '.skillrc': 'claude: { permissionMode: acceptedits }' }, /cannot be "acceptedits"/, /"acceptEdits"/],
  [{ '.skillrc': 'disable: [git-worktrees]' }, /no built-in plugin/, /"git-worktree"/],
  [{ '.skillrc': 'a: 1\nb: c: d' }, /\.skillrc: not valid YAML at line 2, column 5/],
  [{ '.skillrc.json': '{\n  "a": 1\n  "b": 2\n}' }, /not valid JSON at line 3, column 3: comma expected/],
  [{ '.skillrc': 'plugins: [./absent.ts]' }, /plugin "\.\/absent\.ts" failed to load/, /correct its path/],
  [{ '.skillrc': 'plugins: ["skillwright/plugins#runLogs"]' }, /has no export "runLogs"/, /#runLog"/],
  [{ '.skillrc': 'plugins: [./p.ts]', 'p.ts': 'export default { name: "p" }' }, /"\.\/p\.ts" is not a plugin/],
  [{ 'skill.config.ts': 'export default {' }, /skill\.config\.ts: .*Unexpected token/],
  [{ 'skill.config.ts': 'export const config = {}' }, /has no default export/],
  [
    { 'skill.config.ts': "import { runLog } from 'skillwright/plugins'\nexport default { plugins: [runLog] }" },
    /entry 1/,
    /runLog\(…\)/,
  ],
  [{ 'skill.config.ts': "export default { plugins: [{ name: 'claude-cli', apply() {} }] }" }, /Two plugins are named/],
]

test('a faulty config exits 2 with the cause and the remedy', async (t) => {
  const box = await sandbox(t)
  for (const [index, [files, message, hint = /./]] of FAULTS.entries()) {
    writeFiles(join(box.dir, `fault${index}`), files)
    const { code, json } = await box.json(['scopes'], { cwd: join(box.dir, `fault${index}`) })
    assert.equal(code, 2, String(message))
    assert.match(json.error.message, message)
    assert.match(json.error.hint, hint)
  }
})

const announcer = (text) =>
  `({ name: ${text}, apply: (hooks) => hooks.commandEnd.tap('x', (_, ctx) => ctx.log.info(${text} + ' in ' + ctx.root)) })`

test('a JSON config lists plugins by path, by package and with options', async (t) => {
  const box = await sandbox(t, {
    files: {
      '.skillrc.json': JSON.stringify({ plugins: ['./local.ts', 'as-esm', ['as-cjs', { word: 'option' }]] }),
      'local.ts': `import { definePlugin } from 'skillwright'\nexport default definePlugin(${announcer("'local'")})`,
      'node_modules/as-esm/package.json': '{"type": "module", "exports": {"import": "./index.js"}}',
      'node_modules/as-esm/index.js': `export default () => ${announcer("'esm'")}`,
      'node_modules/as-cjs/index.js': `module.exports = ({ word }) => ${announcer('word')}`,
    },
  })
  assert.equal(
    (await box.run(['scopes'])).stderr,
    ['local', 'esm', 'option'].map((word) => `${word} in ${box.repo}\n`).join(''),
  )
})

test('the root is the nearest marked folder other than home, else the working directory', async (t) => {
  const box = await sandbox(t, { files: { 'src/a.txt': '' } })
  writeFiles(box.home, {
    'skill.config.mjs': `export default { plugins: [${announcer("'root'")}] }`,
    'app/.claude/x': '',
    'app/src/x': '',
  })
  mkdirSync(join(box.home, 'loose'))
  const rootFrom = async (cwd) => (await box.run(['scopes', '--config', '~/skill.config.mjs'], { cwd })).stderr

  assert.equal(await rootFrom(join(box.repo, 'src')), `root in ${box.repo}\n`)
  assert.equal(await rootFrom(join(box.home, 'app/src')), `root in ${box.home}/app\n`)
  assert.equal(await rootFrom(join(box.home, 'loose')), `root in ${box.home}/loose\n`)
})

test("flags beat the config's agent settings", async (t) => {
  const box = await sandbox(t)
  box.configure(`{ claude: { permissionMode: 'plan', allowedTools: ['Read'], timeoutSeconds: 50 }, plugins: [{ name: 'show',
    apply: (hooks) => hooks.claudeInvoke.tap('show', (r) => ({ outcome: 'success', text: [r.permissionMode, r.allowedTools, r.timeoutSeconds].join(' ') })) }] }`)
  assert.equal((await box.json(['test', '--scope', 'a', 'Go.'])).json.text, 'plan Read 50')
  assert.equal((await box.test('a', ['--timeout=60', 'Go.'])).json.text, 'acceptEdits Bash 60')
  assert.equal((await box.json(['ask', '--scope', 'a', '--timeout', '70', 'Go.'])).json.text, 'acceptEdits Bash 70')
})

test('on Node, a config with an import that only Deno can make says so', async (t) => {
  const box = await sandbox(t, { files: { 'deno.json': '{ "imports": { "@lib/": "./lib/" } }' } })
  for (const [specifier, message, hint] of [
    ['npm:absent@2/sub', /only Deno can import "npm:absent@2\/sub".*Node/, /deno run -A.*import "absent\/sub"/],
    ['jsr:@std/path', /only Deno can import "jsr:@std\/path"/, /deno run -A/],
    ['@lib/a.ts', /"@lib\/a\.ts" is a name in Deno's import map/, /deno run -A/],
    ['absent', /Cannot find module 'absent'/, /Fix the file/],
  ]) {
    box.write({ 'skill.config.ts': `import config from '${specifier}'\nexport default config` })
    const { code, json } = await box.json(['scopes'])
    assert.deepEqual([code, json.error.code], [2, 'config.unreadable'])
    assert.match(json.error.message, message)
    assert.match(json.error.hint, hint)
  }
})
