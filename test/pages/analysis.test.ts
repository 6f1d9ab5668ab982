import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { STAND_IN, structured, useStandIn } from '../support/evals.ts'
import { ANALYSIS, appBox, CONTACT, FLASK, quote } from '../support/pages.ts'

const answering = (analysis) => [structured(analysis), 'Done.']
const analyses = (box) => box.model.requests.filter(({ step }) => step === 0).length

/** An app whose model is reached through the stand-in agent, for tests that are not about the CLI. */
async function standInBox(t, files, options) {
  const box = await appBox(t, files, options)
  useStandIn(box)
  return box
}

const keysOf = (page) => page.fields.map(({ key }) => key)

test('the model gets the slice and the facts so far, with read-only tools, and adds the rest', async (t) => {
  const script = [{ tool: 'Read', input: { file_path: '.env' } }, ...answering(ANALYSIS)]
  const box = await appBox(t, { ...FLASK, '.env': 'SECRET_KEY=do-not-send' }, { script })
  const { code, status, analysis, incomplete, problems, usage } = await box.generate('/signup')
  const [{ text, tools }] = box.model.requests

  assert.deepEqual([code, status, analysis, incomplete, problems], [0, 'written', 'model', false, []])
  assert.ok(usage.turns > 0)
  assert.deepEqual(tools.filter((name) => !name.includes('Placeholder')).sort(), [
    'Glob',
    'Grep',
    'Read',
    'StructuredOutput',
  ])
  assert.match(text, /"key":"invite".*render_fields\(form\) makes markup.*### forms\.py/s)
  assert.doesNotMatch(box.model.requests.at(-1).text, /do-not-send/)
  assert.deepEqual(box.page('signup').fields[1].sources.required, {
    source: 'model',
    evidence: { ...ANALYSIS.fields[0].evidence, line: 2 },
  })
  assert.match(
    box.skill('signup'),
    /Creates an account\..*`handle` \| Handle \| text \| yes.*`handle`: It must not be taken/s,
  )
})

test('an analysis is reused until the code or the prompt changes', async (t) => {
  const box = await standInBox(t, { ...FLASK, 'other.py': 'x = 1' }, { script: answering(ANALYSIS) })
  const again = async (...flags) =>
    `${(await box.generate('/signup', '--overwrite', ...flags)).analysis} ${analyses(box)}`
  assert.equal(await again(), 'model 1')
  box.write({ 'other.py': 'x = 2' })
  assert.deepEqual(
    [
      await again(),
      await again('--analyzer', 'static'),
      await again('--analyzer', 'claude'),
      await again('--analyzer', 'file'),
    ],
    ['cache 1', 'parser 1', 'cache 1', 'cache 1'],
  )
  box.write({ 'forms.py': `${FLASK['forms.py']}\n` })
  assert.equal(await again(), 'model 2')
  box.configure(
    `{ plugins: [promptPreamble('Be brief.'), '${STAND_IN}'] }`,
    "import { promptPreamble } from 'skillwright/plugins'",
  )
  assert.deepEqual([await again(), await again()], ['model 3', 'cache 3'])
  assert.equal(box.model.requests.at(-1).text.match(/Be brief\./g).length, 1)
})

test('claude always asks, and static never does but lists what is unresolved', async (t) => {
  const box = await standInBox(
    t,
    { ...FLASK, 'contact.html': CONTACT },
    { script: answering({ purpose: 'Writes to us.', fields: [] }) },
  )
  const { code, status, incomplete, problems } = await box.generate('/signup', '--analyzer', 'static')
  assert.deepEqual([code, status, incomplete, analyses(box)], [0, 'written', true, 0])
  assert.match(problems[0], /render_fields.*templates\/signup\.html:4/)
  assert.equal((await box.generate('contact', '--analyzer', 'claude')).analysis, 'model')
  assert.equal((await box.generate('contact', '--overwrite')).analysis, 'cache')
})

test('an agent that follows `next` gets every route done, with spaces and quotes in the arguments', async (t) => {
  const root = `it's "my" $app`
  const files = {
    ...FLASK,
    'app.py': FLASK['app.py'].replace('@app', "@app.route('/join/<int:id>')\n@app"),
    '.skillrc': 'claude: { bin: ./absent }',
  }
  const box = await appBox(
    t,
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${root}/${name}`, text])),
  )
  const { code, json } = await box.json(['generate', '--all', '--root', root])
  assert.deepEqual([code, json.needs, json.next], [3, 2, json.results[0].next])

  for (const { next, skill_folder, incomplete } of json.results) {
    assert.deepEqual([next.action, next.need, next.ask, incomplete], ['analyse', 'analysis', '', true])
    assert.match(box.read(skill_folder, 'SKILL.md'), /is incomplete.*`invite`/s)
    assert.match(box.read(next.prompt), /### forms\.py/)
    const follow = async () => JSON.parse((await box.runLine(next.then)).stdout)
    assert.equal((await follow()).next.need, 'analysis')
    writeFileSync(next.write, '{"fields": [{"key": "handle", "type": "txt"}]}')
    assert.match((await follow()).next.reason, /"fields.0.type" cannot be "txt"/)
    writeFileSync(next.write, `\ufeff\`\`\`json\r\n${JSON.stringify({ ...ANALYSIS, title: null })}\r\n\`\`\`\r\n`)
    const done = JSON.parse((await box.shell(next.then)).stdout)
    assert.deepEqual([done.ok, done.results.length, done.results[0].analysis], [true, 1, 'agent'])
    assert.doesNotMatch(box.read(skill_folder, 'SKILL.md'), /incomplete/)
  }
})

