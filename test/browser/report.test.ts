import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openBrowser } from '../support/browser.ts'
import { openReport, reportBox, skillWith } from '../support/reports.ts'
import { skillText } from '../support/sandbox.ts'

const SECRET = 'k9Xw2Lq7Zp4Rt8Vb6Nm3Hj5Fd1Gs0Ac'
const LONG_PATH = `${'folder_without_a_break_'.repeat(8)}/${'another'.repeat(30)}/note.md`
const filler = (word) => `${word} of the text.\n`.repeat(300)

const GOOD = {
  output: `\x1b[1;31mred\x1b[0m \x1b[8;37;47mhidden\x1b[0m\x1b[K 3 \x1b[32mpass\x1b[0ming\r\nDone`,
  text: `${filler('Start')}ALPHA\n${filler('Early')}THE-MIDDLE\n${filler('Late')}OMEGA\n${filler('End')}`,
  files: { [LONG_PATH]: 'Short.', 'rtl.txt': 'Left\nשלום עולם!\nuser\u202enimda' },
}

test("an eval's page", async (t) => {
  const criteria = ['Says "ALPHA"', { text: 'Says "OMEGA"', weight: 3 }]
  const tasks = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`s${at}`, criteria]))
  const box = await reportBox(t, skillWith('notes', tasks), {
    skill: GOOD,
    baseline: { text: 'Plain.' },
    's7 skill': { text: 'OMEGA' },
    's18 skill': { text: 'ALPHA' },
    's3 baseline': { outcome: 'timeout' },
    's1 skill': { ...GOOD, output: SECRET.replace(/.{8}/g, '$&\x1b[1m') },
    's2 skill': { text: `${'a line\n'.repeat(400_000)}ALPHA OMEGA${'b line\n'.repeat(400_000)}` },
  })
  box.env.SERVICE_API_KEY = SECRET
  const { reports, scenarios } = await box.evaluate('--runners 1 --concurrency 4')
  const runOf = (id) => scenarios.find((scenario) => scenario.id === id).runs[0].id
  const browser = await openBrowser(t)
  const page = await openReport(t, browser, reports.html)
  const press = (key) => page.keyboard.press(key)
  const focused = () => page.evaluate(() => document.activeElement.innerText)

  await t.test('opens on the verdict and the failures, worst first', async () => {
    assert.deepEqual(await page.texts('h1'), ['notes Ready'])
    assert.deepEqual(await page.texts('.failures a'), [
      '2. Says "OMEGA"',
      '1. Says "ALPHA"',
      '1 run in no rate (error)',
    ])
    assert.equal((await page.texts('.failures .facts'))[0], 's18weight 3, 75% of the score')
    assert.ok(await page.isOnScreen('.failures'))
    assert.deepEqual((await page.texts('.scenarios tbody tr')).slice(0, 3), [
      's18 25% 0% 1 of 2 failing',
      's7 75% 0% 1 of 2 failing',
      's3 100% not graded 1 run in no rate',
    ])
    assert.ok(await page.evaluate(() => document.documentElement.scrollHeight < 2000))
  })

  await t.test('is driven by keyboard, and Back returns to the link that was followed', async () => {
    await press('Tab')
    assert.equal(await focused(), 'Open the worst failure')
    for (let tabs = 0; tabs < 6; tabs++) await press('Tab')
    assert.equal(await focused(), '2. Says "OMEGA"')
    await page.move(() => press('Enter'))
    assert.deepEqual(await page.texts('h1, .reason'), ['Says "OMEGA" FAIL', 'Nothing in the run has "OMEGA".'])
    await press('Tab')
    await page.move(() => press('Enter'))
    assert.deepEqual(await page.texts('h1'), ['Says "ALPHA" FAIL'])
    await page.move(() => page.goBack())
    await page.move(() => page.goBack())
    assert.equal(await focused(), '2. Says "OMEGA"')

    await page.follow('s19')
    await page.move(() => page.goBack())
    assert.deepEqual([await focused(), await page.isOnScreen(':focus')], ['s19', true])
  })

  await t.test('filters and searches, and the URL keeps both', async () => {
    await page.getByRole('searchbox').pressSequentially('task s1')
    await page.getByLabel('Show').selectOption('failing')
    await page.reload()
    assert.deepEqual(await page.texts('.scenarios tbody a'), ['s18'])

    await page.visit({ view: 'search', q: '3 PASSING' })
    assert.equal((await page.texts('.hits li')).length, 16)
    assert.match(await page.getByRole('status').innerText(), /not whole in this page/)
    await page.follow('s0 · Runner 1')
    await page.reload()
    assert.deepEqual([await page.texts('mark'), await page.isOnScreen('mark')], [['3 passing'], true])
  })

  await t.test('shows each of two quotes in one long message, and opens its middle', async () => {
    for (const [criterion, quote] of Object.entries({ 1: 'ALPHA', 2: 'OMEGA' })) {
      await page.visit({ run: runOf('s0'), criterion })
      assert.deepEqual([await page.texts('mark'), await page.isOnScreen('mark')], [[quote], true])
    }
    assert.doesNotMatch(await page.innerText('.evidence'), /THE-MIDDLE/)
    await page.locator('.evidence .gap').first().click()
    assert.equal(await page.textContent('.evidence pre'), GOOD.text)
  })

  await t.test('says what it left out for size, and keeps the quote', async () => {
    await page.visit({ run: runOf('s2'), criterion: '2' })
    assert.deepEqual([await page.texts('mark'), await page.isOnScreen('mark')], [['OMEGA'], true])
    assert.match(await page.innerText('.evidence .left-out'), /^[\d,]+ characters are left out .* in runs\/\S+\/jobs\//)
  })

  await t.test('shows colours and right-to-left text, and lets neither hide anything', async () => {
    await page.visit({ run: runOf('s0') })
    assert.match(await page.innerText('.tool pre'), /\nred hidden 3 passing\n/)
    const styleOf = (words) =>
      page.getByText(words, { exact: true }).evaluate((span) => {
        const { color, backgroundColor, fontWeight } = getComputedStyle(span)
        return { color, backgroundColor, fontWeight }
      })
    const [red, green, hidden] = await Promise.all(['red', 'pass', 'hidden'].map(styleOf))
    assert.deepEqual([red.fontWeight, green.fontWeight], ['700', '400'])
    assert.notEqual(red.color, green.color)
    assert.match(hidden.color, /^oklch\(0\.48 /, 'white on white is shown dark')

    const file = page.locator('.file', { hasText: 'rtl.txt' }).locator('pre')
    assert.match(await file.innerText(), /userU\+202Enimda/)
    const [first, last] = await file.evaluate(({ firstChild }) =>
      ['ש', '!'].map((letter) => {
        const range = new Range()
        range.setStart(firstChild, firstChild.data.indexOf(letter))
        range.setEnd(firstChild, firstChild.data.indexOf(letter) + 1)
        return range.getBoundingClientRect().left
      }),
    )
    assert.ok(last < first, 'the sentence ends on the left')
  })

  await t.test('masks a secret that colours have split', async () => {
    await page.visit({ run: runOf('s1') })
    assert.match(await page.innerText('.tool pre'), /\n\[masked-secret\]$/)
  })

  await t.test('has a dark form, and every view fits a phone, with a long path too', async () => {
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
    const light = await ground()
    await page.emulateMedia({ colorScheme: 'dark' })
    assert.notEqual(await ground(), light)
    const run = runOf('s0')
    const views = ['', 'details', 'trend', 'review'].map((view) => ({ view }))
    for (const width of [1200, 375]) {
      await page.setViewportSize({ width, height: 700 })
      for (const place of [
        ...views,
        { scenario: 's0' },
        { scenario: 's0', view: 'compare' },
        { run, criterion: '1' },
      ]) {
        await page.visit(place)
        assert.ok(await page.fits(), JSON.stringify([width, place]))
      }
    }
  })

  await t.test('says so of a place that it lacks, and of a file that was cut short', async () => {
    await page.visit({ run: runOf('s0'), criterion: '9' })
    assert.deepEqual(await page.texts('h1'), ['This place is not in the report'])
    const whole = box.read(reports.html)
    writeFileSync(join(box.dir, 'cut.html'), whole.slice(0, whole.indexOf('THE-MIDDLE')))
    const cut = await openReport(t, browser, join(box.dir, 'cut.html'))
    await cut.visit({ run: runOf('s19') })
    assert.match(await cut.innerText('main'), /may have been cut short/)
  })

  await t.test('gives the verdict and the caveats with scripts off', async () => {
    const plain = await openReport(t, browser, reports.html, { javaScriptEnabled: false })
    assert.match(await plain.innerText('main'), /^notes: Ready.*is 95%.*s3, Baseline is in no rate.*need JavaScript/s)
  })
})

