import assert from 'node:assert/strict'
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { STAND_IN, structured, useConfig } from '../support/evals.ts'
import { bash, GRANT, writeFiles } from '../support/sandbox.ts'
import { BY_GRADER, editSkill, SIGN, signer, skillFiles, suiteBox } from '../support/skill-repository.ts'

const ONCE = ['--runners', '1']
const reusedIn = ({ json }) => json.suite.reused

/** The results of the one eval of a suite. */
function readEval(box, { skills }) {
  const dir = join(Object.values(skills).find(({ evals }) => evals.length > 0).evals[0].run_dir, '../../reports')
  return JSON.parse(
    box.read(
      dir,
      readdirSync(dir).findLast((name) => name.endsWith('-report.json')),
    ),
  )
}

test('a change pays only for the new version, the report says so, and --fresh and eval pay for all', async (t) => {
  const box = await suiteBox(t, skillFiles('a', { criteria: BY_GRADER }))
  await box.suite()
  box.commit(editSkill('a', `${SIGN} A new line.`))
  const changed = ['--changed', 'HEAD~1']
  const { runs, graders, reused } = (await box.json(['suite', ...GRANT, ...changed])).json.plan
  assert.deepEqual([runs, graders, reused], [2, 2, 3])

  const done = await box.suite(changed)
  assert.deepEqual([done.code, done.runs.length, done.graders.length, reusedIn(done)], [0, 2, 2, 3])
  assert.ok(done.runs.every(({ text }) => text.includes('A new line.')))
  assert.equal(done.json.suite.cost_usd.toFixed(2), '0.04')
  const { caveats } = readEval(box, done).summary
  assert.match(caveats.join('\n'), /3 runs came from an eval of \d{4}-.* with the same inputs/)
  assert.match(caveats.join('\n'), /3 runs came from an agent that does not say which model/)

  assert.equal((await box.suite([...changed, '--fresh'])).runs.length, 5)
  const before = box.model.requests.length
  await box.json(['eval', './skills/a', '--yes', ...GRANT])
  assert.equal(box.model.requests.length - before, 6)
})

test('whatever can change a result is in the key', async (t) => {
  const files = {
    ...editSkill('a', SIGN),
    'skills/a/evals/evals.json': JSON.stringify({
      evals: [{ id: 1, prompt: 'Write the a note.', files: ['evals/files/in.txt'], expectations: ['It is signed.'] }],
    }),
    'skills/a/evals/files/in.txt': 'One.',
  }
  const box = await suiteBox(t, files)
  const suiteFile = 'skills/a/evals/evals.json'
  const useVersion = (version) => writeFiles(box.dir, { 'bin/claude': `#!/bin/sh\necho ${version}\n` })
  useVersion('1.0.0')
  box.env.PATH = `${box.dir}/bin:${box.env.PATH}`
  const flags = [...ONCE]
  await box.suite(flags)
  assert.equal(reusedIn(await box.suite(flags)), 1)
  for (const [what, change] of Object.entries({
    workspace: () => box.commit({ 'README.md': 'Other.' }),
    input: () => box.write({ 'skills/a/evals/files/in.txt': 'Two.' }),
    prompt: () => box.write({ [suiteFile]: box.read(box.repo, suiteFile).replace('note.', 'note now.') }),
    model: () => flags.push('--model', 'other'),
    grant: () => flags.push('--allowed-tools', 'Read'),
    limit: () => flags.push('--timeout', '99'),
    version: () => useVersion('1.0.1'),
    instructions: () => writeFiles(box.home, { '.claude/CLAUDE.md': 'Be brief.' }),
    settings: () => writeFiles(box.home, { '.claude/settings.json': '{"effortLevel":"low"}' }),
    config: () => useConfig(box, { plugins: [STAND_IN], evals: { maxReplies: 1 } }),
  })) {
    change()
    const done = await box.suite(flags)
    assert.deepEqual([reusedIn(done), done.runs.length], [0, 2], what)
  }
  // What is hidden from the baseline is not.
  box.commit({ ...editSkill('a', `${SIGN} More.`), 'skills/a/evals/files/unused.txt': '' })
  writeFiles(box.home, { '.claude/skills/a/SKILL.md': 'An installed copy.' })
  assert.equal(reusedIn(await box.suite(flags)), 1)
})

test('a run counts once in an eval, though two scenarios share a task or more runs are wanted', async (t) => {
  const files = skillFiles('a')
  const box = await suiteBox(t, files)
  await box.suite(ONCE)
  box.write({ 'skills/a/evals/twin.md': files['skills/a/evals/note.md'] })
  const done = await box.suite([...ONCE, '--baselines', '2'])
  assert.deepEqual([reusedIn(done), done.runs.length], [1, 5])
  const rounds = await box.suite(['--until-clear', '--max-rounds', '3'])
  const origins = readEval(box, rounds).scenarios.flatMap(({ runs }) => runs.flatMap(({ reused }) => reused ?? []))
  assert.deepEqual([origins.length, new Set(origins.map(({ run_id, id }) => run_id + id)).size], [4, 4])
})

