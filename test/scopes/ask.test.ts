import assert from 'node:assert/strict'
import { appendFileSync, existsSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { useStandIn } from '../support/evals.ts'
import { bash, sandbox } from '../support/sandbox.ts'

test('ask continues exactly that conversation with its settings, from anywhere, and appends', async (t) => {
  const box = await sandbox(t, {
    script: ['First answer.', bash("node -e \"fs.writeFileSync('asked.txt', '')\""), 'Because.'],
  })
  const first = await box.test('a', ['FIRST-PROMPT'])
  await box.shell('echo OTHER-CONVERSATION | claude --print', { cwd: box.scope('a', 'worktree') })
  const before = box.read(box.scope('a', 'history.jsonl'))
  const { json, stderr } = await box.json(['ask', '--scope', 'a', 'Why?'], { cwd: box.home })

  assert.equal(json.text, 'Because.')
  assert.equal(stderr, '')
  assert.match(box.model.requests.at(-1).text, /FIRST-PROMPT.*First answer\..*Why\?/s)
  assert.doesNotMatch(box.model.requests.at(-1).text, /OTHER-CONVERSATION/)
  assert.ok(existsSync(box.scope('a', 'worktree/asked.txt')), 'Bash is still granted')
  const after = box.read(box.scope('a', 'history.jsonl'))
  assert.ok(after.startsWith(before))
  const total = JSON.parse(after.trim().split('\n').at(-1)).total_cost_usd
  assert.ok(Math.abs(first.json.usage.cost_usd + json.usage.cost_usd - total) < 1e-9, 'each call reports its own cost')
})

test('ask prints nothing without --json, and keeps the scope when the agent cannot start', async (t) => {
  const box = await sandbox(t)
  await box.test('a')
  assert.deepEqual(await box.run(['ask', '--scope', 'a', '-'], { input: 'Why?' }), { code: 0, stdout: '', stderr: '' })

  const { code, json } = await box.json(['ask', '--scope', 'a', 'Why?'], { env: { ANTHROPIC_API_KEY: '' } })
  assert.deepEqual([code, json.next.need], [3, 'claude'])
  assert.equal((await box.json(['ask', '--scope', 'a', 'Once more?'])).code, 0)
})

test('ask refuses a scope that does not exist or has lost its worktree', async (t) => {
  const box = await sandbox(t)
  useStandIn(box)
  const none = await box.json(['ask', '--scope', 'notes', 'Why?'])
  assert.deepEqual([none.code, none.json.error.code], [2, 'scope.missing'])
  assert.ok(!existsSync(box.scopes))

  await box.test('notes')
  assert.match((await box.json(['ask', '--scope', 'ntoes', 'Why?'])).json.error.hint, /Did you mean "notes"/)
  rmSync(box.scope('notes', 'worktree'), { recursive: true })
  assert.equal((await box.json(['ask', '--scope', 'notes', 'Why?'])).json.error.code, 'scope.no-worktree')
  assert.ok(existsSync(box.scope('notes', 'history.jsonl')))
})

test('history shows messages, numbered tool calls, changed files and cost, over test and ask', async (t) => {
  const script = [
    {
      text: 'Looking \x1b[31mnow.',
      ...bash('echo new > "né w.txt"; rm gone.txt; git commit -qam x; echo more >> kept.txt'),
    },
    'Finished.',
    bash('seq 1 3000; exit 3'),
    'It failed.',
  ]
  const box = await sandbox(t, { script, files: { 'gone.txt': 'x', 'kept.txt': 'x' } })
  await box.test('a', ['Tidy up.'])
  for (const file of ['history.jsonl', 'transcript.jsonl']) appendFileSync(box.scope('a', file), '{"type":"half a li')
  await box.json(['ask', '--scope', 'a', 'Count.'])
  const { stdout } = await box.run(['history', '--scope', 'a'])
  const { json } = await box.json(['history', '--scope', 'a'])

  assert.match(
    stdout,
    /User:\n {2}Tidy up\..*\[1\] Bash echo new.*Finished\..*Count\..*\[2\] Bash seq.*failed: .*Cost: \$0\.\d+/s,
  )
  assert.ok(!stdout.includes('\x1b'), 'the agent cannot write to the terminal')
  assert.deepEqual(json.files_changed, [
    { path: 'gone.txt', change: 'deleted' },
    { path: 'kept.txt', change: 'modified' },
    { path: 'né w.txt', change: 'added' },
  ])
  assert.ok(json.entries.findLast((entry) => entry.type === 'tool_call').result.omitted_characters > 0)
  assert.match(box.read(box.scope('a', 'history.jsonl')), /half a li\n\{/)
})
