import assert from 'node:assert/strict'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CLAUDE, GRANT, skillText, writeFiles } from '../support/sandbox.ts'
import { medians, peakMemory, ratio, SMALL_REPOSITORY, succeeds, withSandbox } from './measure.ts'

export const overhead = () =>
  withSandbox({ files: SMALL_REPOSITORY }, async (box) => {
    writeFiles(box.dir, { 'notes/SKILL.md': skillText('notes') })
    const cli = (input) => () =>
      box.run(['--print', '--output-format', 'stream-json', '--verbose', ...GRANT], { program: [CLAUDE], input })
    const test =
      (scope, ...more) =>
      () =>
        box.run(['test', '--scope', scope, ...GRANT, ...more, 'Go.'])
    const tasks = [
      cli('Go.'),
      test('new'),
      test('again'),
      cli(`@${box.dir}/notes/SKILL.md\n\nGo.`),
      test('skill', '--skill', '../notes'),
    ]
    const tidy = () => Promise.all(['new', 'skill'].map((scope) => box.run(['clean', '--scope', scope])))
    const [bare, fresh, again, bareSkill, skill] = await medians(21, tasks, tidy)
    return [
      ratio('test, against a bare CLI run', fresh, bare, 1.8),
      ratio('test with --skill', skill, bareSkill, 1.8),
      ratio('test that first removes an earlier run', again, bare),
    ]
  })

export const startup = () =>
  withSandbox({ files: { 'package.json': '{"name": "app"}' } }, async (box) => {
    for (const scope of ['a', 'b', 'c']) await succeeds(box.test(scope))
    writeFiles(box.dir, {
      'configured/skill.config.ts': "import { defineConfig } from 'skillwright'\nexport default defineConfig({})",
    })
    const [node, plain, configured] = await medians(61, [
      () => box.run(['-e', '0'], { program: [process.execPath] }),
      () => box.run(['scopes']),
      () => box.run(['scopes'], { cwd: join(box.dir, 'configured') }),
    ])
    return [
      ratio('scopes, against node -e 0', plain, node, 1.9),
      ratio('scopes with a cached skill.config.ts', configured, node),
    ]
  })

/** The real CLI cannot be made to write this much, so a stand-in writes events of its shape. */
const flood = (lineBytes) => `#!/usr/bin/env node
const block = { type: 'tool_result', tool_use_id: 'x', content: 'x'.repeat(${lineBytes}) }
const line = JSON.stringify({ type: 'user', message: { content: [block] } }) + '\\n'
const send = (text) => new Promise((resolve) => process.stdout.write(text, resolve))
;(async () => {
  for (let sent = 0; sent < 200e6; sent += line.length) await send(line)
  await send('{"type":"result","is_error":false,"result":"Done."}\\n')
})()
`

export const memory = () =>
  withSandbox({ files: { '.skillrc.json': '{"claude": {"bin": "../flood.cjs"}}' } }, async (box) => {
    const rows = []
    for (const [size, lineBytes] of Object.entries({
      '1 KB': 1e3,
      '100 KB': 1e5,
      '1 MB': 1e6,
      '5 MB': 5e6,
      '200 MB': 2e8,
    })) {
      writeFiles(box.dir, { 'flood.cjs': flood(lineBytes) })
      const value = await peakMemory(box, ['test', '--scope', 'a', 'Go.'])
      assert.ok(statSync(box.scope('a', 'history.jsonl')).size >= 200e6)
      rows.push({ name: `peak memory, 200 MB of output in events of ${size}`, value, limit: 120, unit: ' MB' })
    }
    return rows
  })

export const parallel = () =>
  withSandbox({ files: SMALL_REPOSITORY }, async (box) => {
    const names = Array.from({ length: 32 }, (_, index) => `s${index}`)
    const cycle = async (name) => [
      await box.run(['test', '--scope', name, ...GRANT, 'Go.']),
      await box.run(['clean', '--scope', name]),
    ]
    const failures = []
    for (let round = 0; round < 10; round++) {
      failures.push(...(await Promise.all(names.map(cycle))).flat().filter(({ code }) => code !== 0))
    }
    const entries = (dir) => (existsSync(dir) ? readdirSync(dir) : [])
    const left = [
      ...entries(box.scopes),
      ...entries(join(box.repo, '.git/worktrees')),
      ...entries(join(box.repo, '.git')).filter((name) => name.includes('lock')),
      ...box.branches().filter((name) => name !== 'main'),
    ]
    return [
      {
        name: '32 scopes in parallel, ten rounds: failed commands',
        value: failures.length,
        limit: 0,
        detail: failures[0]?.stderr,
      },
      {
        name: '32 scopes in parallel, ten rounds: things left behind',
        value: left.length,
        limit: 0,
        detail: left.join(' '),
      },
    ]
  })
