import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { cpSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { PROJECT, SKILL_WRITER, sandbox, scratchDir, writeFiles } from '../support/sandbox.ts'

const DENO = [join(PROJECT, 'node_modules/.bin/deno'), 'run', '-A', '--quiet']
const WAYS = {
  'the build': [SKILL_WRITER],
  'the source': [join(PROJECT, 'scripts/skill-writer.ts')],
  // Deno then keeps packages in its own cache, as it does for `deno run npm:…`.
  'the build with no package.json': ['--no-config', '--node-modules-dir=none', '--no-lock', SKILL_WRITER],
}

const greeter = (version) => ({
  manifest: {
    name: 'greeter',
    version,
    type: 'module',
    exports: { '.': './index.js', './plugin': './plugin.js' },
    dependencies: { '@acme/word': '1' },
  },
  files: {
    'index.js': `import word from '@acme/word'\nexport default word.text + '-${version}'`,
    'plugin.js': `export default ({ say }) => ({ name: 'mine', apply: (hooks) => hooks.commandEnd.tap('mine', (_, { log }) => log.warn(say)) })`,
  },
})
const PACKAGES = [
  greeter('1.0.0'),
  greeter('1.1.0'),
  greeter('2.0.0'),
  { manifest: { name: '@acme/word', version: '1.0.0' }, files: { 'index.js': "exports.text = 'hello'" } },
]

/** An npm registry on loopback, which also serves one module by its URL. */
async function startRegistry(t) {
  const routes = new Map([['/remote.ts', "export default 'remote' as string"]])
  const server = createServer(({ url }, response) => {
    const body = routes.get(decodeURIComponent(url))
    response.writeHead(body ? 200 : 404, url.endsWith('.ts') ? { 'content-type': 'application/typescript' } : {})
    response.end(body)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  for (const [index, { manifest, files }] of PACKAGES.entries()) {
    const dir = scratchDir(t)
    writeFiles(join(dir, 'package'), { ...files, 'package.json': JSON.stringify(manifest) })
    const tarball = execFileSync('tar', ['cz', 'package'], { cwd: dir })
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
    const { name, version } = manifest
    const { versions } = JSON.parse(routes.get(`/${name}`) ?? '{"versions": {}}')
    versions[version] = { ...manifest, dist: { tarball: `${url}/${index}.tgz`, integrity } }
    routes.set(`/${index}.tgz`, tarball)
    routes.set(`/${name}`, JSON.stringify({ name, versions, 'dist-tags': { latest: version } }))
  }
  return { url, routes }
}

async function denoBox(t, way = WAYS['the build']) {
  const registry = await startRegistry(t)
  const box = await sandbox(t, { program: [...DENO, ...way] })
  Object.assign(box.env, { DENO_NO_UPDATE_CHECK: '1', NPM_CONFIG_REGISTRY: registry.url })
  /** Saves the files, and gives the value that the config has put in `scopes.dir`, or else the error. */
  async function load(files, options) {
    box.write(files)
    const { stdout, stderr } = await box.run(['scopes'], options)
    return stdout.trim().split('/').at(-1) || stderr
  }
  return { ...box, registry, load }
}

const importing = (specifier) => ({
  'skill.config.ts': `import dir from '${specifier}'\nexport default { scopes: { dir } }`,
})
const mapping = (imports, more) => JSON.stringify({ imports, ...more })

for (const [name, way] of Object.entries(WAYS)) {
  test(`on Deno, ${name} loads a config with npm: imports, and writes nothing in the project`, async (t) => {
    const box = await denoBox(t, way)
    box.commit({
      'skill.config.ts': [
        "import { defineConfig } from 'npm:skillwright@0'",
        "import greeting from 'npm:greeter@^1.0.0'",
        "import word from 'npm:@acme/word'",
        "const { default: latest } = await import('npm:greeter@latest')",
        "export default defineConfig({ scopes: { dir: [greeting, word.text, latest].join(' ') } })",
      ].join('\n'),
    })
    assert.equal(await box.load({}), 'hello-1.1.0 hello hello-2.0.0')
    assert.equal(box.git('status', '--porcelain', '--ignored'), '')

    box.registry.routes.clear()
    assert.equal(await box.load({}), 'hello-1.1.0 hello hello-2.0.0', 'what was fetched needs no registry')
  })

  test(`on Deno, ${name} takes an npm: import from the project's node_modules`, async (t) => {
    const box = await denoBox(t, way)
    for (const { manifest, files } of [greeter('1.5.0'), PACKAGES.at(-1)])
      writeFiles(join(box.repo, 'node_modules', manifest.name), { ...files, 'package.json': JSON.stringify(manifest) })
    assert.equal(await box.load(importing('npm:greeter@1')), 'hello-1.5.0')
    assert.equal(await box.load(importing('npm:greeter@2')), 'hello-2.0.0')
  })

  test(`on Deno, ${name} follows the import map, and sees each change to it`, async (t) => {
    const box = await denoBox(t, way)
    const files = {
      ...importing('@lib/dir.ts'),
      'lib/dir.ts': "import 'skillwright'\nexport { default } from 'hi'",
      'deno.jsonc': `// A comment\n${mapping({ '@lib/': './lib/', hi: 'npm:greeter@1.0.0', skillwright: 'npm:skillwright' })}`,
    }
    assert.equal(await box.load(files), 'hello-1.0.0')
    assert.equal(await box.load({ 'deno.json': mapping({ '@lib/': './lib/', hi: 'npm:greeter@2' }) }), 'hello-2.0.0')
    const apart = {
      'deno.json': '{ "importMap": "maps/map.json" }',
      'maps/map.json': mapping({ '@lib/': '../lib/', hi: './local.ts' }),
      'maps/local.ts': "export default 'one' as string",
    }
    assert.equal(await box.load(apart, { cwd: join(box.repo, 'lib') }), 'one')
    assert.equal(await box.load({ 'maps/local.ts': "export default 'two' as string" }), 'two')
  })
}

for (const manifest of ['deno.json', 'package.json']) {
  test(`on Deno, a copy in node_modules imports npm: and URLs, in a project with a ${manifest}`, async (t) => {
    const box = await denoBox(t, ['node_modules/skillwright/dist/skill-writer.cjs'])
    const copy = (from, to) => cpSync(join(PROJECT, from), join(box.repo, 'node_modules', to), { recursive: true })
    for (const part of ['dist', 'package.json']) copy(part, `skillwright/${part}`)
    for (const name of ['jiti', 'tapable']) copy(`node_modules/${name}`, name)
    assert.equal(await box.load({ [manifest]: '{}', ...importing('npm:greeter@1') }), 'hello-1.1.0')
    assert.equal(await box.load(importing(`${box.registry.url}/remote.ts`)), 'remote')
  })
}

test("on Deno, scopes, a workspace's map, a URL and --import-map all apply", async (t) => {
  const box = await denoBox(t)
  const files = {
    'deno.json': mapping({ who: './outer.ts', far: `${box.registry.url}/remote.ts` }, { workspace: ['./app'] }),
    'outer.ts': "export default 'outer'",
    'app/deno.json': mapping({}, { scopes: { './old/': { who: './inner.ts' } } }),
    'app/inner.ts': "export default 'inner'",
    'app/old/a.mjs': "export { default } from 'who'",
    'app/skill.config.ts': `import a from 'who'\nimport b from './old/a.mjs'\nimport c from 'far'
      export default { scopes: { dir: [a, b, c].join(' ') } }`,
  }
  assert.equal(await box.load(files, { cwd: join(box.repo, 'app') }), 'outer inner remote')
  const program = [...DENO, '--no-lock', '--import-map', 'other.json', SKILL_WRITER]
  assert.equal(
    await box.load({ ...importing('flagged'), 'other.json': mapping({ flagged: './outer.ts' }) }, { program }),
    'outer',
  )
})

test("on Deno, the project's lock file decides the version", async (t) => {
  const box = await denoBox(t)
  box.write({ 'deno.json': mapping({ pinned: 'npm:greeter@1.0.0', hi: 'npm:greeter@1' }) })
  assert.equal(await box.load(importing('hi')), 'hello-1.1.0')
  assert.equal((await box.shell(`${DENO[0]} install`)).code, 0)
  assert.equal(await box.load({}), 'hello-1.0.0')
})

test('on Deno, a CommonJS config and the name of a plugin may use npm: and the map too', async (t) => {
  const box = await denoBox(t)
  box.write({
    'deno.json': mapping({ hi: 'npm:greeter@1' }),
    'skill.config.cjs': `module.exports = { scopes: { dir: require('npm:@acme/word').text }, plugins: [['hi/plugin', { say: 'Heard.' }]] }`,
  })
  const { stdout, stderr } = await box.run(['scopes'])
  assert.match(stdout, /\/hello$/m)
  assert.match(stderr, /Heard\./)
})

test('on Deno, an import that fails names its cause', async (t) => {
  const box = await denoBox(t)
  assert.match(await box.load(importing('npm:greeter@9')), /Deno could not install npm:greeter@9: .*matching '9'/)
  assert.match(await box.load(importing('npm:greeter/absent')), /has no module for npm:greeter\/absent/)
  assert.match(await box.load(importing('unmapped')), /Cannot find module 'unmapped'/)
  assert.match(await box.load({ 'deno.json': '{ "imports": ' }), /deno\.json cannot be read: not valid JSON at line 1/)
  assert.equal(await box.load({ 'skill.config.ts': "export default { scopes: { dir: 'plain' } }" }), 'plain')
})
