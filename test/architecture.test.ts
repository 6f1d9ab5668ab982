import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { HOOK_KINDS } from '../hooks/inventory.ts'
import { PROJECT } from './support/sandbox.ts'

const sources = ['scripts', 'hooks', 'lib', 'plugins']
  .flatMap((dir) => readdirSync(join(PROJECT, dir), { recursive: true }).map((file) => join(dir, file)))
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => {
    const text = readFileSync(join(PROJECT, file), 'utf8')
    const specifiers = (pattern) => [...text.matchAll(pattern)].map((match) => match[1])
    const all = specifiers(/(?:^(?:import|export|\}).* from |import\()'([^']+)'/gm)
    const typesOnly = specifiers(/^import type .* from '([^']+)'/gm)
    return {
      file,
      text,
      files: all.filter((id) => id.startsWith('.') && /\.tsx?$/.test(id)).map((id) => join(dirname(file), id)),
      packages: all.filter((id) => !id.startsWith('.') && !typesOnly.includes(id)),
    }
  })

function layerOf(file) {
  const [top, second, third] = file.split('/')
  if (top === 'lib') return third === 'in-page' ? third : second
  if (top === 'plugins') {
    const isOptIn = ['index.ts', 'extras'].includes(second) || (second === 'workspaces' && third.endsWith('.ts'))
    return isOptIn ? 'opt-in' : 'built-in'
  }
  return top
}

const FEATURES = readdirSync(join(PROJECT, 'lib')).filter((name) => !['cli', 'core'].includes(name))
const MAY_IMPORT = {
  scripts: ['cli', 'core', ...FEATURES],
  cli: ['built-in', 'opt-in', 'core', 'hooks'],
  ...Object.fromEntries(FEATURES.map((name) => [name, ['skills', 'core', 'hooks']])),
  runs: ['scopes', 'skills', 'core', 'hooks'],
  evals: ['chains', 'runs', 'scopes', 'skills', 'core', 'hooks'],
  suites: ['evals', 'runs', 'scopes', 'skills', 'core', 'hooks'],
  triggers: ['runs', 'scopes', 'skills', 'core', 'hooks'],
  worker: ['evals', 'runs', 'scopes', 'core', 'hooks'],
  testing: ['built-in', 'core', 'hooks'],
  core: ['hooks'],
  hooks: [],
  'in-page': ['hooks'],
  'built-in': [...FEATURES, 'core', 'hooks'],
  'opt-in': ['hooks'],
}

test('imports run one way', () => {
  const edges = sources.flatMap(({ file, files }) => files.map((target) => [file, target]))
  const wrong = edges.filter(
    ([from, to]) => layerOf(from) !== layerOf(to) && !MAY_IMPORT[layerOf(from)].includes(layerOf(to)),
  )
  assert.ok(edges.length > 200)
  assert.deepEqual(wrong, [])
})

test('opt-in plugins use only the public entry point', () => {
  const reached = sources.filter(({ file }) => layerOf(file) === 'opt-in').flatMap(({ files }) => files)
  assert.deepEqual([...new Set(reached.filter((file) => layerOf(file) !== 'opt-in'))], ['hooks/index.ts'])
})

test("each library is set up in one module, and ajv in one for our schemas and one for users'", () => {
  for (const name of ['zx/core', 'ajv', 'gray-matter', 'cosmiconfig', 'tapable']) {
    const users = sources
      .filter(({ packages }) => packages.some((id) => id === name || id.startsWith(`${name}/`)))
      .map(({ file }) => file)
    if (name === 'ajv') assert.deepEqual(users.sort(), ['lib/core/schema/ajv.ts', 'lib/core/schema/from-users.ts'])
    else assert.equal(users.length, 1, `${name} is imported by ${users}`)
  }
})

test('only lib/cli prints or sets the exit code', () => {
  const printers = sources.filter(({ text }) => /\bconsole\.|process\.(stdout|stderr|exit)/.test(text))
  assert.deepEqual([...new Set(printers.map(({ file }) => layerOf(file)))], ['cli'])
})

test('every hook is fired by the product, tapped by a plugin of ours, and documented', () => {
  const manual = readFileSync(join(PROJECT, 'docs/reference/hooks.md'), 'utf8')
  for (const hook of Object.keys(HOOK_KINDS)) {
    assert.ok(
      sources.some(({ text }) => new RegExp(`bus\\.call\\(\\s*'${hook}'`).test(text)),
      `${hook} is fired`,
    )
    assert.ok(
      sources.some(({ text }) => text.includes(`hooks.${hook}.tap(`)),
      `${hook} is tapped`,
    )
    assert.ok(manual.includes(`| \`${hook}\``), `${hook} is documented`)
  }
})

test('the package exports these names, to import and to require', async () => {
  const expected = {
    index: ['defineConfig', 'definePlugin'],
    plugins: [
      'chainStrictChoices',
      'chainVariables',
      'cloneIsolation',
      'commandPrefix',
      'modelByPurpose',
      'processWrapper',
      'promptPreamble',
      'replay',
      'runLog',
      'worktreeSetup',
    ],
    testing: ['startScriptedModel', 'testPlugin'],
  }
  for (const [entry, names] of Object.entries(expected)) {
    const file = join(PROJECT, `dist/${entry}.cjs`)
    const imported = await import(file)
    assert.deepEqual(Object.keys(createRequire(import.meta.url)(file)).sort(), names)
    assert.ok(names.every((name) => typeof imported[name] === 'function'))
  }
})
