import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { useStandIn } from '../support/evals.ts'
import { bash, GRANT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'

const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('test runs the agent in a worktree on its own branch, keeps the stream, and prints nothing', async (t) => {
  const box = await sandbox(t, { script: [bash('echo made > made.txt'), 'All done.'] })
  const result = await box.run(['test', '--scope', 'first', ...GRANT, 'Make a file.'])

  assert.deepEqual(result, { code: 0, stdout: '', stderr: '' })
  assert.equal(box.read(box.scope('first', 'worktree/made.txt')), 'made\n')
  assert.equal(box.gitIn(box.scope('first', 'worktree'), 'branch', '--show-current'), 'skill-writer/first')
  assert.equal(box.git('status', '--porcelain'), '')
  assert.match(box.model.requests[0].text, /Make a file\./)
  const history = lines(box.read(box.scope('first', 'history.jsonl')))
  assert.equal(history[0].subtype, 'init')
  assert.equal(history[0].cwd, box.scope('first', 'worktree'))
  assert.equal(history.at(-1).result, 'All done.')
})

test('--json gives the paths, the final text and the usage', async (t) => {
  const box = await sandbox(t, { script: ['The answer.'] })
  const { json } = await box.test('j')

  assert.equal(json.ok, true)
  assert.equal(json.text, 'The answer.')
  assert.equal(json.worktree, box.scope('j', 'worktree'))
  assert.equal(json.history, box.scope('j', 'history.jsonl'))
  const result = lines(box.read(json.history)).at(-1)
  assert.ok(result.total_cost_usd > 0)
  assert.equal(json.usage.cost_usd, result.total_cost_usd)
  assert.equal(json.usage.input_tokens, result.usage.input_tokens)
})

test("the repository's CLAUDE.md and hooks apply, even under a parent agent's modes", async (t) => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo FROM-THE-HOOK' }] }] }
  const files = { 'CLAUDE.md': 'FROM-CLAUDE-MD', '.claude/settings.json': JSON.stringify({ hooks }) }
  const box = await sandbox(t, { files })
  await box.test('a', ['Go.'], { env: { CLAUDE_CODE_SIMPLE: '1', CLAUDE_CODE_SAFE_MODE: '1', CLAUDECODE: '1' } })

  assert.match(box.model.requests[0].text, /FROM-CLAUDE-MD/)
  assert.match(box.model.requests[0].text, /FROM-THE-HOOK/)
})

test('nothing of an earlier run reaches a scope that is made anew, auto-memory included', async (t) => {
  const box = await sandbox(t, {
    script: [bash('echo x > old.txt && git add -A && git commit -qm EARLIER-COMMIT'), 'Done.'],
  })
  writeFiles(box.home, {
    [`.claude/projects/${box.repo.replace(/[^a-zA-Z0-9]/g, '-')}/memory/MEMORY.md`]: 'REMEMBERED',
  })
  await box.shell('echo hello | claude --print --tools ""')
  assert.match(box.model.requests[0].text, /REMEMBERED/, 'the CLI on its own does load that memory')

  await box.test('a', ['EARLIER-PROMPT'])
  box.model.requests.length = 0
  await box.test('a', ['Later.'])

  assert.doesNotMatch(box.model.requests[0].text, /EARLIER|REMEMBERED/)
  assert.equal(lines(box.read(box.scope('a', 'history.jsonl'))).filter((line) => line.type === 'result').length, 1)
})

test('a prompt stays text, whether it looks like a flag, holds shell syntax or comes on stdin', async (t) => {
  const box = await sandbox(t)
  const prompt = '- fix "this" $(touch pwned) `touch pwned` --model x'
  const long = `${'word '.repeat(40_000)}THE-END`
  await box.test('a', [prompt])
  await box.test('b', ['-'], { input: long })
  await box.test('c', ['-'], { input: Buffer.from('\ufeffaus PowerShell: größer', 'utf16le') })

  assert.ok(box.model.requests[0].text.includes(prompt))
  assert.ok(box.model.requests[1].text.includes(long))
  assert.ok(box.model.requests[2].text.includes('aus PowerShell: größer'))
  assert.deepEqual(readdirSync(box.scope('a', 'worktree')).sort(), ['.claude', '.git', 'README.md'])
})

test('--dir names the repository, from anywhere and whatever GIT_DIR says', async (t) => {
  const box = await sandbox(t, { script: [bash('git branch --show-current'), 'Done.'], files: { 'src/a.txt': 'a' } })
  box.gitIn(box.home, 'init', 'other')
  const env = { GIT_DIR: join(box.home, 'other/.git') }
  const { json } = await box.test('a', ['--dir', 'repo/src', 'Go.'], { cwd: box.dir, env })

  assert.equal(json.repo, box.repo)
  assert.ok(existsSync(box.scope('a', 'worktree/src/a.txt')))
  assert.ok(box.model.requests[1].messages.some((message) => message.text === 'skill-writer/a'))
})

test('uncommitted changes are named on stderr and do not reach the run', async (t) => {
  const box = await sandbox(t)
  box.write({ 'README.md': 'Edited.', '.claude/skills/draft/SKILL.md': skillText('draft', 'x', 'UNCOMMITTED') })
  box.write({
    '.claude/commands/c.md': skillText('c', 'x', 'UNCOMMITTED'),
    '.claude/agents/g.md': skillText('g', 'x', 'UNCOMMITTED'),
  })
  const { stderr } = await box.test('a')
  box.gitIn(box.scope('a', 'worktree'), 'clean', '-fd')
  await box.json(['ask', '--scope', 'a', 'And now?'])

  assert.match(stderr, /2 uncommitted changes that the run will not see: README\.md, \.claude\//)
  assert.doesNotMatch(box.model.requests[1].text, /UNCOMMITTED/)
})

test('an uncommitted skill that is given with --skill is not called unseen', async (t) => {
  const box = await sandbox(t)
  useStandIn(box)
  box.write({ 'skills/draft/SKILL.md': skillText('draft') })
  assert.equal((await box.test('a', ['--skill', 'skills/draft', 'Go.'])).stderr, '')
})

test('a failing post-checkout hook is reported, and the run goes on', async (t) => {
  const box = await sandbox(t)
  useStandIn(box)
  box.write({ '.git/hooks/post-checkout': '#!/bin/sh\necho no husky here >&2\nexit 1\n' })
  const { code, stderr } = await box.test('a')

  assert.equal(code, 0)
  assert.match(stderr, /post-checkout hook failed.*no husky here/)
  assert.ok(existsSync(box.scope('a', 'worktree/README.md')))
})
