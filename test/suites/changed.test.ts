import assert from 'node:assert/strict'
import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { GRANT } from '../support/sandbox.ts'
import { editSkill, namesRun, SIGN, skillFiles, statusesOf, suiteBox } from '../support/skill-repository.ts'

const planned = async (box, ref = 'HEAD~1') =>
  (await box.json(['suite', '--changed', ref, ...GRANT])).json.plan?.evals.map(({ skill }) => skill.slice(7)) ?? []

test('only the skill that changed reaches the model, beside its version at the ref', async (t) => {
  const box = await suiteBox(t, { ...skillFiles('a'), ...skillFiles('b') })
  box.write(editSkill('b', 'Do as you like.'))
  const done = await box.suite(['--changed', 'HEAD'])
  assert.deepEqual([done.code, namesRun(done), statusesOf(done)], [1, ['b'], { a: 'unchanged', b: 'failed' }])
  assert.equal(done.runs.filter(({ text }) => text.includes(SIGN)).length, 2)
  assert.deepEqual(done.skills.b.touched_by, ['skills/b/SKILL.md'])
})

test('a change touches a skill through its scenarios, and through the files that it shares', async (t) => {
  const box = await suiteBox(t, {
    ...skillFiles('links', { body: 'Read [the style](../../shared/style%20guide.md).' }),
    ...skillFiles('runs', { body: 'Run `tools/lint.sh`.' }),
    ...skillFiles('imports'),
    'skills/imports/scripts/main.js': "import '../../../lib/text'\n",
    ...skillFiles('symlink'),
    ...skillFiles('yaml'),
    'evals/yaml/eval.yaml': 'stimuli:\n  - name: one\n    prompt: Go.\n    rubric:\n      - It goes.\n',
    'shared/style guide.md': 'See terms.md.',
    'shared/terms.md': 'Terms.',
    'shared/logo.txt': 'Logo.',
    'tools/lint.sh': 'true',
    'lib/text.js': '',
    'README.md': 'See skills/runs/SKILL.md.',
  })
  symlinkSync('../../shared/logo.txt', join(box.repo, 'skills/symlink/logo.txt'))
  box.commit({})
  for (const [file, touched] of Object.entries({
    'shared/style guide.md': ['links'],
    'shared/terms.md': ['links'],
    'tools/lint.sh': ['runs'],
    'lib/text.js': ['imports'],
    'shared/logo.txt': ['symlink'],
    'skills/runs/evals/note.md': ['runs'],
    'evals/yaml/eval.yaml': ['yaml'],
    'README.md': [],
  })) {
    box.commit({ [file]: `${box.read(box.repo, file)}\n` })
    assert.deepEqual(await planned(box), touched, file)
  }
  box.commit({ 'CLAUDE.md': 'Be brief.' })
  assert.equal((await planned(box)).length, 5)
  rmSync(join(box.repo, 'tools/lint.sh'))
  box.commit({})
  assert.deepEqual(await planned(box), ['runs'])
})

test("a plugin's hooks touch all its skills, and one of its skills touches no other", async (t) => {
  const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: '$CLAUDE_PLUGIN_ROOT/tools/stop.sh' }] }] } }
  const box = await suiteBox(t, {
    ...skillFiles('a'),
    ...skillFiles('b'),
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'kit', skills: ['./skills/a', './skills/b'] }),
    'hooks/hooks.json': JSON.stringify(hooks),
    'tools/stop.sh': 'true',
  })
  box.commit({ 'tools/stop.sh': 'false' })
  assert.deepEqual(await planned(box), ['a', 'b'])
  box.commit({ ...editSkill('a', `${SIGN} Twice.`), 'README.md': 'New.' })
  assert.deepEqual(await planned(box), ['a'])
})

test('what landed on the base since the branch left it is no part of the change', async (t) => {
  const box = await suiteBox(t, { ...skillFiles('a'), ...skillFiles('b') })
  box.git('branch', 'work')
  box.commit(editSkill('a', `${SIGN} On main.`))
  box.git('checkout', 'work')
  assert.deepEqual(await planned(box, 'main'), [])
  box.commit(editSkill('b', `${SIGN} On the branch.`))
  assert.deepEqual(await planned(box, 'main'), ['b'])
})

test('a new skill and an unchanged one have no old arm, a removed one is named, and each is said', async (t) => {
  const box = await suiteBox(t, { ...skillFiles('a'), ...skillFiles('gone') })
  rmSync(join(box.repo, 'skills/gone'), { recursive: true })
  box.write({ ...skillFiles('new'), 'skills/a/evals/note.md': `${box.read(box.repo, 'skills/a/evals/note.md')}\n` })
  const { code, skills, runs, json } = await box.suite(['--changed', 'HEAD', '--runners', '1', '--baselines', '0'])
  assert.deepEqual([code, runs.length], [0, 2])
  assert.match(skills.new.notes[0], /HEAD has no skill in this folder/)
  assert.match(skills.a.notes[0], /the same at HEAD/)
  assert.match(json.suite.notes[0], /removes or moves skills\/gone\/SKILL.md/)
})

test('a shared file whose change the runs would not get fails its skill', async (t) => {
  const box = await suiteBox(t, { ...skillFiles('a', { body: `${SIGN} Run tools/lint.sh.` }), 'tools/lint.sh': 'true' })
  box.write({ 'tools/lint.sh': 'false' })
  const { code, skills, runs } = await box.suite(['--changed', 'HEAD'])
  assert.deepEqual([code, runs], [1, []])
  assert.match(skills.a.detail, /tools\/lint.sh.*Commit the change/)
})
