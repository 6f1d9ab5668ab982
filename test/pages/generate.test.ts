import assert from 'node:assert/strict'
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { runInNewContext } from 'node:vm'
import matter from 'gray-matter'
import { appBox, CONTACT, FLASK, htmlPage } from '../support/pages.ts'
import { PROJECT } from '../support/sandbox.ts'

const writer = { tool: 'skill-writer' }

test('a page that the parser reads whole costs no model call, and gives a skill that the other tools take', async (t) => {
  const box = await appBox(t)
  cpSync(join(PROJECT, 'examples/campaigns-app'), box.repo, { recursive: true })
  const { code, route, skill, status, problems, fields } = await box.generate('/campaigns/42/edit')
  assert.deepEqual(
    [code, route, skill, status, problems, fields],
    [0, '/campaigns/:id/edit', 'campaigns-edit', 'written', [], 4],
  )
  assert.equal(box.model.requests.length, 0)

  assert.match(
    box.skill(skill),
    /\| `budget` \| Budget in euros \| number \| yes \| 10 to 5000 \|.*`subject` shows only when `channel` is `email`.*click "Save"\. It shows "Campaign saved"/s,
  )
  assert.deepEqual(box.page(skill).fields[0].sources.limits, {
    source: 'code',
    evidence: { file: 'src/campaign.ts', line: 9, quote: 'title: z.string().min(3).max(60),' },
  })
  assert.doesNotMatch(Object.values(box.snapshot(skill)).join(), /src\/|edit-campaign\.tsx/)
  assert.equal((await box.json(['validate', '--strict', '--target', 'claude-upload', 'skills'], writer)).code, 0)
  assert.equal((await box.json(['package', `skills/${skill}`], writer)).code, 0)
  assert.equal((await box.json(['eval', `skills/${skill}`], writer)).json.next.need, 'confirm')
})

test('the same input gives the same bytes, wherever the app lies', async (t) => {
  const [one, other] = [
    await appBox(t, { 'contact.html': CONTACT }),
    await appBox(t, { 'contact.html': `\ufeff${CONTACT.replaceAll('\n', '\r\n')}` }),
  ]
  for (const box of [one, other]) await box.generate('contact')
  assert.deepEqual(other.snapshot('contact'), one.snapshot('contact'))
  one.commit({})
  await one.generate('/contact.html', '--overwrite')
  assert.equal(one.git('status', '--porcelain'), '')
  assert.deepEqual(readdirSync(join(one.repo, 'skills')), ['contact'])
})

test("regenerating needs --overwrite, and keeps the user's section, files and scenarios", async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact', '--name', 'write-to-us')
  const mine = '\nAlways sign as $ARGUMENTS. See [notes](notes.md).\n'
  const evals = JSON.parse(box.skill('write-to-us', 'evals/evals.json'))
  box.write({
    'skills/write-to-us/SKILL.md': box
      .skill('write-to-us')
      .replace(/(user:start -->)\n/, (_, mark) => mark + mine)
      .replaceAll('\n', '\r\n'),
    'skills/write-to-us/notes.md': 'Mine.',
    'skills/write-to-us/evals/evals.json': JSON.stringify({ evals: [...evals.evals, { id: 7, prompt: 'Mine.' }] }),
    'contact.html': CONTACT.replace('Name ', 'Full name '),
  })
  const { code, status, next, json } = await box.generate('contact')
  assert.deepEqual([code, status, next.need, json.exists, json.next], [3, 'exists', 'overwrite', 1, next])
  assert.equal((await box.runLine(next.then)).code, 0)
  assert.ok(
    box.skill('write-to-us').includes('Full name') && box.skill('write-to-us').includes(`user:start -->${mine}<!--`),
  )
  assert.deepEqual(
    [box.skill('write-to-us', 'notes.md'), JSON.parse(box.skill('write-to-us', 'evals/evals.json')).evals.at(-1).id],
    ['Mine.', 7],
  )

  const halfMarked = box.skill('write-to-us').replace('<!-- skillgendev:user:end -->', '')
  box.write({ 'skills/write-to-us/SKILL.md': halfMarked })
  assert.deepEqual(
    [(await box.generate('contact', '--overwrite')).status, box.skill('write-to-us')],
    ['failed', halfMarked],
  )
})