test('an analysis from before the last request is not accepted', async (t) => {
  const box = await appBox(t, FLASK)
  const { next } = await box.generate('/signup', '--analyzer', 'file')
  writeFileSync(next.write, JSON.stringify(ANALYSIS))
  box.write({ 'forms.py': `${FLASK['forms.py']}# Changed.\n` })
  assert.deepEqual([(await box.runLine(next.then)).code, (await box.runLine(next.then)).code], [3, 3])
  writeFileSync(next.write, JSON.stringify(ANALYSIS))
  assert.deepEqual([(await box.runLine(next.then)).code, analyses(box)], [0, 0])
})

test('at a usage limit the skill is still written, and `then` finishes it later', async (t) => {
  let isLimited = true
  const box = await appBox(t, FLASK, {
    script: ({ step }) => (isLimited ? { status: 429 } : answering(ANALYSIS)[step]),
  })
  box.configure(
    "{ plugins: [{ name: 'polite', apply: (hooks) => hooks.nextEmit.tap('polite', (next) => ({ ...next, ask: 'Please: ' + next.ask })) }] }",
  )
  const { code, status, next } = await box.generate('/signup')
  assert.deepEqual(
    [code, status, next.need, next.action, keysOf(box.page('signup'))],
    [3, 'needs', 'limit', 'ask', ['invite']],
  )
  assert.match(`${next.reason} ${next.ask}`, /Do not analyse the page by hand.*Please: /)
  isLimited = false
  assert.equal((await box.runLine(next.then)).code, 0)
  assert.deepEqual(keysOf(box.page('signup')), ['invite', 'handle'])
})

test('a failed analysis keeps the old skill', async (t) => {
  let script = answering(ANALYSIS)
  const box = await standInBox(t, FLASK, { script: ({ step }) => script[step] ?? 'No.' })
  await box.generate('/signup')
  const before = box.snapshot('signup')
  script = [{ status: 400, message: 'Bad request' }]
  box.write({ 'forms.py': `${FLASK['forms.py']}\n` })
  const { code, status, problems } = await box.generate('/signup', '--overwrite')
  assert.deepEqual([code, status, box.snapshot('signup')], [1, 'failed', before])
  assert.match(problems[0], /The analysis failed/)
})

test('a replayed analysis is used, and never reused', async (t) => {
  const box = await standInBox(
    t,
    { ...FLASK, 'recorded/signup.json': JSON.stringify(ANALYSIS) },
    { script: answering(ANALYSIS) },
  )
  const replay = ['--analyzer', 'replay', '--replay-dir', 'recorded']
  assert.deepEqual([(await box.generate('/signup', ...replay)).fields, analyses(box)], [2, 0])
  assert.equal((await box.generate('/signup', '--overwrite')).analysis, 'model')
  assert.match((await box.generate('/signup', '--name', 'other', ...replay)).problems[0], /other\.json cannot be used/)
})

