import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { evalBox, SIGNED, scenario } from '../support/evals.ts'
import { bash, GRANT, isAlive, PROJECT, SKILL_WRITER, sandbox, skillText, until } from '../support/sandbox.ts'
import { editSkill, SIGN, skillFiles, suiteBox } from '../support/skill-repository.ts'

const DENO = [join(PROJECT, 'node_modules/.bin/deno'), 'run', '-A']
const ENTRIES = { 'the build': SKILL_WRITER, 'the source': join(PROJECT, 'scripts/skill-writer.ts') }

async function denoBox(t, entry, options) {
  const box = await sandbox(t, { ...options, program: [...DENO, entry] })
  box.env.DENO_NO_UPDATE_CHECK = '1'
  return box
}

for (const [name, entry] of Object.entries(ENTRIES)) {
  test(`on Deno, ${name} runs test, ask, history, doctor and clean under a TypeScript config`, async (t) => {
    const script = [bash('touch made.txt'), 'Done.', 'Because.']
    const box = await denoBox(t, entry, { script, files: { 'notes/SKILL.md': skillText('notes', 'THE-BODY') } })
    box.configure(
      "{ plugins: [promptPreamble('Be brief.' as string)] }",
      "import { promptPreamble } from 'skillwright/plugins'",
    )

    const first = await box.test('a', ['--skill', 'notes', '-'], { input: 'From stdin.' })
    assert.deepEqual([first.json.text, first.stderr], ['Done.', ''])
    assert.match(box.model.requests[0].text, /THE-BODY.*Be brief\.\n\nFrom stdin\./s)
    assert.equal((await box.json(['ask', '--scope', 'a', 'Why?'])).json.text, 'Because.')
    assert.deepEqual((await box.json(['history', '--scope', 'a'])).json.files_changed, [
      { path: 'made.txt', change: 'added' },
    ])
    assert.equal((await box.json(['doctor'])).code, 0)
    assert.equal((await box.run(['clean', '--all'])).code, 0)
    box.assertNoWorktree('a')
    assert.deepEqual(readdirSync(box.scopes), [])
  })

  test(`on Deno, ${name} gives needs whose \`then\` runs`, async (t) => {
    const box = await denoBox(t, entry, { script: () => (box.model.requests.length === 1 ? { status: 429 } : 'Done.') })
    assert.equal((await box.shell((await box.test('a')).json.next.then)).code, 0)
    box.commit({ '.skillrc': 'claude: { bin: ./absent }' })
    assert.equal((await box.test('a')).json.next.need, 'claude')
  })

  test(`on Deno, ${name} creates, validates, lists, runs and packages a skill`, async (t) => {
    const box = await denoBox(t, entry)
    for (const args of [
      ['create', 'notes', '--context', 'fork'],
      ['validate'],
      ['catalog'],
      ['show', 'notes'],
      ['run', 'notes'],
      ['package', 'notes'],
    ]) {
      assert.equal((await box.json(args)).code, 0, args[0])
    }
  })

  test(`on Deno, ${name} runs an eval`, async (t) => {
    const box = await evalBox(t, { scenarios: { 'a.md': scenario(`${SIGNED}\n2. Says so\n   - regex: Signed`) } })
    const options = { program: [...DENO, entry], env: { DENO_NO_UPDATE_CHECK: '1' } }
    assert.equal((await box.evaluate([], options)).json.summary.verdict, 'Ready')
    box.assertTidy()
  })

  test(`on Deno, ${name} cleans up after SIGINT`, async (t) => {
    const box = await denoBox(t, entry, { script: [bash('echo $$ > ~/draft; mv ~/draft ~/pid; sleep 100')] })
    const { child, done } = box.start(['test', '--scope', 'a', ...GRANT, 'Go.'])
    await until(() => existsSync(join(box.home, 'pid')), 'the agent')
    child.kill('SIGINT')

    assert.equal((await done).code, 130)
    assert.ok(!isAlive(box.read(box.home, 'pid')))
    box.assertNoWorktree('a')
  })

  test(`on Deno, the agent of ${name} ends after SIGKILL`, async (t) => {
    const box = await denoBox(t, entry, { script: [bash('echo $$ $PPID > ~/draft; mv ~/draft ~/pids; sleep 100')] })
    // Deno's npm package starts the real program as a child, which the signal would miss.
    const deno = execFileSync(DENO[0], ['eval', 'console.log(Deno.execPath())'], { encoding: 'utf8' }).trim()
    const { child } = box.start(['test', '--scope', 'a', ...GRANT, 'Go.'], { program: [deno, 'run', '-A', entry] })
    await until(() => existsSync(join(box.home, 'pids')), 'the agent')
    const pids = box.read(box.home, 'pids').match(/\d+/g)
    child.kill('SIGKILL')
    await until(() => !pids.some(isAlive), 'the agent to end')
    assert.equal(box.model.requests.length, 1)
  })
}

test('on Deno, a suite runs what changed, and reuses the rest', async (t) => {
  const box = await suiteBox(t, skillFiles('a'))
  const onDeno = { program: [...DENO, SKILL_WRITER], env: { DENO_NO_UPDATE_CHECK: '1' } }
  await box.suite(['--runners', '1'], onDeno)
  box.write(editSkill('a', `${SIGN} More.`))
  const { code, runs, json } = await box.suite(['--runners', '1', '--changed', 'HEAD'], onDeno)
  assert.deepEqual([code, runs.length, json.suite.reused], [0, 1, 2])
})
