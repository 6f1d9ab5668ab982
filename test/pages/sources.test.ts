import assert from 'node:assert/strict'
import { test } from 'node:test'
import { mergePage } from '../../lib/pages/sources/merge.ts'
import { ANALYSIS, appBox, CONTACT, FLASK } from '../support/pages.ts'

const source = (reading) => ({ reading, fingerprint: '' })

test('merging changes none of its sources, and needs no code', () => {
  const evidence = { file: 'a.py', line: 1, quote: 'age = Field()' }
  const sources = {
    code: source({ fields: [{ key: 'name', label: 'Name', locators: [] }], groups: [], open: [] }),
    model: source({ fields: [{ key: 'rows[].age', label: 'Age', evidence, isNamed: true }] }),
    live: source({ open: [], sightings: [{ key: 'name', required: true, locators: [] }] }),
    developer: source([{ about: 'rows[].age.type', key: 'rows[].age', fact: 'type', text: 'number', value: 'number' }]),
  }
  const before = structuredClone(sources)
  const whoSaid = ({ fields }) =>
    fields.flatMap(({ key, sources }) => Object.entries(sources).map(([fact, by]) => `${key} ${fact}: ${by.source}`))
  const ofAge = ['rows[].age key: model', 'rows[].age label: model', 'rows[].age type: developer']

  assert.deepEqual(whoSaid(mergePage('/', 'home', sources)), [
    'name key: code',
    'name label: code',
    'name required: live',
    ...ofAge,
  ])
  assert.deepEqual(sources, before)
  assert.deepEqual(whoSaid(mergePage('/', 'home', { ...sources, code: undefined })), ofAge)
})

test("a later release's fields in the workspace are accepted, and stay when a file is written again", async (t) => {
  const analysis = { ...ANALYSIS, gotchas: [{ text: 'It sends mail.' }] }
  const box = await appBox(t, FLASK)
  const generate = () => box.generate('/signup', '--analyzer', 'file', '--overwrite')
  const path = (name) => `.skillgendev/pages/signup/${name}.json`
  const read = (name) => JSON.parse(box.read(box.repo, path(name)))
  await generate()
  box.write({ [path('analysis')]: JSON.stringify(analysis) })
  await generate()
  const [{ id }] = (await box.json(['questions'])).json.questions
  await box.json(['answer', id, 'no'])

  const names = ['page', 'slice', 'answers', 'fingerprint', 'analysis']
  for (const name of names) {
    const record = { ...read(name), later: name }
    if (record.fields) record.fields[0].later = name
    box.write({ [path(name)]: JSON.stringify(record) })
  }
  assert.equal((await box.json(['answer', id, 'yes'])).code, 0)
  const { status, analysis: from } = await generate()
  assert.deepEqual([status, from, (await box.json(['check'])).code], ['written', 'cache', 0])
  assert.deepEqual([...names.map((name) => read(name).later), read('page').fields[0].later], [...names, 'page'])

  box.write({ 'forms.py': `${FLASK['forms.py']}# Changed.\n` })
  await generate()
  assert.deepEqual([read('fingerprint').state, read('fingerprint').later], ['requested', 'fingerprint'])
})

test('a damaged page.json is made anew, and a newer one is refused', async (t) => {
  const box = await appBox(t, { 'contact.html': CONTACT })
  const file = '.skillgendev/pages/contact/page.json'
  await box.generate('contact')
  box.write({ [file]: '<<<<<<< HEAD' })
  assert.equal((await box.generate('contact', '--overwrite')).status, 'written')
  box.commit({ [file]: '{"format_version": 2}' })
  assert.match((await box.generate('contact', '--overwrite')).problems[0], /page\.json has format version 2/)
  assert.equal(box.git('status', '--porcelain'), '')
})

test('a source file that is not Unicode is named', async (t) => {
  const box = await appBox(t, {
    'latin.html': Buffer.from(CONTACT.replace('Name ', 'Prénom '), 'latin1'),
    'wide.html': Buffer.from(CONTACT, 'utf16le'),
  })
  const latin = await box.generate('latin')
  assert.match(latin.stderr, /latin\.html is not Unicode.*Save it as UTF-8/)
  assert.equal(box.page('latin').fields[0].label, 'Prénom')
  const wide = await box.generate('wide', '--analyzer', 'static')
  assert.match(wide.problems[0], /wide\.html is not text, or is UTF-16.*Save it as UTF-8/)
})

test('a plugin can add to a slice and report a problem, and imports are followed without the form reader', async (t) => {
  const box = await appBox(t, {
    ...FLASK,
    'limits.cfg': 'age = 18',
    'skill.config.mjs': `export default { disable: ['form-reader'], plugins: [{ name: 'cfg', apply(hooks) {
      hooks.formRead.tap('cfg', () => ({ fields: [{ key: 'age', type: 'number', required: true }] }))
      hooks.importFind.tap('cfg', ({ file, has, report, reportProblem }) => {
        if (file !== 'forms.py') return
        for (const name of ['limits.cfg', 'gone.cfg']) has(name) ? report(name) : reportProblem(name + ' is gone', file)
      })
    } }] }`,
  })
  assert.deepEqual((await box.generate('/signup')).problems, ['gone.cfg is gone'])
  const { files } = JSON.parse(box.read(box.repo, '.skillgendev/pages/signup/slice.json'))
  assert.deepEqual(
    files.map(({ file }) => file),
    ['templates/signup.html', 'app.py', 'forms.py', 'limits.cfg'],
  )
})