test('what has no true quote becomes a question, and answers survive a new analysis', async (t) => {
  const doubtful = {
    ...ANALYSIS,
    fields: [
      ...ANALYSIS.fields,
      { key: 'age', label: 'Age', type: 'number', evidence: quote("age  =  IntegerField('Age')") },
      { key: 'age', limits: { min: 18 }, evidence: quote('NumberRange(min=18)') },
      { key: 'coupon', type: 'text', evidence: quote('class SignupForm') },
      { key: 'invite', required: true, evidence: quote('SECRET=1', 1, '.env') },
    ],
    gotchas: [
      { text: 'See forms.py:6 for why it is slow.', evidence: quote('raise ValidationError') },
      { text: 'It sends mail.' },
    ],
  }
  const box = await standInBox(t, { ...FLASK, '.env': 'SECRET=1' }, { script: answering(doubtful) })
  const ids = async () =>
    (await box.json(['questions'])).json.questions.map(({ id }) => id.replace(/gotcha-.*/, 'gotcha'))
  assert.equal((await box.generate('/signup')).open_questions, 5)
  assert.deepEqual(await ids(), [
    'signup:age.limits',
    'signup:coupon.field',
    'signup:invite.required',
    'signup:gotcha',
    'signup:age.required',
  ])
  assert.doesNotMatch(box.skill('signup'), /18|coupon|sends mail|forms\.py/)
  assert.match(box.skill('signup'), /`invite` \| Invite \| text \| no.*`age` \| Age \| number \| not known/s)

  assert.match((await box.json(['answer', 'signup:age.limit', 'yes'])).json.error.hint, /"signup:age.limits"/)
  assert.equal((await box.json(['answer', 'signup:coupon.field', 'perhaps'])).code, 2)
  const answers = {
    'age.limits': 'Yes',
    'coupon.field': 'no',
    'invite.required': 'Only for staff | guests',
    'age.required': 'no',
  }
  const given = await Promise.all(
    Object.entries(answers).map(([about, text]) => box.json(['answer', `signup:${about}`, text])),
  )
  assert.deepEqual((await box.json(['check'])).json.results[0].reasons, ['an answer is not in it yet'])

  box.write({ 'forms.py': `# A line.\n${FLASK['forms.py']}` })
  assert.equal((await box.runLine(given[0].json.apply)).code, 0)
  assert.deepEqual([analyses(box), await ids()], [2, ['signup:gotcha']])
  assert.match(box.skill('signup'), /Only for staff \\\| guests.*`age` \| Age \| number \| no \| at least 18/s)
  assert.equal(box.page('signup').fields[2].sources.limits.source, 'developer')
})

test('of several forms the largest is taken, and the developer may name another', async (t) => {
  const box = await appBox(t, {
    'contact.html': CONTACT.replace(
      '</body>',
      '<h2>Newsletter</h2><form><input name="email" type="email"></form></body>',
    ),
  })
  await box.generate('contact')
  assert.deepEqual(keysOf(box.page('contact')), ['name', 'topic'])
  await box.runLine((await box.json(['answer', 'contact:form', 'newsletter'])).json.apply)
  assert.deepEqual(keysOf(box.page('contact')), ['email'])
})

test('a true quote that does not name a field neither adds it nor makes it required', async (t) => {
  const at = (text) => quote(text, 1, 'pages/index.tsx')
  const fields = [
    { key: 'default', required: true, evidence: at('function') },
    { key: 'city', required: true, evidence: at('function') },
    { key: 'zip', label: 'Postcode', required: true, evidence: at('<Extra') },
  ]
  const box = await appBox(t, {
    'package.json': '{"dependencies": {"next": "*"}}',
    'pages/index.tsx': `export default function Page() {${'\n'.repeat(6)}return <form><input name="city" /><Extra title="Postcode" /></form> }`,
    'recorded/home.json': JSON.stringify({ fields }),
  })
  await box.generate('/', '--analyzer', 'replay', '--replay-dir', 'recorded')
  const page = box.page('home')
  assert.deepEqual(
    page.fields.map(({ key, required }) => `${key} ${required}`),
    ['city false', 'zip true'],
  )
  assert.deepEqual(
    page.questions.map(({ about }) => about),
    ['default.field', 'city.required', 'zip.type'],
  )
})

test('a known key in another case is the same field', async (t) => {
  const evidence = { file: 'contact.html', line: 1, quote: 'name="name"' }
  const script = answering({ purpose: 'Writes to us.', fields: [{ key: 'Name ', label: 'Name', evidence }] })
  const box = await standInBox(t, { 'contact.html': CONTACT }, { script })
  const { analysis, open_questions } = await box.generate('contact', '--analyzer', 'claude')
  assert.deepEqual([analysis, open_questions, keysOf(box.page('contact'))], ['model', 0, ['name', 'topic']])
})
