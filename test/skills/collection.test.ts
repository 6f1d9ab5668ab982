import assert from 'node:assert/strict'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { test } from 'node:test'
import { sandbox, skillText, writeFiles } from '../support/sandbox.ts'

/** A skill in each folder, named after it, whose body says where it is. */
const skillsAt = (...dirs) =>
  Object.fromEntries(dirs.map((dir) => [`${dir}/SKILL.md`, skillText(dir.split('/').at(-1), `In ${dir}.`)]))
const configured = (...dirs) => ({ '.skillrc': JSON.stringify({ skills: { collectionDirs: dirs } }) })
const placesOf = (box, paths) => paths.map((path) => relative(box.repo, dirname(path))).sort()

async function listed(box, args = []) {
  const { skills } = (await box.json(['catalog', ...args])).json
  return placesOf(
    box,
    skills.filter(({ in_collection }) => in_collection).map(({ path }) => path),
  )
}

test("after init, the repository's own skills are listed, and its fixtures and copies are named as left out", async (t) => {
  const own = [
    '.github/skills/triage',
    'examples/named',
    'plugins/docs/skills/guide',
    'plugins/one/examples/custom',
    'plugins/one/skills/lint',
    'skills/.curated/pick',
    'skills/docs/write',
    'skills/skill-creator',
    'skills/tests',
  ]
  const foreign = [
    '.agents/skills/lint',
    'cache/skills/ignored',
    'other/skills/cloned',
    'skills/skill-creator/assets/sample',
    'template',
    'test/fixtures/skills/broken',
    'vendor/acme/skills/pick',
  ]
  const box = await sandbox(t, {
    files: {
      ...skillsAt(...own, ...foreign, 'node_modules/x/skills/dependency'),
      '.gitignore': 'cache\nnode_modules',
      '.claude-plugin/marketplace.json':
        '{ "plugins": [{ "source": "./", "skills": ["./examples/named", "./gone"] }] }',
      'plugins/one/.claude-plugin/plugin.json': '{ "skills": "./examples/custom" }',
    },
  })
  mkdirSync(join(box.repo, 'other/.git'))
  assert.match((await box.json(['show', 'write'])).json.error.hint, /skills\/docs\/write has one.* init$/)

  const { code, json, stderr } = await box.json(['init'])
  assert.equal(code, 0)
  assert.match(stderr, /names skills that are not there: .*gone/)
  assert.deepEqual(placesOf(box, json.collection.skills), own)
  assert.deepEqual(
    placesOf(
      box,
      json.collection.left_out.map(({ path }) => path),
    ),
    foreign,
  )
  assert.deepEqual(await listed(box), own)
  // init has just installed a skill-creator of its own.
  assert.equal((await box.json(['show', 'skill-creator'])).json.content.trim(), 'In skills/skill-creator.')
  assert.match((await box.json(['show', 'broken'])).json.error.hint, /left out since it is among tests/)

  const config = box.read(box.repo, 'skill.config.ts')
  box.write(skillsAt('plugins/two/skills/later', 'tools/skills/elsewhere'))
  assert.deepEqual(await listed(box), [...own, 'plugins/two/skills/later'].sort())
  const again = await box.json(['init'])
  assert.deepEqual([again.code, again.json.written, again.json.collection.dirs_to_add], [0, [], ['tools/skills']])
  assert.equal(box.read(box.repo, 'skill.config.ts'), config)
})

test('init finds skills at the top of a repository, and packs nothing of its own into one that is a skill', async (t) => {
  const top = await sandbox(t, { files: skillsAt('one', 'demo', 'tests/fixture') })
  assert.match((await top.run(['init'])).stdout, /^Collection: 2 skills in \.\nLeft out 1 skill .*tests\/fixture$/m)

  const box = await sandbox(t, { files: { 'SKILL.md': skillText('repo'), 'notes.md': 'Text.' } })
  await box.run(['init'])
  assert.deepEqual((await box.json(['package', 'repo'])).json.files, ['repo/SKILL.md', 'repo/notes.md'])
})

test('with a config in force, init says what to add, and adding that is enough', async (t) => {
  const box = await sandbox(t, { files: skillsAt('skills/one') })
  writeFiles(box.dir, { '.skillrc': '{}' })
  const outer = await box.run(['init'])
  assert.ok(!existsSync(join(box.repo, 'skill.config.ts')))
  box.write({ '.skillrc': /save this as \.skillrc .*?: (\{.*\})/.exec(outer.stderr)[1], ...skillsAt('more/two') })
  assert.deepEqual(await listed(box), ['skills/one'])

  const { stderr, json } = await box.json(['init'])
  assert.deepEqual(placesOf(box, json.collection.unlisted), ['more/two'])
  box.write({ '.skillrc': `{ ${/set this in \.skillrc: (.*)/.exec(stderr)[1]} }` })
  assert.deepEqual(await listed(box), ['more/two', 'skills/one'])
  assert.equal((await box.run(['init'])).stderr, '')
})

test("a host's catalog has only what the host reads, and says how much of the collection it lacks", async (t) => {
  const box = await sandbox(t, { files: { ...skillsAt('kit/linked', 'kit/apart'), ...configured('kit') } })
  mkdirSync(join(box.repo, '.claude/skills'), { recursive: true })
  symlinkSync('../../kit/linked', join(box.repo, '.claude/skills/linked'))
  for (const [host, names, lacking] of [
    ['claude-code', ['linked'], '1 skill'],
    ['openclaw', [], '2 skills'],
    ['hope', [], '2 skills'],
  ]) {
    const { skills, warnings } = (await box.json(['catalog', '--host', host])).json
    assert.deepEqual(
      skills.map(({ name }) => name),
      names,
    )
    assert.match(warnings.join(), new RegExp(`Not listed: ${lacking} of`))
  }
})

test('a name that two different skills have is refused, and one that two copies have is not', async (t) => {
  const copies = { 'p/a/skills/same/SKILL.md': skillText('same'), 'p/b/skills/same/SKILL.md': skillText('same') }
  const files = { ...skillsAt('p/a/skills/lint', 'p/b/skills/lint'), ...copies, ...configured('p/*/skills') }
  const box = await sandbox(t, { files })
  assert.deepEqual(await listed(box), ['p/a/skills/lint', 'p/a/skills/same', 'p/b/skills/lint'])
  for (const command of ['show', 'run', 'package', 'validate', 'eval']) {
    const { code, json } = await box.json([command, 'lint'])
    assert.deepEqual([code, json.error.hint], [2, 'Give the path of one: p/a/skills/lint, p/b/skills/lint'], command)
  }
  assert.equal((await box.json(['validate', 'same'])).json.results.length, 1)
  box.write({ 'p/b/skills/same/more.md': 'Only here.' })
  assert.equal((await box.json(['show', 'same'])).json.error.code, 'skill.ambiguous')
})

test('test --skill takes the name of a skill in the collection', async (t) => {
  const box = await sandbox(t, { script: ['Done.'], files: { ...skillsAt('skills/a/one'), ...configured('skills') } })
  assert.equal((await box.test('a', ['--skill', 'one', 'Go.'])).code, 0)
  assert.match(box.model.requests[0].text, /In skills\/a\/one\./)
})
