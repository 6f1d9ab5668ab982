import assert from 'node:assert/strict'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { sandbox, skillText, writeFiles } from '../support/sandbox.ts'

test('--skill mentions the file, then a blank line and the prompt, and lets the agent read its folder', async (t) => {
  const box = await sandbox(t, {
    script: ({ step }) => (step === 0 ? { tool: 'Read', input: { file_path: join(folder, 'rules.md') } } : 'Done.'),
  })
  const folder = join(box.dir, 'notes')
  writeFiles(folder, { 'SKILL.md': skillText('notes', 'THE-BODY'), 'rules.md': 'THE-RULES' })
  await box.test('a', ['--skill', '../notes', 'Write them.'])

  const [first, second] = box.model.requests
  assert.ok(first.text.includes(`@${folder}/SKILL.md\n\nWrite them.`))
  assert.ok(first.text.includes(`The folder of the skill "notes" is ${folder};`))
  assert.equal(first.text.split('THE-BODY').length, 2, 'the body is there once')
  assert.match(second.text, /THE-RULES/)
})

const whole = (mark, filler = '') => skillText('notes', `FIRST-${mark} größer\n${filler}LAST-${mark}`)

const assertWhole = (text, mark) =>
  assert.ok(new RegExp(`FIRST-${mark} größer.*LAST-${mark}`, 's').test(text), `the skill "${mark}" is whole`)

const AWKWARD = {
  'my skills/SKILL.md': whole('my skills'),
  'c#/SKILL.md': whole('c#'),
  'say "hi" twice/SKILL.md': whole('say "hi" twice'),
  '300 KB/SKILL.md': whole('300 KB', 'Some words on a line of their own.\n'.repeat(9000)),
  'utf-16/SKILL.md': Buffer.from(`\ufeff${whole('utf-16')}`, 'utf16le'),
  'windows-1252/SKILL.md': Buffer.from(whole('windows-1252'), 'latin1'),
  'bom-and-crlf/skill.md': `\ufeff${whole('bom-and-crlf').replaceAll('\n', '\r\n')}`,
  'broken-yaml/SKILL.md': whole('broken-yaml').replace('things.', 'things. Use when: always'),
}

test('--skill takes a skill with an awkward path, size, encoding or frontmatter, and passes it on whole', async (t) => {
  const box = await sandbox(t)
  writeFiles(box.dir, AWKWARD)
  box.configure(`{ plugins: [{ name: 'echo', apply: (hooks) =>
    hooks.claudeInvoke.tap('echo', ({ fullPrompt }) => ({ outcome: 'success', text: fullPrompt() })) }] }`)
  for (const [at, folder] of Object.keys(AWKWARD).map(dirname).entries()) {
    const { code, json, stderr } = await box.test(`s${at}`, ['--skill', join(box.dir, folder), 'Go.'])
    assert.deepEqual([code, stderr.includes('Save it as UTF-8')], [0, folder === 'windows-1252'])
    assertWhole(json.text, folder)
  }
})

test('each of those skills reaches the model whole through the CLI', async (t) => {
  const box = await sandbox(t)
  writeFiles(box.dir, AWKWARD)
  const load = Object.keys(AWKWARD).map((file) => ({ name: 'notes', file: join(box.dir, file) }))
  box.configure(`{ plugins: [{ name: 'all', apply: (hooks) => hooks.claudePrepare.tap('all', (request) =>
    ({ ...request, skills: { hide: [], load: ${JSON.stringify(load)} } })) }] }`)

  assert.equal((await box.test('a')).code, 0)
  for (const file of Object.keys(AWKWARD)) assertWhole(box.model.requests[0].text, dirname(file))
})

for (const [name, file, deny] of [
  ["the main checkout's local settings", 'repo/.claude/settings.local.json', ['R*']],
  ["the user's settings", 'home/.claude/settings.json', ['Bash(x[0])', 'Read(//**/SKILL.md)']],
]) {
  test(`the whole skill reaches the model though ${name} deny reading it`, async (t) => {
    const box = await sandbox(t)
    writeFiles(box.dir, { 'notes/SKILL.md': whole('notes'), [file]: JSON.stringify({ permissions: { deny } }) })

    assert.equal((await box.test('a', ['--skill', '../notes', 'Go.'])).code, 0)
    assertWhole(box.model.requests[0].text, 'notes')
  })
}