test('new criteria grade a reused run again, unless a command must see its workspace', async (t) => {
  const box = await suiteBox(t, skillFiles('a'))
  await box.suite(ONCE)
  box.write(skillFiles('a', { criteria: '1. [Outcome] It is plain.\n   - regex: Plain' }))
  const regraded = await box.suite(ONCE)
  const rates = regraded.skills.a.evals[0].summary.arms.map(({ pass_rate }) => pass_rate)
  assert.deepEqual([reusedIn(regraded), rates], [1, [0, 1]])
  box.write(skillFiles('a', { criteria: '1. [Outcome] It builds.\n   - command: `true`' }))
  assert.equal(reusedIn(await box.suite(ONCE)), 0)
})

test('a run that read the history, an old run and a damaged one are made anew', async (t) => {
  const runner = (request) => (request.step === 0 ? bash('git log') : signer(request))
  const box = await suiteBox(t, skillFiles('a'), { runner })
  await box.suite(ONCE)
  assert.equal(reusedIn(await box.suite(ONCE)), 1)
  box.commit({})
  assert.equal(reusedIn(await box.suite(ONCE)), 0)

  const kept = join(box.home, '.claude/skill-tests/_suites/reusable')
  for (const file of readdirSync(kept, { recursive: true }).filter((path) => path.endsWith('transcript.json')))
    writeFileSync(join(kept, file), '{')
  const damaged = await box.suite(ONCE)
  assert.deepEqual([damaged.code, reusedIn(damaged)], [0, 0])
  assert.match(damaged.stderr, /is not reused: .*damaged/)

  useConfig(box, { plugins: [STAND_IN], evals: { reuseDays: 1e-9 } })
  await box.suite(ONCE)
  assert.deepEqual(
    [
      reusedIn(await box.suite(ONCE)),
      readdirSync(kept, { recursive: true }).filter((path) => path.endsWith('kept.json')).length,
    ],
    [0, 2],
  )
})

test('the new runs meet the user that a reused run met', async (t) => {
  const runner = (request) => ['Who is it for?'][request.step] ?? signer(request)
  const box = await suiteBox(t, skillFiles('a'), { runner, persona: () => structured({ done: false, reply: 'Ann.' }) })
  await box.suite(ONCE)
  box.roles.persona = () => structured({ done: false, reply: 'Bob.' })
  const done = await box.suite(ONCE)
  assert.deepEqual([reusedIn(done), done.personas, box.model.requests.at(-1).text.includes('Ann.')], [1, [], true])
})

test("when Claude Code's default model moves, the runs of the old one are made anew, and that is said", async (t) => {
  const box = await suiteBox(t, skillFiles('a'), { realCli: true })
  const on = (model) => box.suite(ONCE, { env: { ANTHROPIC_MODEL: model } })
  await on('claude-old')
  const moved = await on('claude-new')
  assert.deepEqual(
    [moved.code, reusedIn(moved), moved.runs.map(({ model }) => model)],
    [0, 0, ['claude-new', 'claude-new']],
  )
  assert.match(moved.skills.a.notes[0], /moved from claude-old to claude-new/)
  const same = await on('claude-new')
  assert.deepEqual([reusedIn(same), same.runs.length, same.skills.a.notes], [1, 1, []])
})

test('another skill is in the workspace, and so in the key, only if it is loaded or named', async (t) => {
  const runner = (request) => (request.step === 0 ? bash('find . -name SKILL.md') : signer(request))
  const files = {
    ...skillFiles('a', { body: `${SIGN} Then use the helper skill, and read ../../docs/more.md.` }),
    ...Object.assign({}, ...['helper', 'linked', 'copied', 'cited', 'stranger'].map((name) => skillFiles(name))),
    'docs/more.md': 'See ../skills/cited/SKILL.md.',
    '.claude/skills/copied/SKILL.md': editSkill('copied', SIGN)['skills/copied/SKILL.md'],
  }
  const box = await suiteBox(t, files, { runner })
  symlinkSync('../../skills/linked', join(box.repo, '.claude/skills/linked'))
  box.commit({})
  const suite = (...flags) => box.suite(['skills/a', ...ONCE, ...flags])
  const found = () => [...box.model.requests.at(-1).text.matchAll(/^\.\/(.*)\/SKILL.md$/gm)].map(([, dir]) => dir)
  const kept = ['.claude/skills/copied', 'skills/cited', 'skills/copied', 'skills/helper', 'skills/linked']
  for (const workspace of ['worktree', 'private']) {
    await suite('--workspace', workspace)
    assert.deepEqual(
      found()
        .filter((dir) => dir !== 'skills/a')
        .sort(),
      kept,
      workspace,
    )
  }
  box.commit(editSkill('stranger', 'Other.'))
  assert.equal(reusedIn(await suite()), 1)
  box.commit(editSkill('helper', 'Other.'))
  assert.equal(reusedIn(await suite()), 0)

  box.write({ 'skills/a/evals/note.md': files['skills/a/evals/note.md'].replace('note.', 'note about skills/.') })
  await suite()
  assert.ok(found().includes('skills/stranger'))
})
