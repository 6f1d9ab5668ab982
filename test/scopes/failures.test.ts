import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, copyFileSync, cpSync, existsSync, linkSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { findProgram } from '../../lib/core/files/paths.ts'
import { useStandIn } from '../support/evals.ts'
import { bash, CLAUDE, PROJECT, sandbox, writeFiles } from '../support/sandbox.ts'

const isRoot = process.getuid() === 0

test('a missing CLI gives need claude; the worktree goes and the history stays', async (t) => {
  const box = await sandbox(t)
  mkdirSync(join(box.dir, 'bin'))
  for (const name of ['git', 'bash']) symlinkSync(findProgram(name), join(box.dir, 'bin', name))
  const { code, json } = await box.test('a', ['Go.'], { env: { PATH: join(box.dir, 'bin') } })

  assert.deepEqual([code, json.next.need, json.next.action], [3, 'claude', 'ask'])
  assert.match(json.next.run, /^npm install/)
  box.assertNoWorktree('a')
  assert.ok(existsSync(box.scope('a', 'history.jsonl')))
})

test('no sign-in gives need claude, on stderr without --json', async (t) => {
  const box = await sandbox(t)
  const args = ['test', '--scope', 'a', '--allowed-tools', 'Bash', 'Go.']
  const { code, stdout, stderr } = await box.run(args, { env: { ANTHROPIC_API_KEY: '' } })

  assert.deepEqual([code, stdout], [3, ''])
  assert.match(stderr, /need claude.*not signed in.*claude auth login.*then: /s)
  box.assertNoWorktree('a')
  assert.match(box.read(box.scope('a', 'history.jsonl')), /Not logged in/)
})

test("a rejected key ends the run after one retry, not the CLI's ten", async (t) => {
  const box = await sandbox(t, { script: [{ status: 401 }] })
  const { code, json } = await box.test('a', ['Go.'], { env: { CLAUDE_CODE_MAX_RETRIES: '10' } })

  assert.deepEqual([code, json.next.need], [3, 'claude'])
  assert.ok(box.model.requests.length <= 4, `${box.model.requests.length} requests`)
})

test('one 401 that a retry fixes does not end the run', async (t) => {
  const box = await sandbox(t, { script: () => (box.model.requests.length === 1 ? { status: 401 } : 'Fine.') })
  assert.equal((await box.test('a', ['Go.'], { env: { CLAUDE_CODE_MAX_RETRIES: '10' } })).json.text, 'Fine.')
})

test('a sign-in that fails midway leaves the worktree to look into', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [{ name: 'expired', apply: (hooks) => hooks.claudeInvoke.tap('expired', async ({ cwd }, ctx) => {
    await ctx.exec('touch work.txt', { cwd })
    return { outcome: 'not-signed-in', text: 'I have begun.' }
  }) }] }`)
  assert.equal((await box.test('a')).json.next.need, 'claude')
  assert.ok(existsSync(box.scope('a', 'worktree/work.txt')))
})

test('a usage limit gives need limit with the reset time, and the worktree stays', async (t) => {
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': '1900000000',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  }
  const box = await sandbox(t, { script: [{ status: 429, headers }] })
  // The CLI reads those headers only for a subscription.
  const { code, json } = await box.test('a', ['Go.'], {
    env: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'scripted' },
  })

  assert.deepEqual([code, json.next.need, json.resets_at], [3, 'limit', '2030-03-17T17:46:40.000Z'])
  assert.ok(json.next.reason.includes(json.resets_at))
  assert.ok(existsSync(box.scope('a', 'worktree')))
})

test("a limit's `then` runs as it stands, with a prompt from stdin or full of quotes", async (t) => {
  let limited = true
  const box = await sandbox(t, { script: () => (limited ? { status: 429 } : 'Fine.') })
  useStandIn(box)
  const prompt = `It's "quoted" $HOME \`here\`\nand has two lines`
  const stopped = [await box.test('a', [prompt]), await box.test('b', ['-'], { input: prompt })]
  limited = false

  for (const { json } of stopped) {
    assert.equal(json.next.need, 'limit')
    assert.equal((await box.shell(json.next.then)).code, 0)
    assert.ok(box.model.requests.at(-1).text.includes(prompt))
  }
})