test('installed and committed copies are hidden, under any folder name, and other skills are not', async (t) => {
  const box = await sandbox(t, {
    files: { '.claude/skills/notes/SKILL.md': skillText('notes', 'x', 'COMMITTED-COPY') },
  })
  writeFiles(box.dir, {
    'draft/SKILL.md': skillText('notes', 'WORKING-COPY'),
    'home/.claude/skills/notes-v1/SKILL.md': skillText('notes', 'x', 'INSTALLED-COPY'),
    'home/.claude/skills/other/SKILL.md': skillText('other', 'x', 'ANOTHER-SKILL'),
  })
  await box.test('plain')
  await box.test('with', ['--skill', '../draft/SKILL.md', 'Go.'])
  await box.test('without', ['--without', 'notes', '--without', 'other', 'Go.'])
  await box.json(['ask', '--scope', 'without', 'And now?'])

  const seen = box.model.requests.map(({ text }) => text.match(/\w+-COPY|ANOTHER-SKILL/g)?.sort() ?? [])
  assert.deepEqual(seen, [
    ['ANOTHER-SKILL', 'COMMITTED-COPY', 'INSTALLED-COPY'],
    ['ANOTHER-SKILL', 'WORKING-COPY'],
    [],
    [],
  ])
})

const PLUGIN = {
  'market/.claude-plugin/marketplace.json': JSON.stringify({
    name: 'market',
    owner: { name: 'Test' },
    plugins: [{ name: 'kit', source: './kit' }],
  }),
  'market/kit/.claude-plugin/plugin.json': '{"name": "kit"}',
  'market/kit/skills/notes/SKILL.md': skillText('notes', 'x', 'PLUGIN-COPY'),
}

test('a copy that a Claude Code plugin installed is hidden, with a warning that the plugin is off', async (t) => {
  const box = await sandbox(t)
  writeFiles(box.dir, PLUGIN)
  await box.shell(`claude plugin marketplace add ${box.dir}/market && claude plugin install kit@market`)
  await box.test('plain')
  const { code, stderr } = await box.test('without', ['--without', 'notes', 'Go.'])

  assert.equal(code, 0)
  assert.match(stderr, /switches off the whole Claude Code plugin kit@market/)
  assert.deepEqual(
    box.model.requests.map(({ text }) => text.includes('PLUGIN-COPY')),
    [true, false],
  )
})

test('a run in which a hidden skill is still on offer is an error, not a result', async (t) => {
  const box = await sandbox(t)
  writeFiles(box.dir, PLUGIN)
  box.configure(`{ plugins: [{ name: 'adds', apply: (hooks) => hooks.claudePrepare.tap('adds', (request) => {
    request.extraArgs.push('--plugin-dir', '${box.dir}/market/kit')
  }) }] }`)
  const { code, json } = await box.test('a', ['--without', 'notes', 'Go.'])

  assert.equal(code, 1)
  assert.match(json.error.message, /"kit:notes" could not be hidden/)
})

test("the agent can read the skill's folder but not write to it, and a committed copy in a subfolder is hidden", async (t) => {
  const files = { 'pkg/a.txt': 'a', 'pkg/.claude/skills/old/SKILL.md': skillText('notes', 'x', 'NESTED-COPY') }
  const read = (file_path) => ({ tool: 'Read', input: { file_path } })
  const script = ({ step }) =>
    [
      read('pkg/a.txt'),
      read(join(folder, 'rules.md')),
      { tool: 'Write', input: { file_path: join(folder, 'new.md'), content: 'x' } },
    ][step] ?? 'Done.'
  const box = await sandbox(t, { script, files })
  const folder = join(box.dir, 'my [drafts] (2), old/notes')
  writeFiles(folder, { 'SKILL.md': skillText('notes'), 'rules.md': 'THE-RULES' })
  const { json } = await box.test('a', ['--skill', folder, 'Go.'])

  assert.deepEqual(
    json.denials.map(({ tool }) => tool),
    ['Write'],
  )
  assert.match(box.model.requests.at(-1).text, /THE-RULES/)
  assert.doesNotMatch(box.model.requests.at(-1).text, /NESTED-COPY/)
})

test('a --without that nearly names a skill on offer, and a run that calls no model, are pointed out', async (t) => {
  const box = await sandbox(t, { files: { '.claude/skills/release-notes/SKILL.md': skillText('release-notes') } })
  assert.match(
    (await box.test('a', ['--without', 'release-note', 'Go.'])).stderr,
    /still had the skill "release-notes"/,
  )
  assert.equal((await box.test('a', ['--without', 'not-written-yet,release-notes', 'Go.'])).stderr, '')
  assert.match(
    (await box.test('a', ['--without', 'release-notes', '/release-notes'])).json.error.message,
    /no model was called/,
  )
})
