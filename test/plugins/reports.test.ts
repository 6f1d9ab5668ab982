import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { Ajv } from 'ajv'
import { openBrowser } from '../support/browser.ts'
import { evalBox, hasSkill, scenario, structured } from '../support/evals.ts'
import { openReport } from '../support/reports.ts'
import { bash, PROJECT } from '../support/sandbox.ts'

const HOSTILE =
  '</pre><img src=x onerror="window.ran=1"><script>window.ran=1</script> | [a](b) ]]> <!-- report --> \x1b[31m'

test('the reports', async (t) => {
  const padding = 'Filler text.\n'.repeat(2000)
  const runner = (request) =>
    hasSkill(request)
      ? [bash('echo in-the-file > note.txt'), `${padding}Signed ${HOSTILE}\n${padding}`][request.step]
      : 'Plain.'
  const criteria = [
    { id: 1, verdict: 'PASS', reason: HOSTILE, source: '#3', quote: `Signed ${HOSTILE}` },
    { id: 2, verdict: 'PASS', reason: 'It is there.', source: 'note.txt', quote: 'in-the-file' },
    { id: 3, verdict: 'FAIL', reason: HOSTILE },
  ]
  const scenarios = {
    'a.md': scenario(`1. Signs\n2. Writes a file\n3. ${HOSTILE.replace(/<!--.*/, '')}`, { name: HOSTILE }),
  }
  const box = await evalBox(t, { runner, scenarios, grader: () => structured({ criteria, issues: [HOSTILE] }) })
  const { reports, summary, scenarios: results } = (await box.evaluate()).json
  const browser = await openBrowser(t)
  const page = await openReport(t, browser, reports.html)
  await page.visit({ scenario: 'a' })

  await t.test('the page needs nothing else, and shows the verdict and the matrix', async () => {
    assert.deepEqual(await page.texts('.verdict'), ['Needs Fixes'])
    assert.deepEqual(await page.texts('.matrix tbody tr:first-child :is(.badge, .diagnosis)'), [
      'PASS',
      'PASS',
      'FAIL (unverified)',
      'Adds value',
    ])
  })

  await t.test('a click on any verdict shows the place that it cites', async () => {
    const quotes = []
    for (const link of await page.locator('.matrix a').all()) {
      await page.move(() => link.click())
      const [quote = ''] = await page.texts('mark')
      assert.ok(await page.isOnScreen(quote ? 'mark' : '.reason'))
      quotes.push(quote.slice(0, 11))
      await page.move(() => page.goBack())
    }
    assert.deepEqual(quotes, ['Signed </pr', 'Signed </pr', '', 'in-the-file', 'in-the-file', '', '', '', ''])
  })

  await t.test('text from a transcript stays text in HTML, XML and Markdown', async () => {
    const run = results[0].runs[0].id
    for (const place of [{}, { view: 'details' }, { run }, { run, criterion: '1' }, { view: 'search', q: '<img' }]) {
      await page.visit(place)
      assert.match(await page.innerText('main'), /<img src=x/)
      assert.deepEqual(
        await page.evaluate(() => [window.ran, document.querySelectorAll('img, script:not([type])').length]),
        [undefined, 1],
      )
    }
    const junit = await page.evaluate((xml) => {
      const parsed = new DOMParser().parseFromString(xml, 'text/xml')
      return [...parsed.querySelectorAll('parsererror, failure')].map((node) => node.getAttribute('message'))
    }, box.read(reports.junit))
    assert.deepEqual(
      junit,
      [HOSTILE, HOSTILE, summary.reason].map((text) => text.replace('\x1b', '\ufffd')),
    )

    const markdown = box.read(reports.markdown)
    assert.doesNotMatch(markdown, /<(?!br>)|[^\\]\]\(/)
    const rows = markdown.split('### Results Table\n\n')[1].split('\n\n')[0].split('\n')
    assert.deepEqual(new Set(rows.map((row) => row.split(/(?<!\\)\|/).length)), new Set([9]))
  })

  await t.test("the JSON report meets its schema, and benchmark.json is in skill-creator's form", () => {
    const ajv = new Ajv({ allowUnionTypes: true })
    assert.ok(
      ajv.validate(
        JSON.parse(box.read(join(PROJECT, 'dist/schemas/eval-report.json'))),
        JSON.parse(box.read(reports.json)),
      ),
      ajv.errorsText(),
    )
    const { runs, run_summary } = JSON.parse(box.read(reports.benchmark))
    assert.deepEqual(
      runs.map(({ configuration, run_number, result }) => [configuration, run_number, result.passed]),
      [
        ['with_skill', 1, 2],
        ['with_skill', 2, 2],
        ['without_skill', 1, 0],
      ],
    )
    assert.deepEqual([run_summary.delta.pass_rate, run_summary.with_skill.pass_rate.stddev], ['+0.67', 0])
  })
})
