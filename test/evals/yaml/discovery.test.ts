import assert from 'node:assert/strict'
import { test } from 'node:test'
import { SIGNED, scenario } from '../../support/evals.ts'
import { loadProject, stimulus } from '../../support/yaml-suites.ts'

const SUITE = stimulus('rubric: [It is polite.]')
const idsOf = ({ scenarios }) => scenarios.map(({ id }) => id)
const IN_PLUGIN = { skill: 'plugins/office/skills/notes' }

test("a suite is found in each of its usual places, and another skill's is not", async (t) => {
  const project = { '.vally.yaml': 'paths: { evals: [quality/] }', 'tests/other/notes/eval.yaml': SUITE }
  for (const place of [
    'tests/office/notes/eval.yaml',
    'evals/notes/eval.yml',
    'quality/notes/smoke.eval.yaml',
    'plugins/office/skills/notes/eval.yaml',
    'plugins/office/skills/notes/evals/eval.yaml',
  ]) {
    const { scenarios, dir } = await loadProject(t, { ...project, [place]: SUITE }, IN_PLUGIN)
    assert.deepEqual(
      scenarios.map(({ source }) => source),
      [`${dir}/${place}`],
    )
  }
})

test("a suite's own files are no scenarios, and the scenarios beside it still are", async (t) => {
  const found = await loadProject(t, {
    'skills/notes/evals/eval.yaml': stimulus('environment: { files: [{ src: repo, dest: . }] }\nrubric: [Polite.]'),
    'skills/notes/evals/repo/guide.md': scenario(SIGNED),
    'skills/notes/evals/repo/eval.yaml': SUITE,
    'skills/notes/evals/repo/case/prompt.md': 'A fixture.',
    'skills/notes/evals/mine.md': scenario(SIGNED),
  })
  assert.deepEqual([idsOf(found), found.skipped], [['a-note', 'mine'], []])
})

test("a suite's case.yaml or prompt.md does not make its folder a plugin's case", async (t) => {
  const one = (prompt) => `input: { prompt: ${prompt} }\nexpect: { must_contain: [a] }`
  const found = await loadProject(t, {
    'skills/notes/evals/eval.yaml': 'cases: { files: [evals/case.yaml, evals/more/case.yaml] }',
    'skills/notes/evals/case.yaml': one('First.'),
    'skills/notes/evals/more/case.yaml': one('Second.'),
  })
  assert.deepEqual(
    found.scenarios.map(({ task }) => task.prompt),
    ['First.', 'Second.'],
  )
})

test('a second copy of a suite, and one of an unknown format, are named', async (t) => {
  const found = await loadProject(t, {
    'skills/notes/evals/eval.yaml': SUITE,
    'skills/notes/evals/eval.vally.yaml': SUITE,
    'skills/notes/evals/other.yaml': 'tests: [{ vars: { a: 1 } }]',
    'skills/notes/evals/settings.yaml': 'colour: red',
  })
  assert.deepEqual([idsOf(found), found.skipped.length], [['a-note'], 2])
  assert.match(found.skipped[0], /eval.vally.yaml was left out: eval.yaml has the same cases/)
  assert.match(found.skipped[1], /other.yaml was left out: it is in no format that eval reads/)
})

test('--scenarios reads a suite by any name, and refuses a YAML file that has nothing to run', async (t) => {
  const files = {
    'mine.yaml': SUITE,
    'task.yaml': 'inputs: { prompt: Hello. }',
    'broken.yaml': 'stimuli:\n - a\n b: 1',
  }
  assert.deepEqual(idsOf(await loadProject(t, files, { given: 'mine.yaml' })), ['a-note'])
  await assert.rejects(loadProject(t, files, { given: 'task.yaml' }), /Name the eval.yaml that lists it/)
  await assert.rejects(loadProject(t, files, { given: 'broken.yaml' }), /broken.yaml: not valid YAML at line 3/)
})

test("a plugin's cases are found past a stray file, and where its manifest puts them", async (t) => {
  const plugin = (manifest, more) => ({
    '.claude-plugin/plugin.json': JSON.stringify(manifest),
    'skills/.DS_Store': '',
    'skills/README.md': '',
    'evals/usual.md': scenario(SIGNED),
    'quality/cases/moved.md': scenario(SIGNED),
    ...more,
  })
  assert.deepEqual(idsOf(await loadProject(t, plugin({}))), ['usual'])
  assert.deepEqual(idsOf(await loadProject(t, plugin({ experimental: { evals: './quality/cases' } }))), ['moved'])
  assert.deepEqual(idsOf(await loadProject(t, plugin({}, { 'skills/other/SKILL.md': '' }))), [])
})
