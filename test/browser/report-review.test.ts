import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { Ajv } from 'ajv'
import { openBrowser } from '../support/browser.ts'
import { openReport, reportBox, skillWith } from '../support/reports.ts'
import { closedSchema } from '../support/sandbox.ts'

test('a review goes from the page to `report`, and back into the page', async (t) => {
  const answers = { skill: { text: 'Dated. Yours, Us' }, baseline: { text: 'Plain.' } }
  const box = await reportBox(t, skillWith('notes', { a: ['Is "Signed"', 'Is "Dated"'] }), answers)
  const { reports, run_dir, scenarios } = await box.evaluate('--runners 1')
  const run = scenarios[0].runs[0].id
  const browser = await openBrowser(t)
  const page = await openReport(t, browser, reports.html)
  const file = join(box.dir, 'review.json')
  const open = (html, place) => page.goto(`file://${html}#${new URLSearchParams(place)}`)

  async function tabTo(words) {
    const label = () => page.evaluate(() => (document.activeElement.labels?.[0] ?? document.activeElement).innerText)
    for (let tabs = 0; (await label()) !== words; tabs++) {
      assert.ok(tabs < 20, `Tab does not reach "${words}"`)
      await page.keyboard.press('Tab')
    }
  }
  async function choose(words) {
    await tabTo(words)
    await page.keyboard.press('Enter')
  }

  await t.test('it is made by keyboard, outlasts a reload, and changes no score by itself', async () => {
    await page.move(() => choose('Open the worst failure'))
    await choose('Overrule: PASS')
    await tabTo('Note')
    await page.keyboard.type('<b>Yours</b> is a signature')
    await page.visit({ run, criterion: '2' })
    await choose('Agree: PASS')
    await page.reload()
    await page.move(() => choose('Your review (2)'))
    assert.deepEqual(await page.texts('h1'), ['notes Needs Fixes'])
    await tabTo('Your name')
    await page.keyboard.type('Ann  Lee')
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Enter')])
    await download.saveAs(file)
    assert.ok(new Ajv().validate(closedSchema('review.json'), JSON.parse(box.read(file))))
  })

  await t.test('once it is taken in, the page says whose verdict each is', async () => {
    const { code, json } = await box.json(['report', run_dir, '--review', file])
    assert.equal(code, 0)
    await open(json.reports.html, { view: 'review' })
    assert.deepEqual(await page.texts('h1, .reviewed'), [
      'notes Ready',
      'Reviewed by Ann Lee. The grader agreed on 1 of 2 reviewed verdicts. Without the review, the result would be: Needs Fixes.',
    ])
    assert.equal(await page.getByText('Taken in').count(), 2)
    await page.follow('Signed')
    assert.deepEqual(await page.texts('h1, .reviewed'), [
      'Is "Signed" PASS (by review)',
      "A reviewer overruled the grader's FAIL. Ann Lee: <b>Yours</b> is a signature",
    ])
  })

  await t.test('after a regrade, the page does not offer the old decisions again', async () => {
    await open((await box.evaluate('--regrade')).reports.html, { view: 'review' })
    assert.match(await page.innerText('.notice'), /^Left out: 2 verdicts that you gave on another grading/)
    assert.equal(await page.getByRole('button', { name: 'Save the review' }).count(), 0)
  })

  await t.test('a browser that stores nothing still saves a review, and says that it forgets', async () => {
    const forgetful = await openReport(t, browser, reports.html)
    await forgetful.addInitScript('Object.defineProperty(window, "localStorage", { get() { throw new Error() } })')
    await forgetful.reload()
    await forgetful.visit({ run, criterion: '1' })
    await forgetful.getByRole('button', { name: 'Agree' }).click()
    await forgetful.follow('save the review')
    assert.match(await forgetful.innerText('main'), /does not keep your review.*Save the review/s)
  })
})
