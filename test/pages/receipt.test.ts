// The receipt's reading of requests and answers, in the shapes that frameworks give them. The browser's tests send real ones.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { entriesOf } from '../../lib/pages/submit/body.ts'
import { makeReceipt } from '../../lib/pages/submit/receipt.ts'

const ORIGIN = 'http://app.test'
const FORM = { hasForm: true, messages: [], lines: ['Form'], headings: [], dialogs: [], hidden: [] }
const asked = (name, type, value, more = {}) => ({
  name,
  field: { key: name, type, ...more.field },
  value,
  report: { status: 'ok', value: more.shown ?? value },
  held: { names: [name], values: more.held ?? [] },
})

async function exchange(sent, { answer = '{}', url = `${ORIGIN}/save`, status = 200, isHtml = false } = {}) {
  const isFormData = typeof sent === 'string'
  const type = isFormData ? 'application/x-www-form-urlencoded' : 'application/json'
  const entries = await entriesOf(url, type, Buffer.from(isFormData ? sent : JSON.stringify(sent)))
  return {
    method: 'POST',
    url,
    mayWrite: true,
    isFormData,
    entries,
    status,
    last: { status, url, body: answer, isHtml },
  }
}

const receiptOf = (values, exchanges, more = {}) =>
  makeReceipt({
    asked: values,
    exchanges,
    origin: ORIGIN,
    earlier: [],
    before: FORM,
    after: [FORM],
    alerts: [],
    questions: [],
    pressed: 'Save',
    isIdOf: () => false,
    ...more,
  }).receipt

const SIZES = {
  options: [
    { value: 's', label: 'Small' },
    { value: 'l', label: 'Large' },
  ],
}
const LABELS = { options: ['Small', 'Large'].map((label) => ({ value: label, label })) }

const TRACES = [
  ['sent', asked('first_name', 'text', 'Ada'), { variables: { input: { firstName: 'Ada' } } }],
  ['sent', asked('note', 'long-text', 'a\nb'), 'note=a%0D%0Ab'],
  ['differed', asked('body', 'long-text', 'new line'), 'body=new+lineold+text'],
  ['differed', asked('zip', 'text', '00712'), { zip: 712 }],
  ['differed', asked('name', 'text', 'Ada'), { name: '', author: { name: 'Ada' } }],
  ['differed', asked('name', 'text', 'Ada'), 'name=Ada&name=Old'],
  ['sent', asked('size', 'enum', 'Large', { field: SIZES, shown: 'l' }), { size: { value: 'l', label: 'Large' } }],
  ['differed', asked('size', 'enum', 'l', { field: SIZES }), { size: 's' }],
  ['differed', asked('size', 'enum', 'Large', { field: LABELS }), { size: 'small' }],
  ['untraced', asked('size', 'enum', 'Large', { field: LABELS }), { size_id: 2 }],
  ['sent', asked('tags', 'multi-enum', ['a', 'b']), 'tags=["a","b"]'],
  ['differed', asked('tags', 'multi-enum', ['a', 'b']), 'tags[]=a&tags[]=b&tags[]=c'],
  ['differed', asked('draft', 'text', 'tea', { shown: ['tea'] }), 'draft='],
  ['sent', asked('news', 'boolean', true), 'news=0&news=1'],
  ['sent', asked('news', 'boolean', false), 'other=1'],
  ['differed', asked('news', 'boolean', true), 'other=1'],
  ['untraced', asked('news', 'boolean', true), { public: true }],
  ['sent', asked('due', 'date', '2025-03-04'), { due: new Date(2025, 2, 4).toISOString() }],
  ['differed', asked('due', 'date', '2025-03-04'), { due: '2025-04-03' }],
  ['sent', asked('text', 'rich-text', 'One & two'), { text: '<p>One &amp; two</p>' }],
  ['sent', asked('text', 'rich-text', 'One\nTwo'), { text: { ops: [{ insert: 'One\nTwo\n' }] } }],
]

for (const [trace, value, sent] of TRACES)
  test(`${JSON.stringify(value.value)} in ${JSON.stringify(sent)} is ${trace}`, async () => {
    const { fields, outcome } = receiptOf([value], [await exchange(sent)])
    assert.deepEqual([fields[value.name].trace, outcome === 'accepted'], [trace, trace === 'sent'])
  })

const NAME = [asked('name', 'text', 'Error already taken')]
const SENT = { name: NAME[0].value }

test('an answer of 200 is a refusal where its JSON says so, and its message is quoted', async () => {
  const answers = [
    [{ ok: false, message: 'Nope' }, 'refused'],
    [{ errors: [{ message: 'Nope' }] }, 'refused'],
    [{ data: { create: { userErrors: [{ message: 'Nope' }] } } }, 'refused'],
    [{ status: 'error', msg: 'Nope' }, 'refused'],
    [{ message: 'Nope, the limit is reached' }, 'unconfirmed'],
    [{ id: 7, last_error: 'timeout', valid: false }, 'accepted'],
    [{ code: 10023, msg: 'Nope' }, 'unconfirmed'],
    [{ data: { create: { userErrors: [] } }, error: null, code: 0 }, 'accepted'],
    [{ item: { status: 'failed', name: 'A build' } }, 'accepted'],
  ]
  for (const [answer, expected] of answers) {
    const { outcome, reason } = receiptOf(NAME, [await exchange(SENT, { answer: JSON.stringify(answer) })])
    assert.deepEqual([outcome, reason.includes('Nope')], [expected, expected !== 'accepted'], JSON.stringify(answer))
  }
})

test("a page's words decide, and the user's own words among them do not", async () => {
  const message = (text, tone = 'unclear') => ({ ...FORM, messages: [{ text, tone }] })
  const pages = [
    [{ ...FORM, lines: ['Form', NAME[0].value] }, 'accepted'],
    [message(`"${NAME[0].value}" was created`), 'accepted'],
    [message('It was not saved'), 'refused'],
    [message('That code is registered to another account.'), 'unconfirmed'],
    [message('Your ticket has been created. Sorry for the trouble.'), 'unconfirmed'],
    [{ ...FORM, hasForm: false, lines: ['A list '.repeat(99), 'Could not save that.'] }, 'refused'],
    [{ ...message('Failed', 'bad'), hasForm: false, lines: ['A list '.repeat(99)] }, 'accepted'],
    [message('Nothing was saved'), 'unconfirmed'],
    [message('Bereits vergeben', 'bad'), 'refused'],
    [{ ...FORM, lines: ['Form', 'That name is in use'] }, 'refused'],
    [{ ...FORM, hasForm: false, lines: ['Bereits vergeben'] }, 'unconfirmed'],
    [message('It was not saved'), 'refused', 'saved'],
  ]
  for (const [page, outcome, expected] of pages) {
    const sent = await exchange(SENT, { isHtml: true, answer: 'A page'.repeat(100) })
    assert.equal(receiptOf(NAME, [sent], { after: [page], expected }).outcome, outcome, JSON.stringify(page))
  }
})

test("a tracker's copy of the values is no save, and a token in an address is masked", async () => {
  const tracker = await exchange(SENT, { url: 'http://tracker.test/event' })
  const save = await exchange({ name: '' }, { url: `${ORIGIN}/reset/0123456789abcdef0123456789abcdef?key=SECRET` })
  const { outcome, url } = receiptOf(NAME, [save, tracker])
  assert.deepEqual([outcome, url], ['differed', `${ORIGIN}/reset/[masked-secret]`])
})
