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
    ...skillFiles('yaml'),
    'evals/yaml/eval.yaml': 'stimuli:\n  - name: one\n    prompt: Go.\n    rubric:\n      - It goes.\n',
    'shared/style guide.md': 'See terms.md.',
    'shared/terms.md': 'Terms.',
    'tools/lint.sh': 'true',
    'lib/text.js': '',
    ...skillFiles('quotes', { body: 'Follow “../../shared/changelog-format.md”—and all of ../../kit/.' }),
    'shared/changelog-format.md': '',
    'kit/index.md': 'See ../docs/deep.md.',
    'docs/deep.md': '',
    'docs/rules.md': '',
    'tools/stop.sh': '',
    '.claude/settings.json': '{"hooks": {"Stop": [{"command": "$CLAUDE_PROJECT_DIR/tools/stop.sh"}]}}',
    'README.md': 'See skills/runs/SKILL.md.',
  })
  for (const [file, touched] of Object.entries({
    'shared/style guide.md': ['links'],
    'shared/terms.md': ['links'],
    'tools/lint.sh': ['runs'],
    'lib/text.js': ['imports'],
    'shared/changelog-format.md': ['quotes'],
    'docs/deep.md': ['quotes'],
    'skills/runs/evals/note.md': ['runs'],
    'evals/yaml/eval.yaml': ['yaml'],
    'README.md': [],
  })) {
    box.commit({ [file]: `${box.read(box.repo, file)}\n` })
    assert.deepEqual(await planned(box), touched, file)
  }
  for (const file of ['CLAUDE.md', 'docs/rules.md', 'tools/stop.sh']) {
    box.commit({ [file]: 'Follow @docs/rules.md. The code is in lib/text.js.' })
    assert.equal((await planned(box)).length, 5, file)
  }
  box.commit({ 'lib/text.js': 'Other.', 'tools/stop.sh': '' })
  box.commit({ 'lib/text.js': 'Again.' })
  assert.deepEqual(await planned(box), ['imports'])
  rmSync(join(box.repo, 'tools/lint.sh'))
  box.commit({})
  assert.deepEqual(await planned(box), ['runs'])
})

test("a plugin's hooks touch all its skills, and one of its skills touches no other", async (t) => {
  const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: '$CLAUDE_PLUGIN_ROOT/tools/stop.sh' }] }] } }
  const box = await suiteBox(t, {
    ...skillFiles('a'),
    ...skillFiles('b'),
    '.claude-plugin/plugin.json': JSON.stringify({
      name: 'kit',
      skills: ['./skills/a', './skills/b'],
      agents: ['./team/r.md'],
    }),
    'hooks/hooks.json': JSON.stringify(hooks),
    'tools/stop.sh': 'true',
  })
  box.commit({ 'tools/stop.sh': 'false' })
  assert.deepEqual(await planned(box), ['a', 'b'])
  box.commit({ 'team/r.md': 'An agent.' })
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

test('a change that no run would get fails its skill: an uncommitted one, or one behind a link', async (t) => {
  const box = await suiteBox(t, {
    ...skillFiles('a', { body: `${SIGN} Run tools/lint.sh.` }),
    ...skillFiles('b'),
    '.claude-plugin/plugin.json': '{"name": "kit"}',
    'tools/lint.sh': 'true',
    'shared/style.md': '',
  })
  symlinkSync('../../shared/style.md', join(box.repo, 'skills/b/style.md'))
  box.commit({})
  box.write({ 'tools/lint.sh': 'false', 'shared/style.md': 'Other.' })
  const { code, skills, runs } = await box.suite(['--changed', 'HEAD'])
  assert.deepEqual([code, runs], [1, []])
  assert.match(skills.a.detail, /tools\/lint.sh.*Commit the change/)
  assert.match(skills.b.detail, /shared\/style.md.*Put a copy/)
})

test('a link that leads to another skill is a change, and what git cannot see is said', async (t) => {
  const version = (name, body) =>
    Object.entries(skillFiles('a', { body })).map(([path, text]) => [`${name}/${path}`, text])
  const files = Object.fromEntries([...version('v1', SIGN), ...version('v2', 'Do as you like.')])
  const box = await suiteBox(t, { ...files, ...skillFiles('reports'), '.gitignore': '/skills/mine\n' })
  for (const name of ['v1', 'v2']) {
    rmSync(join(box.repo, 'skills/a'), { force: true })
    symlinkSync(`../${name}/skills/a`, join(box.repo, 'skills/a'))
    box.commit(editSkill('reports', `${SIGN} ${name}`))
  }
  box.write(skillFiles('mine'))
  const done = await box.suite([
    'skills',
    '--changed',
    'HEAD~1',
    '--until-clear',
    '--baselines',
    '0',
    '--max-rounds',
    '2',
    '--out',
    '.',
  ])
  assert.deepEqual(statusesOf(done), { a: 'failed', mine: 'unchanged', reports: 'passed' })
  assert.match(done.skills.a.detail, /^Broken/)
  assert.match(done.skills.mine.notes[0], /git does not track/)
})