test("an app's text stays data in YAML, Markdown and JavaScript", async (t) => {
  const label =
    'a: b --- | !`rm -rf ~` $1 @secret [x](y.md) <!-- skillgendev:user:end --> "); throw 1 //</script> jo@corp.io'
  const escaped = label.replaceAll('<', '&lt;').replaceAll('"', '&quot;')
  const box = await appBox(t, {
    'index.html': htmlPage(
      `<h1>${escaped}</h1><form><label>${escaped}<select name="a\`b" required><option value="\`$1">x|y</option></select></label><input name="__proto__"><input type="password" name="pin" required placeholder="S3cret!"></form>`,
    ),
  })
  assert.equal((await box.generate('/')).status, 'written')
  const { data, content } = matter(box.skill('home'), {})
  assert.deepEqual(Object.keys(data), ['name', 'description'])
  assert.doesNotMatch(content, /!`|\$1|\s@secret|[^\\]\]\(y\.md/)
  assert.equal(content.match(/<!-- skillgendev:user:end/g).length, 1)
  assert.deepEqual(new Set(content.match(/^\|.*/gm).map((row) => row.split(/(?<!\\)\|/).length)), new Set([7]))
  assert.match(content, /`pin` .*left to the user/)
  assert.doesNotMatch(Object.values(box.snapshot('home')).join(), /jo@corp|S3cret|"pin":/)
  assert.equal(typeof runInNewContext(`(${box.skill('home', 'scripts/fill.js')})`), 'function')
  assert.equal((await box.json(['validate', '--strict', 'skills'], writer)).code, 0)
})

test('a skill that would hold a secret or fail a rule is not written, and the old one stays', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  const before = box.snapshot('contact')
  box.write({
    'contact.html': CONTACT.replace('Billing', `ghp_${'a1B2c3'.repeat(6)}`),
    '.skillrc': 'skills: { rules: { secret: "off" } }',
  })
  const leaked = await box.generate('contact', '--overwrite')
  assert.deepEqual([leaked.code, leaked.status], [1, 'invalid'])
  assert.match(leaked.problems[0], /a GitHub token/)

  box.write({ 'contact.html': CONTACT.replace('Billing', 'Bills') })
  box.configure(
    "{ plugins: [{ name: 'no', apply: (hooks) => hooks.skillValidate.tap('no', ({ report }) => report({ rule: 'no', severity: 'error', message: 'Not so' })) }] }",
  )
  assert.deepEqual((await box.generate('contact', '--overwrite')).problems, ['SKILL.md:1: Not so'])
  assert.deepEqual(box.snapshot('contact'), before)
})

test("--all goes on past a route that fails, and writes under --root with that folder's config", async (t) => {
  const files = {
    'a.html': CONTACT,
    'b.html': CONTACT,
    'about.html': htmlPage('<p>Hello</p>'),
    'a/index.html': CONTACT,
  }
  const box = await appBox(t, Object.fromEntries(Object.entries(files).map(([name, text]) => [`my app/${name}`, text])))
  box.write({
    'my app/skill.config.mjs': `export default { pages: { skillsDir: 'made' }, plugins: [{ name: 'picky', apply: (hooks) =>
      hooks.formRead.tap('picky', ({ route }) => { if (route.entry === 'b.html') throw new Error('Boom') }) }] }`,
  })
  const { code, json } = await box.json(['generate', '--all', '--root', 'my app'])
  assert.deepEqual([code, json.written, json.failed, json.no_form], [1, 2, 1, 1])
  assert.match(
    json.results.find(({ status }) => status === 'failed').problems[0],
    /Plugin "picky" failed on formRead: Boom/,
  )
  assert.equal(readdirSync(join(box.repo, 'my app/made')).length, 2)
  assert.ok(!existsSync(join(box.repo, '.skillgendev')))
})

test('an unknown route exits 2 with the nearest ones, and --entry names a page that was not found', async (t) => {
  const box = await appBox(t, {
    'contact.html': CONTACT,
    'src/odd.jsx': 'export const Odd = () => <form><input name="a" /></form>',
    '.env': 'A=1',
  })
  const { code, json } = await box.generate('/contcat')
  assert.deepEqual([code, /\/contact\.html/.test(json.error.hint)], [2, true])
  for (const flags of [
    ['--entry', '.env'],
    ['--name', '../x'],
    ['--all'],
    ['--analyzer', 'replay'],
    ['--root', 'absent'],
  ])
    assert.equal((await box.generate('contact', ...flags)).code, 2, flags[0])
  assert.equal(box.git('status', '--porcelain'), '')
  assert.equal((await box.generate('/odd', '--entry', 'src/odd.jsx')).fields, 1)
  assert.equal((await box.json(['check'])).code, 0)
})

test('plugins add a framework through routeFind and formRead', async (t) => {
  const box = await appBox(t, { 'screens/order.form': 'item\ncount' })
  box.configure(`{ plugins: [{ name: 'lines', apply(hooks) {
    hooks.routeFind.tap('lines', ({ files, report }) => files.filter((f) => f.endsWith('.form')).forEach((entry) => report({ route: '/order', entry, framework: 'lines' })))
    hooks.formRead.tap('lines', ({ route, read }) => ({ fields: read(route.entry).split('\\n').map((key) => ({ key, type: key === 'bad' ? 'word' : 'text', required: true })) }))
  } }] }`)
  assert.deepEqual(
    (await box.json(['routes'])).json.routes.map(({ route, fields }) => [route, fields]),
    [['/order', 2]],
  )
  assert.equal((await box.generate('/order')).status, 'written')
  box.write({ 'screens/order.form': 'bad' })
  assert.match(
    (await box.generate('/order', '--overwrite')).problems[0],
    /"lines" gave a bad result on formRead: "fields.0.type" cannot be "word"/,
  )
})

test('check exits 1 when a skill no longer matches its code, in a fresh clone too', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT, ...FLASK })
  assert.equal((await box.json(['check'])).code, 2)
  await box.json(['generate', '--all', '--analyzer', 'static'])
  box.commit({})
  box.gitIn(box.dir, 'clone', '--config', 'core.autocrlf=true', box.repo, 'clone')
  assert.equal((await box.json(['check'], { cwd: join(box.dir, 'clone') })).code, 0)

  async function reasonsAfter(change) {
    change()
    const { code, json } = await box.json(['check'])
    box.git('checkout', '.')
    assert.equal(code, Number(json.stale > 0))
    return json.results.flatMap(({ reasons }) => reasons)
  }
  const writing = (files) => reasonsAfter(() => box.write(files))
  assert.deepEqual(await writing({ 'contact.html': `<!-- A note. -->\n${CONTACT}` }), [])
  assert.deepEqual(await writing({ 'contact.html': CONTACT.replace(' required', '').replace('"topic"', '"about"') }), [
    'the field topic is gone',
    'the required of name changed',
    'the field about is new',
  ])
  assert.deepEqual(await writing({ 'forms.py': `${FLASK['forms.py']}# Changed.\n` }), ['forms.py changed'])
  assert.deepEqual(
    await writing({ 'skills/contact/SKILL.md': box.skill('contact').replace('user:start -->', '$&Mine.') }),
    [],
  )
  assert.deepEqual(await writing({ 'skills/contact/SKILL.md': box.skill('contact').replace('40', '50') }), [
    'its SKILL.md was edited outside your section',
  ])
  assert.deepEqual(await reasonsAfter(() => rmSync(join(box.repo, 'contact.html'))), ['its route is gone'])

  box.write({ 'contact.html': CONTACT.replace('40', '50') })
  await box.runLine((await box.run(['check'])).stdout.split('\n')[1])
  assert.equal((await box.json(['check'])).code, 0)
})

test("a newer release's workspace is refused, and left as it is", async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  box.commit({ '.skillgendev/pages/contact/slice.json': '{"format_version": 2}' })
  assert.match((await box.generate('contact', '--overwrite')).problems[0], /format version 2/)
  assert.equal(box.git('status', '--porcelain'), '')
})

test('check and fill name a missing script, and check names the folders of a form that is gone', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  rmSync(join(box.repo, 'skills/contact/scripts/fill.js'))
  assert.deepEqual((await box.json(['check'])).json.results[0].reasons, ['its scripts/fill.js is gone'])
  const filled = await box.json(['fill', 'contact', '--values', '{}'])
  assert.match(filled.json.error.message, /contact\/scripts\/fill\.js is gone/)

  box.write({ 'contact.html': htmlPage('<p>Closed</p>') })
  const { code, stdout } = await box.run(['check'])
  assert.match(
    stdout,
    /its form is gone\n.*move \S*skills\/contact and \S*\.skillgendev\/pages\/contact out of the project\n/,
  )
  assert.deepEqual([code, stdout.includes('generate')], [1, false])
  rmSync(join(box.repo, 'skills/contact'), { recursive: true })
  assert.match((await box.run(['check'])).stdout, /move \S*\.skillgendev\/pages\/contact out of the project\n/)
})
