import assert from 'node:assert/strict'
import { test } from 'node:test'
import { appBox, CONTACT, htmlPage } from '../support/pages.ts'
import { siteBox } from '../support/site.ts'

test('overwriting a skill that was written by hand loses none of it', async (t) => {
  const body = '# Contact\n\nAlways sign as Ada. See [the fields](references/fields.md).'
  const box = await appBox(t, {
    'contact.html': CONTACT,
    'skills/contact/SKILL.md': `---\nname: contact\ndescription: Writes to support.\n---\n\n${body}\n`,
    'skills/contact/references/fields.md': 'My list.',
  })
  assert.equal((await box.runLine((await box.generate('contact')).next.then)).code, 0)
  const [, section] = /user:start -->(.*)<!-- skillgendev:user:end/s.exec(box.skill('contact'))
  assert.ok(section.includes(body) && section.includes('description: Writes to support.'), section)
  assert.equal(box.skill('contact', 'references/fields.previous.md'), 'My list.')

  const before = box.snapshot('contact')
  await box.generate('contact', '--overwrite')
  assert.deepEqual([box.snapshot('contact'), (await box.json(['check'])).code], [before, 0])
})

test('formats and samples are those that the control takes', async (t) => {
  const inputs = ['date', 'month', 'week', 'datetime-local', 'color'].map(
    (type) => `<label>The ${type} <input name="${type}" type="${type}" required></label>`,
  )
  const dose = '<label>Dose <input name="dose" type="number" min="0.1" step="0.2" required></label>'
  const box = await siteBox(t, { 'plan.html': htmlPage(`<form>${inputs.join('')}${dose}<button>Save</button></form>`) })
  await box.generate('plan')
  assert.match(box.skill('plan'), /\| YYYY-MM-DD \|.*\| YYYY-MM \|.*\| YYYY-Www.*\| YYYY-MM-DDTHH:MM \|.*"dose":0\.3}/s)
  const { code, json } = await box.json(['verify', 'plan', '--url', box.site.url])
  assert.equal(code, 0, JSON.stringify(json))
})

test('a pattern is shown as code that matches the same texts', async (t) => {
  const cases = [
    [String.raw`\w+([-+.]\w+)*@\w+\.(com|org)`, 'a.b@c.org'],
    [String.raw`\@a|\\@b`, String.raw`\@b`],
    ['`\\$1  <!--a!', '`$1  <!--a!'],
  ]
  const inputs = cases.map(([pattern], at) => `<input name="f${at}" pattern="${pattern.replace('<', '&lt;')}">`)
  const box = await appBox(t, { 'index.html': htmlPage(`<form>${inputs.join('')}</form>`) })
  await box.generate('/')
  const shown = [...box.skill('home').matchAll(/must match `([^`]*)`$/gm)].map(([, pattern]) => pattern)
  assert.equal(shown[0], String.raw`\w+([-+.]\w+)*\x40\w+\.(com|org)`)
  assert.equal(shown.length, cases.length)
  for (const [at, [, text]] of cases.entries()) assert.match(text, new RegExp(`^(?:${shown[at]})$`))
  assert.doesNotMatch(shown.join(), /@|\$1|<!--/)
})