test('an agent error exits 1 with the cause, and the worktree stays', async (t) => {
  const box = await sandbox(t, { script: [{ status: 400, message: 'Something broke' }] })
  const { code, json } = await box.test('a')

  assert.deepEqual([code, json.error.code], [1, 'agent.error'])
  assert.match(json.error.message, /Something broke/)
  assert.ok(existsSync(box.scope('a', 'worktree')))
  assert.match((await box.run(['history', '--scope', 'a'])).stdout, /Ended \(error\).*Something broke/)
})

test('denied tool calls and a model fallback are reported on stderr', async (t) => {
  const script = ({ model, step }) =>
    model.includes('haiku') ? [bash('npm publish'), 'Done.'][step] : { status: 404, message: `model: ${model}` }
  const box = await sandbox(t, { script })
  box.configure(`{ claude: { permissionMode: 'default' }, plugins: [{ name: 'fallback', apply: (hooks) =>
    hooks.claudePrepare.tap('fallback', (request) => ({ ...request, extraArgs: ['--fallback-model', 'haiku'] })) }] }`)
  const { code, stderr, json } = await box.json(['test', '--scope', 'a', 'Go.'])

  assert.equal(code, 0)
  assert.match(stderr, /A tool call was denied: Bash npm publish/)
  assert.match(stderr, /The model fell back from \S+ to \S*haiku/)
  assert.deepEqual(json.denials, [{ tool: 'Bash', input: { command: 'npm publish' } }])
})

test('root is asked for an explicit grant, and `then` gives it', { skip: !isRoot && 'needs root' }, async (t) => {
  const box = await sandbox(t, { script: [bash("node -e \"fs.writeFileSync('ran.txt', '')\""), 'Done.'] })
  const { code, json } = await box.json(['test', '--scope', 'a', '--', '--go'])

  assert.deepEqual([code, json.next.need, box.model.requests.length], [3, 'permissions', 0])
  assert.match(json.next.then, /--permission-mode acceptEdits --allowed-tools Bash -- --go$/)
  box.assertNoWorktree('a')
  assert.equal((await box.shell(json.next.then)).code, 0)
  assert.ok(existsSync(box.scope('a', 'worktree/ran.txt')))
})

/** Options that run a command as nobody, from copies that nobody can reach. */
function asNobody(box) {
  mkdirSync(join(box.dir, 'bin'))
  for (const [name, file] of [
    ['claude', realpathSync(CLAUDE)],
    ['node', process.execPath],
  ]) {
    try {
      linkSync(file, join(box.dir, 'bin', name))
    } catch {
      copyFileSync(file, join(box.dir, 'bin', name))
    }
  }
  cpSync(join(PROJECT, 'dist'), join(box.dir, 'dist'), { recursive: true })
  chmodSync(box.dir, 0o755)
  execFileSync('chown', ['-R', '65534:65534', box.home, box.repo, box.env.TMPDIR])
  const reachable = spawnSync(process.execPath, ['-e', '0'], { uid: 65534, cwd: '/' }).status === 0
  const program = [reachable ? process.execPath : join(box.dir, 'bin/node'), join(box.dir, 'dist/skill-writer.cjs')]
  return { uid: 65534, gid: 65534, program, env: { PATH: `${box.dir}/bin:/usr/bin:/bin` } }
}

test('for an ordinary user permissions are skipped, and clean copes with read-only folders', async (t) => {
  const box = await sandbox(t, { script: [bash('mkdir -p cache/a && touch cache/a/b && chmod -R a-w cache'), 'Done.'] })
  const options = isRoot ? asNobody(box) : {}
  const { code, json } = await box.json(['test', '--scope', 'a', 'Go.'], options)

  assert.equal(code, 0)
  assert.equal(JSON.parse(box.read(json.history).split('\n')[0]).permissionMode, 'bypassPermissions')
  assert.ok(existsSync(box.scope('a', 'worktree/cache/a/b')))
  assert.equal((await box.run(['clean', '--scope', 'a'], options)).code, 0)
  assert.ok(!existsSync(box.scope('a')))
})

test("--allowed-tools grants just those tools, whatever mode the user's settings choose", async (t) => {
  const box = await sandbox(t, { script: [bash('touch made.txt'), 'Done.'] })
  writeFiles(box.home, { '.claude/settings.json': '{"permissions": {"defaultMode": "acceptEdits"}}' })
  const { json } = await box.json(['test', '--scope', 'a', '--allowed-tools', 'Read', 'Go.'])
  assert.equal(json.denials.length, 1)
})
