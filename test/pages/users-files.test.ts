import assert from 'node:assert/strict'
import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { structured } from '../support/evals.ts'
import { ANALYSIS, appBox, CONTACT, FLASK, quote } from '../support/pages.ts'
import { filesUnder, writeFiles } from '../support/sandbox.ts'
import { fakeKey } from '../support/skills.ts'

const skillFiles = (box) => filesUnder(join(box.repo, 'skills/contact'))
const keptFiles = (box) => Object.entries(skillFiles(box)).filter(([name]) => name.includes('.previous'))

test("a folder with no SKILL.md keeps the user's files byte for byte, under names that are free", async (t) => {
  const box = await appBox(t, {
    'contact.html': CONTACT,
    'skills/contact/scripts/fill.js': Buffer.from('// caf\xe9\r\n', 'latin1'),
    'skills/contact/references/fields.md': 'My list.',
    'skills/contact/references/fields.previous.md': 'My older list.',
    'skills/contact/references/layout.json': 'My layout.',
    'skills/contact/evals/evals.json': '{ "notes": "Mine", "evals": [] }',
  })
  const { code, problems } = await box.generate('contact', '--overwrite')

  assert.deepEqual([code, problems.length], [0, 3])
  assert.deepEqual(Object.fromEntries(keptFiles(box)), {
    'references/fields.previous-2.md': 'My list.',
    'references/fields.previous.md': 'My older list.',
    'references/layout.previous.json': 'My layout.',
    'scripts/fill.previous.js': '// caf\xe9\r\n',
  })
  assert.equal(JSON.parse(box.skill('contact', 'evals/evals.json')).notes, 'Mine')
})

test('regenerating keeps a generated file that was edited, and no other', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  const edited = {
    script: `${box.skill('contact', 'scripts/fill.js')}// Mine\n`,
    text: `${box.skill('contact')}Mine\n`,
  }
  box.write({
    'contact.html': CONTACT.replace('"name"', '"full_name"'),
    'skills/contact/scripts/fill.js': edited.script,
    'skills/contact/SKILL.md': edited.text,
  })
  await box.generate('contact', '--overwrite')

  assert.deepEqual(
    keptFiles(box).map(([name]) => name),
    ['SKILL.previous.md', 'scripts/fill.previous.js'],
  )
  assert.deepEqual(
    [box.skill('contact', 'SKILL.previous.md'), box.skill('contact', 'scripts/fill.previous.js')],
    [edited.text, edited.script],
  )
})

test('a skill whose workspace has no checksums is regenerated with no copies left over', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  const file = '.skillgendev/pages/contact/slice.json'
  const { written_sha256: _, ...slice } = JSON.parse(box.read(box.repo, file))
  box.write({ [file]: JSON.stringify(slice), 'contact.html': CONTACT.replace('"name"', '"full_name"') })
  assert.deepEqual([(await box.generate('contact', '--overwrite')).problems, keptFiles(box)], [[], []])
})

test('a SKILL.md in a legacy encoding is not rewritten', async (t) => {
  const box = await appBox(t, {
    'contact.html': CONTACT,
    'skills/contact/SKILL.md': Buffer.from('\x93\xfa\x96\x7b', 'latin1'),
  })
  const before = skillFiles(box)
  const { code, problems } = await box.generate('contact', '--overwrite')
  assert.deepEqual([code, skillFiles(box)], [1, before])
  assert.match(problems[0], /SKILL\.md is not UTF-8.*Save it as UTF-8/)
})

for (const link of ['skills/contact/references', 'skills/contact/SKILL.md', '.skillgendev/pages']) {
  test(`generate writes nothing through a link at ${link}`, async (t) => {
    const box = await appBox(t, { 'contact.html': CONTACT })
    const outside = join(box.dir, 'outside')
    writeFiles(outside, { 'fields.md': 'Precious.' })
    mkdirSync(join(box.repo, link, '..'), { recursive: true })
    symlinkSync(link.endsWith('.md') ? join(outside, 'fields.md') : outside, join(box.repo, link))
    const { code, json } = await box.generate('contact', '--overwrite')

    assert.ok([1, 2].includes(code))
    assert.ok(JSON.stringify(json).includes(`is a link to ${outside}`))
    assert.deepEqual(filesUnder(outside), { 'fields.md': 'Precious.' })
  })
}

test('a skill folder that is itself a link is followed, and the real folder is named first', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT, 'skills/contact/x': '' })
  const real = join(box.dir, 'contact')
  mkdirSync(real)
  rmSync(join(box.repo, 'skills/contact'), { recursive: true })
  symlinkSync(real, join(box.repo, 'skills/contact'))
  const { next } = await box.generate('contact')

  assert.ok(next.ask.includes(real))
  assert.equal((await box.runLine(next.then)).code, 0)
  assert.ok('scripts/fill.js' in filesUnder(real))
})

test("a key in the app's code reaches neither the model nor the workspace, and a quote of its line still counts", async (t) => {
  const key = fakeKey('sk_live_', 24)
  const line = (secret) => `check_handle(field, "${secret}", "known-from-the-env-file")`
  const rule = {
    key: 'handle',
    text: 'It is checked elsewhere.',
    evidence: quote(line(key).replace(/"[^"]+"/g, '"[masked-secret]"')),
  }
  const files = {
    ...FLASK,
    '.env': 'APP_SECRET=known-from-the-env-file',
    'forms.py': `${FLASK['forms.py']}        ${line(key)}\n`,
    'templates/signup.html': FLASK['templates/signup.html'].replace(
      'name="invite"',
      `name="invite" data-key="${key}" required`,
    ),
  }
  const box = await appBox(t, files, { script: [structured({ ...ANALYSIS, rules: [rule] }), 'Done.'] })
  assert.equal((await box.generate('/signup')).status, 'written')

  const shared = JSON.stringify([
    filesUnder(join(box.repo, '.skillgendev')),
    box.snapshot('signup'),
    box.model.requests,
  ])
  assert.ok(!shared.includes(key) && !shared.includes('known-from-the-env-file'))
  assert.match(box.skill('signup'), /It is checked elsewhere/)
})

test("the user's scenarios stay in a bare list too, and a generated one that was edited is kept", async (t) => {
  const file = 'skills/contact/evals/evals.json'
  const box = await appBox(t, { 'contact.html': CONTACT, [file]: '[{ "id": 1, "prompt": "MINE" }]' })
  await box.generate('contact', '--overwrite')
  assert.deepEqual([box.read(box.repo, file).includes('MINE'), keptFiles(box)], [true, []])

  box.write({ [file]: box.read(box.repo, file).replace('It does not submit', 'It NEVER submits') })
  await box.generate('contact', '--overwrite')
  assert.match(box.skill('contact', 'evals/evals.previous.json'), /NEVER/)
})

test('page.json masks a quote of the code, and keeps the facts that a .env happens to repeat', async (t) => {
  const key = fakeKey('sk_live_', 24)
  const inputs = `<input name="created_at" data-key="${key}" required><input type="password" name="p" value="Hunter2xyz9" required>`
  const box = await appBox(t, {
    'account/sign-in.html': `<form>${inputs}</form>`,
    '.env': 'LOGIN_ROUTE="/account/sign-in"\nSORT_KEY=created_at',
  })
  const { skill, status } = await box.generate('account/sign-in')
  assert.deepEqual(
    [status, box.page(skill).fields[0].key, (await box.run(['check'])).code],
    ['written', 'created_at', 0],
  )
  assert.doesNotMatch(JSON.stringify(box.page(skill)), /sk_live|Hunter2/)
  assert.match(JSON.stringify(box.page(skill)), /masked-secret/)
})