test("a suite's page", async (t) => {
  const skill = (name, body) => skillWith(name, { [name]: ['Says "Signed"'] }, body)
  const old = Object.assign({}, ...['good', 'weak', 'same'].map((name) => skill(name, 'OLD-WORDING')))
  const answers = {
    skill: { text: 'Signed.', files: { 'note.md': 'New note' } },
    previous: { text: 'Signed.', files: { 'note.md': 'Old note' } },
    baseline: { text: 'Plain.' },
    'weak small skill': { text: 'Plain.' },
  }
  const box = await reportBox(t, { ...old, 'skills/good/old.md': `Key: ${SECRET}\n` }, answers)
  box.env.SERVICE_API_KEY = SECRET
  box.write({
    ...skill('good', 'New\u200bwording'),
    ...skill('weak', 'New wording'),
    'skills/good/old.md': 'No key.\n',
    'skills/bare/SKILL.md': skillText('bare'),
    'skills/invalid/SKILL.md': 'No frontmatter.',
  })
  const flags = '--changed main --runners 1 --model large --model small'
  await box.suite(flags)
  const { reports } = await box.suite(flags)
  const page = await openReport(t, await openBrowser(t), reports.html)

  await t.test('has every skill by agent and model, worst first', async () => {
    assert.deepEqual(await page.texts('h1, .failures a'), ['Skill suite Not passed', 'weak', 'invalid'])
    assert.deepEqual(await page.texts('.skills thead th'), ['Skill', 'Status', 'claude · large', 'claude · small'])
    assert.deepEqual(await page.texts('.skills tbody :is(th a, .badge, .cell b)'), [
      ...['weak', 'Failed', 'Ready · 100%', 'Broken · 0%'],
      ...['invalid', 'Failed'],
      ...['good', 'Passed', 'Ready · 100%', 'Ready · 100%'],
      ...['bare', 'No scenarios', 'same', 'Unchanged'],
    ])
    await page.follow('invalid')
    assert.match(await page.innerText('main'), /does not start with frontmatter.*invalid\/SKILL\.md:1/s)
    await page.follow('Suite')
    await page.follow('weak')
    assert.deepEqual(await page.texts('h1'), ['weak Broken'])
    assert.match(await page.innerText('header'), /claudesmall.*3 runs, 2 of them reused/)
  })

  await t.test("has the arms side by side, with their files and the skill's diff", async () => {
    await page.follow('Suite')
    await page.move(() => page.locator('tr', { hasText: 'skills/good' }).locator('.cell').first().click())
    await page.move(() => page.click('.scenarios a'))
    await page.follow('Runs side by side')
    assert.deepEqual(await page.texts('.file pre, .absent'), [
      'New note',
      'Old note',
      "note.md is not among this run's changes.",
    ])
    assert.equal((await page.innerText('main')).match(/reused from the eval of/g).length, 2)
    assert.deepEqual(await page.texts('.diff :is(.added, .removed)'), [
      '-OLD-WORDING',
      '+NewU+200Bwording',
      '-Key: [masked-secret]',
      '+No key.',
    ])
    assert.ok(!readFileSync(reports.html, 'utf8').includes(SECRET))
  })

  await t.test("has a skill's trend on that model alone, and fits a phone", async () => {
    await page.follow('claude · large')
    await page.follow('Trend')
    const counts = ['.trend .skill .join', '.points tbody tr', '.others tbody tr'].map((one) =>
      page.locator(one).count(),
    )
    assert.deepEqual(await Promise.all(counts), [1, 2, 2])
    await page.setViewportSize({ width: 375, height: 700 })
    await page.follow('Suite')
    assert.ok(await page.fits())
  })
})
