import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { launch, PROJECT, sandbox, scratchDir, writeFiles } from '../support/sandbox.ts'
import { codeBlocksOf, MANUAL, stepsOf } from './pages.ts'
import { notesApp } from './projects.ts'
import { playModel } from './scripted-model.ts'
import { openTerminal } from './terminal.ts'

const PLUGIN_GUIDE = 'docs/guides/plugins.md'
const CONFIG_PAGE = 'docs/reference/config.md'

const examplesIn = (page) => codeBlocksOf(page).filter(({ language }) => ['ts', 'js'].includes(language))
const filesOf = (examples) => Object.fromEntries(examples.map(({ file, content }) => [file, content]))

function installPackages(dir) {
  mkdirSync(join(dir, 'node_modules'))
  symlinkSync(PROJECT, join(dir, 'node_modules/skillwright'))
  symlinkSync(join(PROJECT, 'node_modules/tsx'), join(dir, 'node_modules/tsx'))
}

test('the commands in Getting started take a skill to a verdict, and print what the page shows', async (t) => {
  const terminal = await openTerminal(t, playModel)
  await terminal.follow(stepsOf('docs/getting-started.md'))
  assert.equal(terminal.model.requests.filter(({ step }) => step === 0).length, 8, 'the page promises eight runs')
})

test('the plugin examples work as the guide shows, and its own test passes twice and leaves no branch', async (t) => {
  const terminal = await openTerminal(t, playModel)
  installPackages(terminal.home)
  const folder = await notesApp(terminal)
  const steps = stepsOf(PLUGIN_GUIDE)
  const ownTest = steps.find(({ command }) => command?.includes('in-french.test.ts'))

  await terminal.follow([...steps, ownTest, { command: 'git branch', output: '* main' }], folder)
})

test('the example of a config loads', async (t) => {
  const box = await sandbox(t, { files: filesOf(examplesIn(CONFIG_PAGE)) })
  const { json } = await box.json(['catalog'])
  assert.deepEqual([json.error, Object.keys(filesOf(examplesIn(CONFIG_PAGE)))], [undefined, ['skill.config.ts']])
})

test('every code example in the manual is a whole file on one of those two pages, and type-checks', async (t) => {
  const examples = [PLUGIN_GUIDE, CONFIG_PAGE].flatMap(examplesIn)
  assert.deepEqual(
    MANUAL.flatMap(examplesIn),
    examples.filter(({ file }) => file),
  )

  const dir = scratchDir(t)
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    module: 'preserve',
    lib: ['es2023'],
    types: ['node'],
    typeRoots: [join(PROJECT, 'node_modules/@types')],
  }
  installPackages(dir)
  writeFiles(dir, { ...filesOf(examples), 'tsconfig.json': JSON.stringify({ compilerOptions }) })
  const { code, stdout } = await launch([join(PROJECT, 'node_modules/.bin/tsc')], { cwd: dir }).done
  assert.deepEqual([stdout, code], ['', 0])
})
